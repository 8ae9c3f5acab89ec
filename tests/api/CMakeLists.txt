# Debian's own Python comes first, since it has the packages of packages.txt.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)

add_library(hung_disk MODULE hung_disk.c)
set_target_properties(hung_disk PROPERTIES C_VISIBILITY_PRESET default)
target_compile_definitions(hung_disk PRIVATE _GNU_SOURCE)
# It is loaded before any sanitizer's runtime.
target_compile_options(hung_disk PRIVATE -fno-sanitize=all)
target_link_options(hung_disk PRIVATE -fno-sanitize=all)

add_executable(pilot pilot.c)
set_target_properties(pilot PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(pilot PRIVATE troupe_library)

function(api_test name suite store)
  add_test(NAME ${name} COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${suite}_test.py --verbose)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900
    ENVIRONMENT
    "TROUPE_TEST_BIN=${PROJECT_BINARY_DIR}/bin;TROUPE_TEST_HUNG_DISK=$<TARGET_FILE:hung_disk>;TROUPE_TEST_PILOT=$<TARGET_FILE:pilot>;TROUPE_TEST_SANITIZED=${TROUPE_SANITIZE};TROUPE_TEST_STORE=${store}")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS *_test.py)
foreach(suite IN LISTS suites)
  cmake_path(GET suite STEM name)
  string(REGEX REPLACE "_test$" "" name ${name})
  api_test(api_${name} ${name} sqlite)
endforeach()

# Their leases run on real time, which a node that is starved of CPU would rightly lose.
set_tests_properties(api_cluster api_failover PROPERTIES RUN_SERIAL ON)

# Those that use the store most run on both. Sanitizers see its code in `store` and `api_postgres`.
if(NOT TROUPE_SANITIZE)
  foreach(name IN ITEMS events lasting lifecycle routes rules scripts staff transactions)
    api_test(postgres_${name} ${name} postgres)
  endforeach()
endif()
