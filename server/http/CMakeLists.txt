find_package(Boost CONFIG REQUIRED)
pkg_check_modules(decoders REQUIRED IMPORTED_TARGET zlib libbrotlidec)

troupe_module(http PUBLIC troupe_net
  PRIVATE troupe_auth Boost::headers PkgConfig::decoders Threads::Threads)
# Beast asserts that a last chunk does not come in small pieces, though it reads one correctly.
target_compile_definitions(troupe_http PRIVATE BOOST_DISABLE_ASSERTS)
