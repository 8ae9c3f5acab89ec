if(NOT TROUPE_SERVER)
  return()
endif()
troupe_module(test_programs PUBLIC troupe_test_support nlohmann_json::nlohmann_json)
target_compile_definitions(troupe_test_programs PRIVATE TROUPE_BIN_DIR="${PROJECT_BINARY_DIR}/bin")
# Whatever links this runs the programs themselves.
add_dependencies(troupe_test_programs troupe troupe-client)
