# The simulator runs thousands of seeds, so unlike the tests it keeps the build's optimisation.
get_directory_property(options COMPILE_OPTIONS)
add_subdirectory(quick)
list(REMOVE_ITEM options -O0)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")

troupe_module(simulator PUBLIC troupe_core
  PRIVATE troupe_api troupe_cipher troupe_engine troupe_sqlite troupe_replica troupe_derive troupe_authoring troupe_text
          troupe_test_village)

add_executable(troupe_sim main.cpp)
set_target_properties(troupe_sim PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(troupe_sim PRIVATE troupe_simulator)
