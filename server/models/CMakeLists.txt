pkg_check_modules(tinygltf REQUIRED IMPORTED_TARGET tinygltf)
pkg_check_modules(draco REQUIRED IMPORTED_TARGET draco)
find_package(glm REQUIRED)
find_package(meshoptimizer REQUIRED)
troupe_module(models PUBLIC troupe_content
  PRIVATE troupe_authoring PkgConfig::tinygltf PkgConfig::draco meshoptimizer::meshoptimizer glm::glm
    nlohmann_json::nlohmann_json)
