#pragma once

#include <tiny_gltf.h>

#include <vector>

// The numbers in a model's buffers, however they are packed or compressed. What is damaged or out
// of bounds reads as empty.
namespace troupe::models {

template <class Element>
const Element* element_at(const std::vector<Element>& elements, int index) {
  return index >= 0 && static_cast<size_t>(index) < elements.size() ? &elements[index] : nullptr;
}

// Points each view that meshopt has compressed at a new buffer with its plain bytes.
void expand_meshopt_views(tinygltf::Model& gltf);

// Empty unless each element has this many components.
std::vector<double> read_accessor(const tinygltf::Model& gltf, int index, int components);

struct Vertices {
  std::vector<double> positions;  // three for each
  std::vector<double> joints;     // four for each, or none
  std::vector<double> weights;
};
Vertices read_vertices(const tinygltf::Model& gltf, const tinygltf::Primitive& primitive);

}  // namespace troupe::models
