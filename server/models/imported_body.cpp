#include "server/models/imported_body.h"

#include <algorithm>
#include <cmath>

#include "server/authoring/value.h"
#include "server/models/clip_guess.h"
#include "shared/content/key.h"
#include "shared/content/limits.h"
#include "shared/core/utf8.h"
#include "shared/text/json_units.h"

namespace troupe {
namespace {

// glTF is in metres, but many files are not.
constexpr double max_likely_height_m = 20;
constexpr double min_likely_height_m = 0.05;

void measure_height(ImportedBody& body) {
  const double height = body.model.height;
  const bool centimetres = height > max_likely_height_m;
  const double height_m = centimetres ? height / 100 : height;
  if (height_m < min_likely_height_m || height_m > max_likely_height_m) {
    body.notes.emplace_back("The meshes give no likely height, so the default is used.");
    return;
  }
  body.height_mm = static_cast<int32_t>(std::lround(height_m * milli_one));
  if (centimetres) {
    body.notes.push_back(
        fmt::format("The meshes are {:.1f} units tall, which is taken for centimetres.", height));
  }
}

void leave_out_misnamed_clips(ImportedBody& body) {
  std::erase_if(body.model.clips, [&](const ModelClip& clip) {
    if (can_be_in_a_pack(clip.name)) return false;
    body.notes.push_back(fmt::format("The clip \"{}\" is left out: a pack cannot hold its name.",
                                     printable(clip.name)));
    return true;
  });
}

// Every chain of fallbacks ends at idle, and every moving one passes through walk.
void fill_essential_states(ImportedBody& body) {
  auto& states = body.states;
  const auto stand_in = [&](const std::string& state, const std::string& clip) {
    states[state] = clip;
    body.notes.push_back(
        fmt::format("No clip is named like {}, so \"{}\" stands in.", state, printable(clip)));
  };
  const auto& clips = body.model.clips;
  if (clips.empty()) {
    states["idle"] = "Idle";
    body.notes.emplace_back("The model has no clips, so the game must supply one named \"Idle\".");
  } else if (!states.contains("idle")) {
    const auto unused = std::find_if(clips.begin(), clips.end(), [&](const ModelClip& clip) {
      return std::none_of(states.begin(), states.end(),
                          [&](const auto& state) { return state.second == clip.name; });
    });
    stand_in("idle", (unused != clips.end() ? *unused : clips[0]).name);
  }
  for (const std::string faster : {"run_fwd", "sprint_fwd"}) {
    if (!states.contains("walk_fwd") && states.contains(faster))
      stand_in("walk_fwd", states[faster]);
  }
}

Result<> apply_features(const ModelFeatures& features, ImportedBody& body) {
  body.height_mm = features.height_mm;
  for (const ModelTexture& texture : features.textures) body.slots[texture.slot] = 1;
  for (const ModelAccessory& accessory : features.accessories) {
    body.slots[accessory.slot] = accessory.capacity;
  }
  for (const std::string& name : features.ignored) {
    body.notes.push_back(fmt::format("The property {} is not used.", printable(name)));
  }
  size_t pieces = 0;
  for (const auto& slot : body.slots) pieces += slot.second;
  if (pieces <= max_drawn_pieces) return {};
  return refuse(Error::bad_request,
                "Cannot import {}: its accessories and textures come to {} worn items, and the "
                "limit is {}.",
                printable(body.source), pieces, max_drawn_pieces);
}

}  // namespace

bool can_be_in_a_pack(std::string_view name) {
  return !name.empty() && name.size() <= authoring::max_text_bytes &&
         !authoring::has_controls(name);
}

Result<ImportedBody> import_body(const std::filesystem::path& file, const std::string& key) {
  TROUPE_TRY(check_key(key));
  auto model = read_model(file);
  TROUPE_TRY(model);
  ImportedBody body{.key = key, .source = file.filename().string(), .model = std::move(*model)};
  auto features = read_features(body.model);
  if (!features) {
    return refuse(Error::bad_request, "Cannot import {}:\n{}", printable(body.source),
                  features.error().message);
  }
  body.features = std::move(*features);
  if (body.features) {
    TROUPE_TRY(apply_features(*body.features, body));
  } else {
    measure_height(body);
  }
  if (body.model.joints.empty()) body.notes.emplace_back("The model has no skin.");
  leave_out_misnamed_clips(body);
  body.states = guess_states(body.model.clips);
  fill_essential_states(body);
  return body;
}

nlohmann::ordered_json body_json(const ImportedBody& body) {
  using Json = nlohmann::ordered_json;
  using json_units::decimal;
  Json clips = Json::array();
  for (const ModelClip& clip : body.model.clips) {
    clips.push_back({{"name", clip.name}, {"seconds", decimal(clip.duration_ms)}});
  }
  Json parts = Json::object();
  if (body.features) {
    for (const ModelPart& part : body.features->parts) parts[part.name] = part.bone;
  }
  return {
      {"key", body.key},
      {"joints", body.model.joints.size()},
      {"clips", std::move(clips)},
      {"states", body.states},
      {"slots", body.slots},
      {"height", body.height_mm > 0 ? decimal(body.height_mm) : Json()},
      {"parts", std::move(parts)},
      {"notes", body.notes},
  };
}

}  // namespace troupe
