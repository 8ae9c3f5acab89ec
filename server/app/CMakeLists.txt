find_package(tomlplusplus REQUIRED)

troupe_module(app PUBLIC troupe_engine troupe_sqlite troupe_authoring
  PRIVATE troupe_api troupe_postgres tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json)

add_executable(troupe main.cpp)
target_link_libraries(troupe PRIVATE troupe_app troupe_tools CLI11::CLI11)

# It replaces malloc, and keeps like objects together, which shortens the tick's walks over players.
# A sanitizer brings its own.
if(NOT TROUPE_SANITIZE)
  find_package(mimalloc REQUIRED)
  target_link_libraries(troupe PRIVATE mimalloc)
endif()
