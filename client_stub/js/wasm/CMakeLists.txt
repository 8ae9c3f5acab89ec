# troupe.wasm: the C API without its built-in connection. cmake/portable adds this folder.
set(header ${PROJECT_SOURCE_DIR}/client_stub/c/include/troupe/troupe.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(READ ${header} declarations)
string(REGEX MATCHALL "troupe_[a-z_]+\\(" exports "${declarations}")
list(TRANSFORM exports REPLACE "^(.+)\\($" "_\\1")
list(REMOVE_ITEM exports _troupe_client_connect _troupe_client_service)
list(JOIN exports "," exports)

add_executable(troupe_wasm layout.cpp)
set_target_properties(troupe_wasm PROPERTIES OUTPUT_NAME troupe)
target_link_libraries(troupe_wasm PRIVATE troupe_c)
target_link_options(troupe_wasm PRIVATE --no-entry -sEXPORTED_FUNCTIONS=${exports},_malloc,_free)
