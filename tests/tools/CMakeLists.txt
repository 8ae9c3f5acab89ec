find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME include_check
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_includes_test.py)
