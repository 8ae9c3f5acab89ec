option(TROUPE_FUZZ "Build the libFuzzer targets, as the fuzz preset does" OFF)
if(NOT TROUPE_FUZZ)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "TROUPE_FUZZ needs clang: use `cmake --preset fuzz`.")
endif()

# The loader only supplies the built-in pack, and is slow to build with instrumentation.
target_compile_options(troupe_authoring PRIVATE -O0 -fno-sanitize=all)

add_library(troupe_fuzz OBJECT fuzz.cpp ../unit/wire/samples.cpp)
target_link_libraries(troupe_fuzz PUBLIC troupe_authoring troupe_replica troupe_replication
  troupe_text)

add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS fuzz_*.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE troupe_fuzz)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
