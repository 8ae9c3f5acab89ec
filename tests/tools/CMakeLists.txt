find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME include_check
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_includes_test.py)

add_executable(skipping_tests skipping_tests.cpp)
set_target_properties(skipping_tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(skipping_tests PRIVATE GTest::gtest_main)
add_test(NAME skip_check
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/skips_test.py
    $<TARGET_FILE:skipping_tests>)

add_test(NAME checkout COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/checkout_test.py)
