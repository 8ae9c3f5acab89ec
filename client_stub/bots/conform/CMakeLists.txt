troupe_module(conform PUBLIC troupe_bots PRIVATE nlohmann_json::nlohmann_json)
