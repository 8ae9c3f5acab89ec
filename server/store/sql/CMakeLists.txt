troupe_module(sql PUBLIC troupe_store PRIVATE nlohmann_json::nlohmann_json)
