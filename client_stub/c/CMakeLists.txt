# All of the C API but the built-in connection. It does no I/O, so it builds as WebAssembly too.
troupe_module(c PUBLIC troupe_replica PRIVATE troupe_cipher troupe_text)
target_include_directories(troupe_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_definitions(troupe_c PRIVATE TROUPE_EXPORTS)

# cmake/portable makes a library of its own, without the connection.
if(TARGET troupe_net)
  add_subdirectory(library)
endif()
