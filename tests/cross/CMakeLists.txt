# Built on demand by tools/test-compilers, here and through cmake/portable.
add_executable(cross_derive EXCLUDE_FROM_ALL derive.cpp rules.cpp)
target_link_libraries(cross_derive PRIVATE troupe_text troupe_wire troupe_frames)

if(TARGET troupe_authoring)
  add_executable(cross_input EXCLUDE_FROM_ALL input.cpp)
  target_link_libraries(cross_input PRIVATE troupe_test_village troupe_wire fmt::fmt)
  set_target_properties(cross_input PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endif()
set_target_properties(cross_derive PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# For tests/windows. On Linux a unit test has the same answers.
if(MINGW)
  add_executable(cross_cipher EXCLUDE_FROM_ALL cipher.cpp ../unit/datagram/known_answers.cpp)
  target_link_libraries(cross_cipher PRIVATE troupe_cipher)
  target_link_options(cross_cipher PRIVATE -static)
endif()
