if(NOT TROUPE_SERVER)
  return()
endif()
troupe_module(cli PUBLIC troupe_connection troupe_text PRIVATE troupe_names OpenSSL::Crypto)

add_executable(troupe-client main.cpp)
target_link_libraries(troupe-client PRIVATE troupe_cli CLI11::CLI11)
