if(NOT TROUPE_SERVER)
  return()
endif()

add_executable(c_api_checks checks_main.c checks.c bad_arguments.c own_socket.c)
add_executable(c_api_hello ${PROJECT_SOURCE_DIR}/client_stub/examples/c/hello.c)
foreach(program c_api_checks c_api_hello)
  set_target_properties(${program} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_compile_options(${program} PRIVATE -pedantic)
  target_link_libraries(${program} PRIVATE Troupe::troupe)
endforeach()
target_compile_definitions(c_api_checks PRIVATE _POSIX_C_SOURCE=200809L)

troupe_test(c_api Troupe::troupe troupe_test_programs troupe_test_keys)
add_dependencies(test_c_api c_api_checks c_api_hello troupe troupe-client)
target_compile_definitions(test_c_api PRIVATE TROUPE_TEST_BIN_DIR="${PROJECT_BINARY_DIR}/tests/bin")

add_test(NAME c_api_exports COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:troupe_library>
  -DHEADER=${PROJECT_SOURCE_DIR}/client_stub/c/include/troupe/troupe.h -DNM=${CMAKE_NM}
  -DREADELF=${CMAKE_READELF} -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)
