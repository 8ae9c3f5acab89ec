troupe_module(cluster PUBLIC troupe_engine PRIVATE troupe_json nlohmann_json::nlohmann_json)
