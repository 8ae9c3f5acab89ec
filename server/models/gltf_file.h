#pragma once

#include <tiny_gltf.h>

#include <filesystem>

#include "shared/core/result.h"

namespace troupe::models {

// Parses the file and loads its buffers, within the size limit and the file's own folder.
// The indices inside the result are not yet checked.
Result<> load_gltf(const std::filesystem::path& file, tinygltf::Model& gltf);

}  // namespace troupe::models
