find_package(SQLite3 3.39 REQUIRED)
troupe_module(sqlite PUBLIC troupe_sql PRIVATE SQLite::SQLite3)
