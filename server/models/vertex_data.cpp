#include "server/models/vertex_data.h"

#include <draco/compression/decode.h>
#include <meshoptimizer.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <span>

#include "server/models/model.h"

namespace troupe::models {
namespace {

using ByteSpan = std::span<const unsigned char>;

ByteSpan bytes_at(const tinygltf::Model& gltf, int buffer, size_t offset, size_t length) {
  const tinygltf::Buffer* whole = element_at(gltf.buffers, buffer);
  if (whole == nullptr || offset > whole->data.size() || length > whole->data.size() - offset)
    return {};
  return ByteSpan(whole->data).subspan(offset, length);
}

ByteSpan bytes_of(const tinygltf::Model& gltf, int view_index) {
  const tinygltf::BufferView* view = element_at(gltf.bufferViews, view_index);
  return view != nullptr ? bytes_at(gltf, view->buffer, view->byteOffset, view->byteLength)
                         : ByteSpan();
}

const tinygltf::Value& member(const tinygltf::Value& object, const char* key) {
  static const tinygltf::Value absent;
  return object.IsObject() ? object.Get(key) : absent;
}

int number_in(const tinygltf::Value& object, const char* key, int otherwise) {
  const tinygltf::Value& value = member(object, key);
  return value.IsInt() && value.Get<int>() >= 0 ? value.Get<int>() : otherwise;
}

// Indices are of no use here, so they are left compressed.
std::vector<unsigned char> decode_meshopt(const tinygltf::Model& gltf, const tinygltf::Value& how,
                                          uint64_t most_bytes) {
  const size_t count = number_in(how, "count", 0);
  const size_t stride = number_in(how, "byteStride", 0);
  // The library asserts these.
  if (member(how, "mode").Get<std::string>() != "ATTRIBUTES" || stride == 0 || stride > 256 ||
      stride % 4 != 0 || count * stride > most_bytes) {
    return {};
  }
  const ByteSpan source =
      bytes_at(gltf, number_in(how, "buffer", -1), number_in(how, "byteOffset", 0),
               number_in(how, "byteLength", 0));
  std::vector<unsigned char> plain(count * stride);
  if (meshopt_decodeVertexBuffer(plain.data(), count, stride, source.data(), source.size()) != 0)
    return {};
  // The other filters are for normals and rotations.
  if (member(how, "filter").Get<std::string>() == "EXPONENTIAL")
    meshopt_decodeFilterExp(plain.data(), count, stride);
  return plain;
}

template <class Number>
double component_at(const unsigned char* bytes, bool normalized) {
  Number value{};
  std::memcpy(&value, bytes, sizeof value);
  if (!normalized) return value;
  return std::max(static_cast<double>(value) / std::numeric_limits<Number>::max(), -1.0);
}

auto reader_for(int component_type) -> double (*)(const unsigned char*, bool) {
  switch (component_type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
      return component_at<int8_t>;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
      return component_at<uint8_t>;
    case TINYGLTF_COMPONENT_TYPE_SHORT:
      return component_at<int16_t>;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
      return component_at<uint16_t>;
    case TINYGLTF_COMPONENT_TYPE_FLOAT:
      return component_at<float>;
    default:
      return nullptr;
  }
}

Vertices decode_draco(const tinygltf::Model& gltf, const tinygltf::Value& how) {
  const ByteSpan source = bytes_of(gltf, number_in(how, "bufferView", -1));
  draco::DecoderBuffer buffer;
  buffer.Init(reinterpret_cast<const char*>(source.data()), source.size());
  const auto decoded = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
  if (!decoded.ok()) return {};
  const draco::PointCloud& points = *decoded.value();
  const auto read = [&](const char* name, int8_t components) {
    const draco::PointAttribute* attribute =
        points.GetAttributeByUniqueId(number_in(member(how, "attributes"), name, -1));
    if (attribute == nullptr) return std::vector<double>();
    std::vector<double> values(size_t{points.num_points()} * components);
    for (draco::PointIndex point(0); point < points.num_points(); ++point) {
      attribute->ConvertValue(attribute->mapped_index(point), components,
                              &values[size_t{point.value()} * components]);
    }
    return values;
  };
  return {read("POSITION", 3), read("JOINTS_0", 4), read("WEIGHTS_0", 4)};
}

}  // namespace

void expand_meshopt_views(tinygltf::Model& gltf) {
  uint64_t budget_bytes = max_model_bytes;
  for (tinygltf::BufferView& view : gltf.bufferViews) {
    for (const auto& [name, how] : view.extensions) {
      if (!name.ends_with("_meshopt_compression")) continue;
      tinygltf::Buffer plain;
      plain.data = decode_meshopt(gltf, how, budget_bytes);
      budget_bytes -= plain.data.size();
      view.buffer = static_cast<int>(gltf.buffers.size());
      view.byteOffset = 0;
      gltf.buffers.push_back(std::move(plain));
    }
  }
}

std::vector<double> read_accessor(const tinygltf::Model& gltf, int index, int components) {
  const tinygltf::Accessor* accessor = element_at(gltf.accessors, index);
  if (accessor == nullptr || tinygltf::GetNumComponentsInType(accessor->type) != components)
    return {};
  const ByteSpan bytes = bytes_of(gltf, accessor->bufferView);
  const auto read = reader_for(accessor->componentType);
  // Each term is bounded first, so that the sum cannot wrap.
  if (read == nullptr || accessor->count == 0 ||
      std::max(accessor->count, accessor->byteOffset) > bytes.size()) {
    return {};
  }
  const size_t size = tinygltf::GetComponentSizeInBytes(accessor->componentType);
  const size_t stride =
      std::max(gltf.bufferViews[accessor->bufferView].byteStride, size * components);
  if (accessor->byteOffset + (accessor->count - 1) * stride + size * components > bytes.size())
    return {};
  std::vector<double> values;
  values.reserve(accessor->count * components);
  for (size_t element = 0; element < accessor->count; ++element) {
    const ByteSpan own = bytes.subspan(accessor->byteOffset + element * stride);
    for (int component = 0; component < components; ++component)
      values.push_back(read(&own[component * size], accessor->normalized));
  }
  return values;
}

Vertices read_vertices(const tinygltf::Model& gltf, const tinygltf::Primitive& primitive) {
  const auto draco = primitive.extensions.find("KHR_draco_mesh_compression");
  if (draco != primitive.extensions.end()) return decode_draco(gltf, draco->second);
  const auto read = [&](const char* name, int components) {
    const auto found = primitive.attributes.find(name);
    return read_accessor(gltf, found != primitive.attributes.end() ? found->second : -1,
                         components);
  };
  return {read("POSITION", 3), read("JOINTS_0", 4), read("WEIGHTS_0", 4)};
}

}  // namespace troupe::models
