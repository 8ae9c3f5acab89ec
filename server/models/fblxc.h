#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "server/models/model.h"
#include "shared/core/units.h"

// What a model's FBLXC properties say about its body.
namespace troupe {

struct ModelPart {
  std::string name;
  std::string bone;
  bool colorable = false;
};

struct ModelAccessory {
  std::string slot;
  std::string bone;
  bool hand = false;
  int32_t capacity = 1;
  Vec3 origin;
  std::array<int32_t, 4> rotation_millionths = {1'000'000, 0, 0, 0};  // w, x, y, z
};

struct ModelTexture {
  std::string slot;
  std::vector<std::string> parts;
};

struct ModelFeatures {
  std::vector<ModelPart> parts;
  Milli min_scale = milli_one;
  Milli max_scale = milli_one;
  int32_t height_mm = 0;
  std::string author;
  std::vector<ModelAccessory> accessories;
  std::vector<ModelTexture> textures;  // from the skin outwards
  std::vector<std::string> ignored;    // properties that have no meaning here
};

// None if the model has no FBLXC property. A refusal lists every fault, one a line.
Result<std::optional<ModelFeatures>> read_features(const Model& model);

}  // namespace troupe
