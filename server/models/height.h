#pragma once

#include <tiny_gltf.h>

namespace troupe::models {

// Of the body as a renderer would draw it with no clip playing, in the scene's units. 0 if it has
// no mesh that can be read. The nodes must form a forest.
double rest_height(const tinygltf::Model& gltf);

}  // namespace troupe::models
