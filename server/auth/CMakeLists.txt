pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl>=7.85)

troupe_module(auth PUBLIC troupe_core
  PRIVATE nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::curl Threads::Threads)
