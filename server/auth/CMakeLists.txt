find_package(cpp-jwt REQUIRED)

troupe_module(auth PUBLIC troupe_core
  PRIVATE cpp-jwt::cpp-jwt nlohmann_json::nlohmann_json OpenSSL::Crypto)
