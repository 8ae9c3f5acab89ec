troupe_module(store PUBLIC troupe_records Threads::Threads PRIVATE nlohmann_json::nlohmann_json)
add_subdirectory(sql)
add_subdirectory(sqlite)
add_subdirectory(postgres)
