troupe_module(sql PUBLIC troupe_store PRIVATE troupe_auth nlohmann_json::nlohmann_json)
