# All of the C API but the built-in connection. It does no I/O, so it builds as WebAssembly too.
troupe_module(c PUBLIC troupe_replica PRIVATE troupe_text)
target_include_directories(troupe_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

if(NOT EMSCRIPTEN)
  add_subdirectory(library)
endif()
