troupe_module(engine
  PUBLIC troupe_scripts troupe_session troupe_store troupe_replication troupe_auth troupe_net
  PRIVATE spdlog::spdlog nlohmann_json::nlohmann_json)
