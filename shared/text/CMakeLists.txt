troupe_module(text PUBLIC troupe_command troupe_derive nlohmann_json::nlohmann_json)
