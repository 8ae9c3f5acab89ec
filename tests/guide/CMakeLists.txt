find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME guide
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/guide_test.py
    ${PROJECT_BINARY_DIR}/bin/troupe)
set_tests_properties(guide PROPERTIES TIMEOUT 300)
