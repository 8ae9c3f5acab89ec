troupe_module(json PUBLIC troupe_world nlohmann_json::nlohmann_json)
