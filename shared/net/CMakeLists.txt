find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)
find_library(WSLAY_LIBRARY wslay REQUIRED)
find_library(HTTP_PARSER_LIBRARY http_parser REQUIRED)

troupe_module(net PUBLIC troupe_core
  PRIVATE OpenSSL::SSL Threads::Threads ${WSLAY_LIBRARY} ${HTTP_PARSER_LIBRARY})
target_include_directories(troupe_net SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
