troupe_module(test_support PUBLIC troupe_core GTest::gmock)
set_source_files_properties(paths.cpp PROPERTIES
  COMPILE_DEFINITIONS TROUPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_subdirectory(village)
add_subdirectory(keys)
add_subdirectory(proxy)
add_subdirectory(programs)
