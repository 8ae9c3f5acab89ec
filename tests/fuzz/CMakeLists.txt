option(TROUPE_FUZZ "Build the libFuzzer targets, as the fuzz preset does" OFF)
if(NOT TROUPE_SERVER OR (TROUPE_SANITIZE AND NOT TROUPE_FUZZ))
  return()
endif()

# Other builds compile these too, so that the compiler and the linter keep them up to date.
file(GLOB targets CONFIGURE_DEPENDS fuzz_*.cpp)
add_library(troupe_fuzz OBJECT fuzz.cpp ${targets})
target_link_libraries(troupe_fuzz PUBLIC troupe_auth troupe_authoring troupe_net troupe_replica
  troupe_replication troupe_test_village troupe_text)
if(NOT TROUPE_FUZZ)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "TROUPE_FUZZ needs clang: use `cmake --preset fuzz`.")
endif()

add_executable(fuzzers ../unit/wire/samples.cpp)
target_link_libraries(fuzzers PRIVATE troupe_fuzz)
target_link_options(fuzzers PRIVATE -fsanitize=fuzzer)
foreach(source IN LISTS targets)
  cmake_path(GET source STEM name)
  add_custom_target(${name}
    ${CMAKE_COMMAND} -E create_symlink fuzzers $<TARGET_FILE_DIR:fuzzers>/${name})
  add_dependencies(${name} fuzzers)
endforeach()
