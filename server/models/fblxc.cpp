#include "server/models/fblxc.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "shared/content/key.h"
#include "shared/content/limits.h"
#include "shared/core/utf8.h"

namespace troupe {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view prefix = "FBLXC.";
constexpr double max_scale = 100;
constexpr double max_length_m = 100;

struct Kind {
  std::string_view name;
  std::string_view slot;
};
constexpr auto accessory_kinds = std::to_array<Kind>(
    {{"Hat", "hat"}, {"Face", "face"}, {"Tool", "tool"}, {"Front", "front"}, {"Back", "back"}});
constexpr auto texture_kinds = std::to_array<Kind>(
    {{"Face", "face"}, {"Pants", "pants"}, {"Shirt", "shirt"}, {"TShirt", "tshirt"}});

bool lists(const Names& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

Names split_list(std::string_view text) {
  Names entries;
  while (!text.empty()) {
    const std::string_view entry = text.substr(0, text.find(','));
    text.remove_prefix(std::min(entry.size() + 1, text.size()));
    const size_t first = entry.find_first_not_of(" \t\r\n");
    if (first == std::string_view::npos) continue;
    entries.emplace_back(entry.substr(first, entry.find_last_not_of(" \t\r\n") - first + 1));
  }
  return entries;
}

int32_t scaled(double value, double one) {
  return static_cast<int32_t>(std::lround(value * one));
}

// Hands out properties by their names after the prefix, and collects the faults.
class NodeProperties {
 public:
  explicit NodeProperties(const Model& model) : values_(model.properties) {}

  template <class... Args>
  void fault(const std::string& name, fmt::format_string<Args...> format, Args&&... args) {
    faults_ += fmt::format("{}{}{} {}.", faults_.empty() ? "" : "\n", prefix, name,
                           fmt::format(format, std::forward<Args>(args)...));
  }
  const std::string& faults() const { return faults_; }

  bool has(const std::string& name) const { return values_.contains(std::string(prefix) + name); }
  bool require(const std::string& name) {
    if (!has(name)) fault(name, "is required");
    return has(name);
  }

  std::string text(const std::string& name) {
    const auto found = values_.find(std::string(prefix) + name);
    if (found == values_.end()) return {};
    read_.insert(found->first);
    return found->second;
  }

  // Empty if the property is absent or at fault.
  Names names(const std::string& name) {
    Names entries = split_list(text(name));
    if (entries.size() <= max_body_parts) return entries;
    fault(name, "lists {} names, and the limit is {}", entries.size(), max_body_parts);
    return {};
  }

  // Empty if the property is absent or at fault.
  std::vector<double> numbers(const std::string& name, size_t count, double min, double max) {
    if (!has(name)) return {};
    const Names entries = split_list(text(name));
    std::vector<double> values;
    for (const std::string& entry : entries) {
      double value = 0;
      const char* end = entry.data() + entry.size();
      const auto [stop, error] = std::from_chars(entry.data(), end, value);
      if (error == std::errc() && stop == end && value >= min && value <= max) {
        values.push_back(value);
      }
    }
    if (entries.size() == count && values.size() == count) return values;
    fault(name, "is \"{}\", but must be {} from {} to {}", printable(text(name)),
          count == 1 ? "a number" : fmt::format("{} numbers", count), min, max);
    return {};
  }

  // In thousandths; 0 if it is missing or at fault.
  int32_t required_positive(const std::string& name, double max) {
    if (!require(name)) return 0;
    const auto values = numbers(name, 1, 0.001, max);
    return values.empty() ? 0 : scaled(values[0], milli_one);
  }

  Names unread() const {
    Names names;
    for (const auto& entry : values_) {
      if (!read_.contains(entry.first)) names.push_back(entry.first);
    }
    return names;
  }

 private:
  const std::map<std::string, std::string>& values_;
  std::set<std::string> read_;
  std::string faults_;
};

void check_version(NodeProperties& properties) {
  if (!properties.require("Version")) return;
  const std::string version = properties.text("Version");
  if (version != "1" && version != "1.0") {
    properties.fault("Version", "is \"{}\", and only 1 can be read", printable(version));
  }
}

void check_bones(const Model& model, const Names& parts, const Names& bones,
                 NodeProperties& properties) {
  const auto joint_named = [&](const std::string& name) {
    return std::find_if(model.joints.begin(), model.joints.end(),
                        [&](const ModelJoint& joint) { return joint.name == name; });
  };
  for (const std::string& part : parts) {
    if (lists(bones, part) || joint_named(part) != model.joints.end()) {
      properties.fault("Parts", "has \"{}\", but no bone may be named like a part",
                       printable(part));
    }
  }
  std::set<size_t> roots;
  for (const std::string& bone : bones) {
    if (const auto joint = joint_named(bone); joint != model.joints.end()) {
      roots.insert(joint->root);
    } else {
      properties.fault("Bones", "has \"{}\", which is no joint of the skin", printable(bone));
    }
  }
  if (roots.size() > 1) {
    properties.fault("Bones",
                     "need one root bone above them all, but \"{}\" and \"{}\" are both roots",
                     printable(model.joints[*roots.begin()].name),
                     printable(model.joints[*roots.rbegin()].name));
  }
}

Names part_list(const std::string& name, const Names& parts, NodeProperties& properties) {
  Names known;
  for (const std::string& entry : properties.names(name)) {
    if (!lists(parts, entry)) {
      properties.fault(name, "has \"{}\", which is not in FBLXC.Parts", printable(entry));
    } else if (!lists(known, entry)) {
      known.push_back(entry);
    }
  }
  return known;
}

std::vector<ModelPart> read_parts(const Model& model, const Names& parts,
                                  NodeProperties& properties) {
  Names bones = properties.names("Bones");
  const bool has_parts = properties.require("Parts");
  if (properties.require("Bones") && has_parts && bones.size() != parts.size()) {
    properties.fault("Bones", "lists {} names and FBLXC.Parts {}, but they must match one to one",
                     bones.size(), parts.size());
  }
  if (has_parts && split_list(properties.text("Parts")).empty())
    properties.fault("Parts", "is empty");
  check_bones(model, parts, bones, properties);
  bones.resize(parts.size());
  const Names colorable = part_list("ColorParts", parts, properties);
  std::vector<ModelPart> result;
  for (size_t index = 0; index < parts.size(); ++index) {
    const std::string& part = parts[index];
    if (std::find(parts.begin(), parts.end(), part) != parts.begin() + static_cast<int>(index)) {
      properties.fault("Parts", "has \"{}\" twice", printable(part));
    }
    if (Result<> valid = check_key(part); !valid) {
      valid.error().message.pop_back();  // `fault` ends the sentence
      properties.fault("Parts", "become keys. {}", valid.error().message);
    }
    result.push_back({part, bones[index], lists(colorable, part)});
  }
  return result;
}

void read_size(NodeProperties& properties, ModelFeatures& features) {
  features.min_scale = properties.required_positive("MinScale", max_scale);
  features.max_scale = properties.required_positive("MaxScale", max_scale);
  if (features.max_scale > 0 && features.min_scale > features.max_scale) {
    properties.fault("MinScale", "is {}, above FBLXC.MaxScale, {}",
                     format_milli(features.min_scale), format_milli(features.max_scale));
  }
  // The format's own spelling is the misspelt one.
  const bool corrected = properties.has("UnitHeight") && !properties.has("UnitHeigth");
  features.height_mm =
      properties.required_positive(corrected ? "UnitHeight" : "UnitHeigth", max_length_m);
}

void read_placement(const std::string& stem, NodeProperties& properties,
                    ModelAccessory& accessory) {
  if (const auto at = properties.numbers(stem + "Origin", 3, -max_length_m, max_length_m);
      !at.empty()) {
    accessory.origin = {scaled(at[0], milli_one), scaled(at[1], milli_one),
                        scaled(at[2], milli_one)};
  }
  const auto quat = properties.numbers(stem + "Quat", 4, -1, 1);
  if (quat.empty()) return;
  const double length = std::hypot(std::hypot(quat[0], quat[1]), std::hypot(quat[2], quat[3]));
  if (length < 0.001) return properties.fault(stem + "Quat", "is zero, which is no rotation");
  for (size_t index = 0; index < quat.size(); ++index) {
    accessory.rotation_millionths.at(index) = scaled(quat[index] / length, 1e6);
  }
}

ModelAccessory read_accessory(const Kind& kind, const std::vector<ModelPart>& parts,
                              NodeProperties& properties) {
  const std::string stem = fmt::format("Accessory.{}.", kind.name);
  ModelAccessory accessory{.slot = std::string(kind.slot), .hand = kind.name == "Tool"};
  if (properties.require(stem + "Parent")) {
    const Names parent = split_list(properties.text(stem + "Parent"));
    const auto part = std::find_if(parts.begin(), parts.end(), [&](const ModelPart& known) {
      return parent == Names{known.name};
    });
    if (part != parts.end()) {
      accessory.bone = part->bone;
    } else {
      properties.fault(stem + "Parent", "is \"{}\", which is not in FBLXC.Parts",
                       printable(properties.text(stem + "Parent")));
    }
  }
  read_placement(stem, properties, accessory);
  if (const auto amount = properties.numbers(stem + "Amount", 1, 1, max_drawn_pieces);
      !amount.empty()) {
    accessory.capacity = static_cast<int32_t>(amount[0]);
    if (accessory.capacity != amount[0])
      properties.fault(stem + "Amount", "must be a whole number");
  }
  return accessory;
}

void read_accessories(NodeProperties& properties, ModelFeatures& features) {
  Names listed = properties.names("Accessories");
  for (const Kind& kind : accessory_kinds) {
    if (std::erase(listed, kind.name) == 0) continue;
    features.accessories.push_back(read_accessory(kind, features.parts, properties));
  }
  for (const std::string& unknown : listed) {
    properties.fault("Accessories", "has \"{}\", which is not Hat, Face, Tool, Front or Back",
                     printable(unknown));
  }
}

}  // namespace

Result<std::optional<ModelFeatures>> read_features(const Model& model) {
  if (model.properties.empty()) return std::optional<ModelFeatures>();
  NodeProperties properties(model);
  check_version(properties);
  const Names parts = properties.names("Parts");
  ModelFeatures features{.parts = read_parts(model, parts, properties)};
  read_size(properties, features);
  features.author = properties.text("Author");
  read_accessories(properties, features);
  for (const Kind& kind : texture_kinds) {
    Names covered = part_list(fmt::format("Texture.{}", kind.name), parts, properties);
    if (!covered.empty()) features.textures.push_back({std::string(kind.slot), std::move(covered)});
  }
  if (!properties.faults().empty()) return refuse(Error::bad_request, "{}", properties.faults());
  features.ignored = properties.unread();
  return std::optional(std::move(features));
}

}  // namespace troupe
