if(NOT TROUPE_SERVER)
  return()
endif()
find_package(benchmark REQUIRED)
# Unlike the tests around them, these are timed.
add_compile_options($<$<CONFIG:Release>:-O2>)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

add_executable(bench_stored stored.cpp)
target_link_libraries(bench_stored PRIVATE troupe_authoring troupe_sqlite troupe_world)

add_executable(bench_micro micro.cpp allocations.cpp)
# Inlined into their callers, the replacements of new and delete look like a mismatch.
set_source_files_properties(allocations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(bench_micro
  PRIVATE troupe_test_village troupe_replica troupe_replication benchmark::benchmark_main)

add_custom_target(benchmarks
  DEPENDS troupe troupe-client troupe-bots bench_stored bench_micro)
