pkg_check_modules(tinygltf REQUIRED IMPORTED_TARGET tinygltf)
troupe_module(models PUBLIC troupe_content PRIVATE troupe_authoring PkgConfig::tinygltf nlohmann_json::nlohmann_json)
