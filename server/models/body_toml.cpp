#include <algorithm>

#include "server/models/imported_body.h"
#include "shared/core/utf8.h"

namespace troupe {
namespace {

std::string toml_string(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < 0x20 || byte == 0x7f) {
      result += fmt::format("\\u{:04X}", byte);
      continue;
    }
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter;
  }
  return result + '"';
}

std::string toml_key(std::string_view key) {
  const auto plain = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_' || letter == '-';
  };
  return std::all_of(key.begin(), key.end(), plain) ? std::string(key) : toml_string(key);
}

template <class Values, class Format>
std::string joined(const Values& values, const Format& format) {
  std::string text;
  for (const auto& value : values) text += (text.empty() ? "" : ", ") + format(value);
  return text;
}

std::string heading(const ImportedBody& body) {
  std::string text =
      fmt::format("# Imported from {}: {} joints and {} clips.\n", printable(body.source),
                  body.model.joints.size(), body.model.clips.size());
  if (body.features && !body.features->author.empty()) {
    text += fmt::format("# By {}\n", printable(body.features->author, 200));
  }
  for (const std::string& note : body.notes) text += fmt::format("# {}\n", note);
  return text;
}

std::string socket_line(const ModelAccessory& accessory) {
  const Vec3& at = accessory.origin;
  return fmt::format("{} = {{ bone = {}{}, origin = [{}, {}, {}], rotation = [{}] }}\n",
                     accessory.slot, toml_string(accessory.bone),
                     accessory.hand ? ", hand = true" : "", format_milli(at.x), format_milli(at.y),
                     format_milli(at.z), joined(accessory.rotation_millionths, [](int32_t part) {
                       return fmt::format("{}", part / 1e6);
                     }));
}

// Continues the body's own table, then adds its parts and sockets.
std::string feature_tables(const std::string& key, const ModelFeatures& features) {
  std::string text =
      fmt::format("scale = {{ min = {}, max = {} }}\n", format_milli(features.min_scale),
                  format_milli(features.max_scale));
  if (!features.textures.empty()) {
    text += "texture_layers = [\n";
    for (const ModelTexture& texture : features.textures) {
      text += fmt::format("  {{ slot = \"{}\", parts = [{}] }},\n", texture.slot,
                          joined(texture.parts, toml_string));
    }
    text += "]\n";
  }
  text += fmt::format("\n[body.{}.part]\n", key);
  for (const ModelPart& part : features.parts) {
    text += fmt::format("{} = {{ bone = {}{} }}\n", toml_key(part.name), toml_string(part.bone),
                        part.colorable ? "" : ", colorable = false");
  }
  if (!features.accessories.empty()) text += fmt::format("\n[body.{}.socket]\n", key);
  for (const ModelAccessory& accessory : features.accessories) text += socket_line(accessory);
  return text;
}

// With these listed, `troupe check` catches a misspelt bone or clip.
std::string model_lists(const Model& model) {
  std::string joints;
  for (const ModelJoint& joint : model.joints) {
    if (can_be_in_a_pack(joint.name)) joints += fmt::format("  {},\n", toml_string(joint.name));
  }
  std::string clips;
  for (const ModelClip& clip : model.clips) {
    clips += fmt::format("  {{ name = {}, seconds = {} }},\n", toml_string(clip.name),
                         format_milli(clip.duration_ms));
  }
  return (joints.empty() ? "" : "joints = [\n" + joints + "]\n") +
         (clips.empty() ? "" : "clips = [\n" + clips + "]\n");
}

std::string body_tables(const ImportedBody& body) {
  const std::string key = toml_key(body.key);
  std::string text = fmt::format("\n[body.{0}]\nname = {1}\nskeleton = {1}\nanimation_set = {1}\n",
                                 key, toml_string(body.key));
  if (body.height_mm > 0) text += fmt::format("height = {}\n", format_milli(body.height_mm));
  if (!body.slots.empty()) {
    text += fmt::format("slots = {{ {} }}\n", joined(body.slots, [](const auto& slot) {
                          return fmt::format("{} = {}", slot.first, slot.second);
                        }));
  }
  text += model_lists(body.model);
  return body.features ? text + feature_tables(key, *body.features) : text;
}

std::string animation_tables(const ImportedBody& body) {
  const std::string key = toml_key(body.key);
  std::string text =
      fmt::format("\n# Guessed from the clips' names.\n[animation_set.{}.clips]\n", key);
  for (const auto& [state, clip] : body.states) {
    text += fmt::format("{} = {}\n", state, toml_string(clip));
  }
  for (const ModelClip& clip : body.model.clips) {
    const auto uses_clip = [&](const auto& state) { return state.second == clip.name; };
    if (std::any_of(body.states.begin(), body.states.end(), uses_clip)) continue;
    text +=
        fmt::format("# Not used: {}, {} s\n", printable(clip.name), format_milli(clip.duration_ms));
  }
  return text + fmt::format(
                    "\n# Without these, a body that lacks the clips would slide along idle.\n"
                    "[animation_set.{}.fallbacks]\n"
                    "crouch = \"walk\"\nprone = \"walk\"\ncarry_move = \"walk\"\n",
                    key);
}

}  // namespace

std::string body_toml(const ImportedBody& body) {
  return heading(body) + body_tables(body) + animation_tables(body) +
         fmt::format(
             "\n# Give it attributes with `base`, and items with `worn` and `carried`.\n"
             "[template.{}]\nbody = {}\n",
             toml_key(body.key), toml_string(body.key));
}

}  // namespace troupe
