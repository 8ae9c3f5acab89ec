#include "server/models/model.h"

#include <algorithm>
#include <cmath>

#include "server/models/gltf_file.h"
#include "server/models/height.h"
#include "server/models/vertex_data.h"
#include "shared/core/utf8.h"

namespace troupe {
namespace {

constexpr int no_node = -1;
constexpr double max_clip_seconds = 86'400;

using models::element_at;

// For each node, the topmost joint at or above it.
Result<std::vector<int>> top_joints(const tinygltf::Model& gltf,
                                    const std::vector<bool>& is_joint) {
  std::vector<bool> has_parent(gltf.nodes.size());
  for (const tinygltf::Node& node : gltf.nodes) {
    for (const int child : node.children) {
      if (element_at(gltf.nodes, child) == nullptr || has_parent[child]) {
        return refuse(Error::bad_request, "node {} is missing, or has two parents", child);
      }
      has_parent[child] = true;
    }
  }
  std::vector<int> tops(gltf.nodes.size(), no_node);
  std::vector<int> reached;
  for (size_t node = 0; node < gltf.nodes.size(); ++node) {
    if (!has_parent[node]) reached.push_back(static_cast<int>(node));
  }
  for (size_t done = 0; done < reached.size(); ++done) {
    const int node = reached[done];
    if (tops[node] == no_node && is_joint[node]) tops[node] = node;
    for (const int child : gltf.nodes[node].children) {
      tops[child] = tops[node];
      reached.push_back(child);
    }
  }
  if (reached.size() < gltf.nodes.size())
    return refuse(Error::bad_request, "its nodes form a loop");
  return tops;
}

Result<> read_joints(const tinygltf::Model& gltf, Model& model) {
  std::vector<int> nodes;
  std::vector<bool> is_joint(gltf.nodes.size());
  std::vector<size_t> joint_of(gltf.nodes.size());
  for (const tinygltf::Skin& skin : gltf.skins) {
    for (const int node : skin.joints) {
      if (element_at(gltf.nodes, node) == nullptr) {
        return refuse(Error::bad_request, "a skin names node {}, and there are {}", node,
                      gltf.nodes.size());
      }
      if (is_joint[node]) continue;
      is_joint[node] = true;
      joint_of[node] = nodes.size();
      nodes.push_back(node);
    }
  }
  const auto tops = top_joints(gltf, is_joint);
  TROUPE_TRY(tops);
  for (const int node : nodes) {
    model.joints.push_back({gltf.nodes[node].name, joint_of[(*tops)[node]]});
  }
  return {};
}

// The format requires a maximum on key times, but some exporters leave it out.
Result<double> last_key_seconds(const tinygltf::Model& gltf, int input) {
  const tinygltf::Accessor* times = element_at(gltf.accessors, input);
  if (times == nullptr) return refuse(Error::bad_request, "names a missing accessor, {}", input);
  if (!times->maxValues.empty()) return times->maxValues.front();
  const std::vector<double> seconds = models::read_accessor(gltf, input, 1);
  if (seconds.empty()) return refuse(Error::bad_request, "has key times outside its buffer");
  return seconds.back();
}

Result<int64_t> duration_ms(const tinygltf::Model& gltf, const tinygltf::Animation& animation) {
  double longest = 0;
  for (const tinygltf::AnimationSampler& sampler : animation.samplers) {
    const auto seconds = last_key_seconds(gltf, sampler.input);
    TROUPE_TRY(seconds);
    if (std::isnan(*seconds) || *seconds > max_clip_seconds) {
      return refuse(Error::bad_request, "lasts {} s, and the limit is {}", *seconds,
                    max_clip_seconds);
    }
    longest = std::max(longest, *seconds);
  }
  return std::llround(longest * 1000);
}

Result<> read_clips(const tinygltf::Model& gltf, Model& model) {
  for (const tinygltf::Animation& animation : gltf.animations) {
    const std::string name =
        animation.name.empty() ? fmt::format("animation_{}", model.clips.size()) : animation.name;
    const auto duration = duration_ms(gltf, animation);
    if (!duration) {
      return refuse(Error::bad_request, "the clip \"{}\" {}", printable(name),
                    duration.error().message);
    }
    model.clips.push_back({name, *duration});
  }
  return {};
}

// Blender writes a property as a string, a number or a list, as the artist typed it.
std::string property_text(const tinygltf::Value& value) {
  if (value.IsString()) return value.Get<std::string>();
  if (value.IsNumber()) return fmt::format("{}", value.GetNumberAsDouble());
  if (value.IsBool()) return value.Get<bool>() ? "true" : "false";
  std::string text;
  for (size_t index = 0; index < value.ArrayLen(); ++index) {
    text += (index > 0 ? "," : "") + property_text(value.Get(static_cast<int>(index)));
  }
  return text;
}

Result<> read_properties(const tinygltf::Model& gltf, Model& model) {
  const tinygltf::Node* armature = nullptr;
  for (const tinygltf::Node& node : gltf.nodes) {
    for (const std::string& key : node.extras.Keys()) {
      if (!key.starts_with("FBLXC.")) continue;
      if (armature != nullptr && armature != &node) {
        return refuse(Error::bad_request,
                      "both \"{}\" and \"{}\" have FBLXC properties, which belong on the armature",
                      printable(armature->name), printable(node.name));
      }
      armature = &node;
      model.properties[key] = property_text(node.extras.Get(key));
    }
  }
  return {};
}

Result<> read_into(const std::filesystem::path& file, Model& model) {
  tinygltf::Model gltf;
  TROUPE_TRY(models::load_gltf(file, gltf));
  models::expand_meshopt_views(gltf);
  TROUPE_TRY(read_joints(gltf, model));
  TROUPE_TRY(read_clips(gltf, model));
  TROUPE_TRY(read_properties(gltf, model));
  if (model.joints.empty() && model.clips.empty()) {
    return refuse(Error::bad_request, "it has no skin and no clips, so it is no body");
  }
  model.height = models::rest_height(gltf);
  return {};
}

}  // namespace

Result<Model> read_model(const std::filesystem::path& file) {
  Model model;
  if (const auto read = read_into(file, model); !read) {
    return refuse(read.error().code, "Cannot import {}: {}.", printable(file.string(), 1024),
                  read.error().message);
  }
  return model;
}

}  // namespace troupe
