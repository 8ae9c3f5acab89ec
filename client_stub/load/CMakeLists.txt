if(NOT TROUPE_SERVER)
  return()
endif()
troupe_module(load PUBLIC troupe_connection PRIVATE nlohmann_json::nlohmann_json)
