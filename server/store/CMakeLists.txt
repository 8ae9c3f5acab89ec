find_package(SQLite3 3.37 REQUIRED)
troupe_module(store PUBLIC troupe_records
  PRIVATE SQLite::SQLite3 nlohmann_json::nlohmann_json Threads::Threads)
