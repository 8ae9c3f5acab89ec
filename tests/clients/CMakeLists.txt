if(NOT TROUPE_SERVER)
  return()
endif()
troupe_test(clients troupe_test_programs troupe_test_proxy troupe_test_keys troupe_test_village
  troupe_bots troupe_auth)
add_dependencies(test_clients troupe-bots)
set_source_files_properties(python_test.cpp PROPERTIES COMPILE_DEFINITIONS TROUPE_FLATC="${FLATC}")
