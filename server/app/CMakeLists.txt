find_package(tomlplusplus REQUIRED)

troupe_module(app PUBLIC troupe_engine troupe_sqlite troupe_authoring
  PRIVATE troupe_api troupe_postgres tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json)

add_executable(troupe main.cpp)
target_link_libraries(troupe PRIVATE troupe_app troupe_tools CLI11::CLI11)
