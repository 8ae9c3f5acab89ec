#include "server/models/height.h"

#include <glm/ext/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

#include <algorithm>
#include <limits>

#include "server/models/vertex_data.h"

namespace troupe::models {
namespace {

// Nodes can repeat one large mesh any number of times.
constexpr size_t max_measured_vertices = 20'000'000;

glm::dmat4 local_transform(const tinygltf::Node& node) {
  if (node.matrix.size() == 16) return glm::make_mat4(node.matrix.data());
  glm::dmat4 transform(1);
  if (node.translation.size() == 3)
    transform = glm::translate(transform, glm::make_vec3(node.translation.data()));
  if (const std::vector<double>& turn = node.rotation; turn.size() == 4)
    transform *= glm::mat4_cast(glm::dquat(turn[3], turn[0], turn[1], turn[2]));
  return node.scale.size() == 3 ? glm::scale(transform, glm::make_vec3(node.scale.data()))
                                : transform;
}

struct Placed {
  glm::dmat4 transform{1};
  bool on_skeleton = false;
};

std::vector<Placed> place_nodes(const tinygltf::Model& gltf) {
  std::vector<Placed> placed(gltf.nodes.size());
  for (const tinygltf::Skin& skin : gltf.skins) {
    for (const int joint : skin.joints) placed[joint].on_skeleton = true;
  }
  std::vector<bool> is_child(gltf.nodes.size());
  for (const tinygltf::Node& node : gltf.nodes) {
    for (const int child : node.children) is_child[child] = true;
  }
  std::vector<size_t> order;
  for (size_t node = 0; node < gltf.nodes.size(); ++node) {
    if (!is_child[node]) order.push_back(node);
  }
  for (size_t done = 0; done < order.size(); ++done) {
    Placed& own = placed[order[done]];
    own.transform *= local_transform(gltf.nodes[order[done]]);
    for (const int child : gltf.nodes[order[done]].children) {
      placed[child] = {own.transform, own.on_skeleton || placed[child].on_skeleton};
      order.push_back(child);
    }
  }
  return placed;
}

std::vector<glm::dmat4> joint_transforms(const tinygltf::Model& gltf, const tinygltf::Skin& skin,
                                         const std::vector<Placed>& placed) {
  const std::vector<double> inverse_binds = read_accessor(gltf, skin.inverseBindMatrices, 16);
  std::vector<glm::dmat4> transforms;
  for (const int joint : skin.joints) {
    const size_t at = transforms.size() * 16;
    transforms.push_back(placed[joint].transform * (at < inverse_binds.size()
                                                        ? glm::make_mat4(&inverse_binds[at])
                                                        : glm::dmat4(1)));
  }
  return transforms;
}

class Extent {
 public:
  // A skinned mesh ignores its own node's transform, and follows its joints alone.
  void add(const Vertices& vertices, const glm::dmat4& own, const std::vector<glm::dmat4>& joints) {
    for (size_t vertex = 0; vertex < vertices.positions.size() / 3; ++vertex, ++measured_) {
      const glm::dvec4 position(glm::make_vec3(&vertices.positions[vertex * 3]), 1);
      double y = 0;
      double weight = 0;
      for (size_t at = vertex * 4;
           at < std::min({vertex * 4 + 4, vertices.joints.size(), vertices.weights.size()}); ++at) {
        const double joint = vertices.joints[at];
        if (!(joint >= 0 && joint < static_cast<double>(joints.size()))) continue;
        y += vertices.weights[at] * (joints[static_cast<size_t>(joint)] * position).y;
        weight += vertices.weights[at];
      }
      y = weight > 0 ? y / weight : (own * position).y;
      bottom_ = std::min(bottom_, y);
      top_ = std::max(top_, y);
    }
  }

  bool is_spent() const { return measured_ > max_measured_vertices; }
  double height() const { return top_ > bottom_ ? top_ - bottom_ : 0; }

 private:
  double bottom_ = std::numeric_limits<double>::max();
  double top_ = std::numeric_limits<double>::lowest();
  size_t measured_ = 0;
};

}  // namespace

double rest_height(const tinygltf::Model& gltf) {
  const std::vector<Placed> placed = place_nodes(gltf);
  const bool is_skinned = std::any_of(gltf.nodes.begin(), gltf.nodes.end(), [](const auto& node) {
    return node.mesh >= 0 && node.skin >= 0;
  });
  Extent extent;
  for (size_t index = 0; index < gltf.nodes.size(); ++index) {
    const tinygltf::Mesh* mesh = element_at(gltf.meshes, gltf.nodes[index].mesh);
    const tinygltf::Skin* skin = element_at(gltf.skins, gltf.nodes[index].skin);
    // Beside a skinned body, what hangs on no bone is scenery.
    if (mesh == nullptr || (is_skinned && skin == nullptr && !placed[index].on_skeleton)) continue;
    const auto joints =
        skin != nullptr ? joint_transforms(gltf, *skin, placed) : std::vector<glm::dmat4>();
    for (const tinygltf::Primitive& primitive : mesh->primitives) {
      if (extent.is_spent()) return extent.height();
      extent.add(read_vertices(gltf, primitive), placed[index].transform, joints);
    }
  }
  return extent.height();
}

}  // namespace troupe::models
