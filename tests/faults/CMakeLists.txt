if(NOT TROUPE_SERVER)
  return()
endif()
find_package(SQLite3 REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
troupe_test(faults troupe_test_programs troupe_test_proxy troupe_bots SQLite::SQLite3
  PkgConfig::httplib)
