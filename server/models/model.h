#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "shared/core/result.h"

// What a body needs from a glTF file. Meshes and images stay with the renderer.
namespace troupe {

// For the file and the buffers that it names, together.
inline constexpr uint64_t max_model_bytes = uint64_t{256} << 20;

struct ModelJoint {
  std::string name;
  size_t root = 0;  // the topmost joint above it, or itself, in Model::joints
};

struct ModelClip {
  std::string name;
  int64_t duration_ms = 0;
};

struct Model {
  std::vector<ModelJoint> joints;  // of every skin, each once
  std::vector<ModelClip> clips;    // in the file's order
  double height = 0;  // of the skinned rest pose, in the file's units; 0 if it has none
  // The armature's FBLXC.* extras as text, lists joined by commas.
  std::map<std::string, std::string> properties;
};

// Reads .glb or .gltf, told apart by content. Nothing outside the file's folder is opened.
Result<Model> read_model(const std::filesystem::path& file);

}  // namespace troupe
