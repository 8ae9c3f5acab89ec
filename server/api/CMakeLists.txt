pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

troupe_module(api PUBLIC troupe_http troupe_cluster troupe_transport troupe_authoring
  PRIVATE troupe_console troupe_json PkgConfig::prometheus)

troupe_embed(troupe_api ${PROJECT_SOURCE_DIR}/docs/openapi.json troupe::api openapi_document)
