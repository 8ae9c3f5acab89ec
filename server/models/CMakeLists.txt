pkg_check_modules(tinygltf REQUIRED IMPORTED_TARGET tinygltf)
# Not by pkg-config: Debian 13's draco.pc gives a relative include path, which CMake refuses.
find_library(DRACO_LIBRARY draco REQUIRED)
find_package(glm REQUIRED)
find_package(meshoptimizer REQUIRED)
troupe_module(models PUBLIC troupe_content
  PRIVATE troupe_authoring PkgConfig::tinygltf ${DRACO_LIBRARY} meshoptimizer::meshoptimizer glm::glm
    nlohmann_json::nlohmann_json)
