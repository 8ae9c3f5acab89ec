#pragma once

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/models/fblxc.h"

namespace troupe {

// A model as a body, an animation set and a playable template, all under one key.
struct ImportedBody {
  std::string key;
  std::string source;  // the file's name, without its folder
  Model model;
  std::optional<ModelFeatures> features;
  int32_t height_mm = 0;                      // 0 leaves it to the pack's default
  std::map<std::string, std::string> states;  // to clips; idle is always there
  std::map<std::string, int32_t> slots;       // to capacities
  std::vector<std::string> notes;             // on what had to be guessed or left out
};

// Whether a joint's or a clip's name is one that a pack accepts.
bool can_be_in_a_pack(std::string_view name);

Result<ImportedBody> import_body(const std::filesystem::path& file, const std::string& key);

// A file to add to a pack.
std::string body_toml(const ImportedBody& body);

// {"key", "joints", "clips", "states", "slots", "height", "parts", "notes"}
nlohmann::ordered_json body_json(const ImportedBody& body);

}  // namespace troupe
