troupe_module(engine
  PUBLIC troupe_world troupe_session troupe_store troupe_replication troupe_auth troupe_net
  PRIVATE troupe_text spdlog::spdlog)
