#include "server/models/gltf_file.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <fstream>
#include <optional>

#include "server/models/model.h"
#include "shared/core/units.h"
#include "shared/core/utf8.h"

namespace troupe::models {
namespace {

namespace fs = std::filesystem;

// tinygltf walks `extras` by recursion, so depth has to be bounded before it sees them.
constexpr int max_json_depth = 64;
constexpr size_t glb_header_bytes = 12;
constexpr size_t chunk_header_bytes = 8;

Result<Bytes> read_within(const fs::path& file, uint64_t& budget_bytes) {
  std::error_code error;
  if (!fs::exists(file, error)) return refuse(Error::not_found, "there is no such file");
  if (!fs::is_regular_file(file, error)) return refuse(Error::bad_request, "it is not a file");
  const uint64_t size = fs::file_size(file, error);
  if (error) return refuse(Error::bad_request, "{}", error.message());
  if (size > budget_bytes) {
    return refuse(Error::too_large,
                  "it has {} bytes, and a model with its buffers is limited to {} MiB", size,
                  max_model_bytes >> 20);
  }
  budget_bytes -= size;
  Bytes bytes(size);
  std::ifstream in(file, std::ios::binary);
  if (!in.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size))) {
    return refuse(Error::bad_request, "it cannot be read");
  }
  return bytes;
}

// The only files that tinygltf can reach.
struct Folder {
  fs::path path;  // canonical
  uint64_t budget_bytes = 0;
  const tinygltf::Model* gltf = nullptr;
  std::optional<Refusal> refusal;

  Result<Bytes> read(const std::string& name) {
    std::error_code error;
    const fs::path file = fs::weakly_canonical(path / name, error);
    if (error) return refuse(Error::bad_request, "{}", error.message());
    if (std::mismatch(path.begin(), path.end(), file.begin(), file.end()).first != path.end()) {
      return refuse(Error::bad_request, "it is outside the model's folder");
    }
    return read_within(file, budget_bytes);
  }
};

bool read_buffer(Bytes* out, std::string* /*error*/, const std::string& name, void* context) {
  Folder& folder = *static_cast<Folder*>(context);
  // Buffers are parsed before nodes and images after them. Images are of no use here.
  if (!folder.gltf->nodes.empty()) return false;
  auto bytes = folder.read(name);
  if (!bytes) {
    folder.refusal =
        Refusal{bytes.error().code,
                fmt::format("it needs \"{}\", but {}", printable(name), bytes.error().message)};
    return false;
  }
  *out = std::move(*bytes);
  return true;
}

// A template, since tinygltf 2.7 has no callback for a file's size. 2.9 refuses a set that lacks
// any callback, and then keeps its own, which read whatever file a model names.
void confine(auto& loader, auto callbacks, Folder& folder) {
  callbacks.FileExists = [](const std::string&, void*) { return true; };
  callbacks.ExpandFilePath = [](const std::string& name, void*) { return name; };
  callbacks.ReadWholeFile = read_buffer;
  callbacks.WriteWholeFile = [](std::string*, const std::string&, const Bytes&, void*) {
    return false;
  };
  callbacks.user_data = &folder;
  if constexpr (requires { callbacks.GetFileSizeInBytes; }) {
    // Every size passes here, since read_buffer holds each file to the budget.
    callbacks.GetFileSizeInBytes = [](size_t* size, std::string*, const std::string&, void*) {
      *size = 0;
      return true;
    };
    const bool accepted = loader.SetFsCallbacks(callbacks);
    TROUPE_ASSERT(accepted);
  } else {
    loader.SetFsCallbacks(callbacks);
  }
}

bool skip_image(tinygltf::Image* /*image*/, int /*index*/, std::string* /*error*/,
                std::string* /*warning*/, int /*width*/, int /*height*/,
                const unsigned char* /*bytes*/, int /*size*/, void* /*context*/) {
  return true;
}

uint64_t word_at(const Bytes& bytes, size_t offset) {
  uint64_t word = 0;
  for (size_t index = 4; index-- > 0;) word = word << 8 | bytes[offset + index];
  return word;
}

// The JSON chunk. tinygltf's own check lets the last chunk run 8 bytes past the end.
Result<std::string_view> check_glb(const Bytes& bytes) {
  if (bytes.size() < glb_header_bytes + chunk_header_bytes) {
    return refuse(Error::bad_request, "it is truncated, at {} bytes", bytes.size());
  }
  if (const uint64_t version = word_at(bytes, 4); version != 2) {
    return refuse(Error::bad_request, "it is glTF version {}, and only 2 can be read", version);
  }
  const uint64_t length = word_at(bytes, 8);
  if (length > bytes.size()) {
    return refuse(Error::bad_request, "it is truncated: it has {} of its {} bytes", bytes.size(),
                  length);
  }
  uint64_t offset = glb_header_bytes;
  do {
    const uint64_t data = offset + chunk_header_bytes;
    if (data > length || data + word_at(bytes, offset) > length) {
      return refuse(Error::bad_request, "it is damaged: the chunk at byte {} runs past the end",
                    offset);
    }
    offset = data + word_at(bytes, offset);
  } while (offset < length);
  return std::string_view(
      reinterpret_cast<const char*>(bytes.data()) + glb_header_bytes + chunk_header_bytes,
      word_at(bytes, glb_header_bytes));
}

Result<> check_outline(std::string_view json) {
  if (json.starts_with("\xef\xbb\xbf")) json.remove_prefix(3);
  const size_t first = json.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return refuse(Error::bad_request, "it is empty");
  if (json[first] != '{')
    return refuse(Error::bad_request, "it is not a glTF file (.glb or .gltf)");
  int depth = 0;
  bool quoted = false;
  for (size_t index = first; index < json.size(); ++index) {
    const char letter = json[index];
    if (letter == '"') quoted = !quoted;
    if (quoted) {
      if (letter == '\\') ++index;
    } else if (letter == '}' || letter == ']') {
      --depth;
    } else if ((letter == '{' || letter == '[') && ++depth > max_json_depth) {
      return refuse(Error::bad_request, "its JSON nests more than {} deep", max_json_depth);
    }
  }
  if (depth > 0) {
    return refuse(Error::bad_request, "it is truncated: its JSON stops short after {} bytes",
                  json.size());
  }
  return {};
}

// The objects in an object's list.
std::vector<nlohmann::json*> objects_in(nlohmann::json& object, const char* key) {
  std::vector<nlohmann::json*> objects;
  if (const auto list = object.find(key); list != object.end() && list->is_array()) {
    for (nlohmann::json& each : *list) {
      if (each.is_object()) objects.push_back(&each);
    }
  }
  return objects;
}

// Rewrites what is valid, but what tinygltf refuses or misreads. It leaves bad JSON for tinygltf to
// explain.
std::string suited_to_tinygltf(std::string_view text) {
  nlohmann::json json = nlohmann::json::parse(text, nullptr, false);
  if (!json.is_object()) return std::string(text);
  for (nlohmann::json* buffer : objects_in(json, "buffers")) {
    if (!buffer->contains("uri")) {
      // meshopt's views name a buffer that has no bytes, for them to be expanded into.
      if (buffer->value("extensions", nlohmann::json()).dump().find("_meshopt_compression") !=
          std::string::npos)
        *buffer = {{"uri", "data:application/octet-stream;base64,AA=="}, {"byteLength", 1}};
    } else if (auto* uri = (*buffer)["uri"].get_ptr<std::string*>();
               uri != nullptr && !uri->starts_with("data:")) {
      // It decodes a URI as if it were a web form, where a plus is a space.
      for (size_t at = 0; (at = uri->find('+', at)) != std::string::npos;)
        uri->replace(at, 1, "%2B");
    }
  }
  // Draco's indices have no view. No index is needed here.
  for (nlohmann::json* mesh : objects_in(json, "meshes")) {
    for (nlohmann::json* primitive : objects_in(*mesh, "primitives")) primitive->erase("indices");
  }
  return json.dump();
}

Bytes glb_with_json(const Bytes& glb, std::string json) {
  json.resize((json.size() + 3) / 4 * 4, ' ');
  constexpr size_t json_at = glb_header_bytes + chunk_header_bytes;
  const auto byte_at = [&](uint64_t offset) {
    return glb.begin() + static_cast<ptrdiff_t>(offset);
  };
  Bytes bytes(json_at + json.size());
  std::ranges::copy(json, std::copy_n(glb.begin(), json_at, bytes.begin()));
  bytes.insert(bytes.end(), byte_at(json_at + word_at(glb, glb_header_bytes)),
               byte_at(word_at(glb, 8)));
  for (size_t index = 0; index < 4; ++index) {
    bytes[8 + index] = static_cast<uint8_t>(bytes.size() >> (8 * index));
    bytes[glb_header_bytes + index] = static_cast<uint8_t>(json.size() >> (8 * index));
  }
  return bytes;
}

std::string first_line(const std::string& text) {
  std::string line = text.substr(0, text.find('\n'));
  if (line.ends_with('.')) line.pop_back();
  return printable(line, 300);
}

Result<> parse(const Bytes& bytes, bool binary, Folder& folder, tinygltf::Model& gltf) {
  tinygltf::TinyGLTF loader;
  loader.SetImageLoader(skip_image, nullptr);
  confine(loader, tinygltf::FsCallbacks{}, folder);
  std::string error;
  std::string warning;
  const auto size = static_cast<unsigned>(bytes.size());
  try {
    if (binary
            ? loader.LoadBinaryFromMemory(&gltf, &error, &warning, bytes.data(), size)
            : loader.LoadASCIIFromString(&gltf, &error, &warning,
                                         reinterpret_cast<const char*>(bytes.data()), size, "")) {
      return {};
    }
  } catch (const std::exception& thrown) {
    error = thrown.what();
  }
  if (folder.refusal) return Refused(*folder.refusal);
  if (error.starts_with("File size mismatch")) {
    return refuse(Error::bad_request, "a buffer is truncated or out of date ({})",
                  first_line(error));
  }
  return refuse(Error::bad_request, "it is not valid glTF ({})", first_line(error));
}

}  // namespace

Result<> load_gltf(const fs::path& file, tinygltf::Model& gltf) {
  Folder folder{.budget_bytes = max_model_bytes, .gltf = &gltf};
  const auto bytes = read_within(file, folder.budget_bytes);
  TROUPE_TRY(bytes);
  std::error_code error;
  folder.path = fs::canonical(fs::absolute(file, error).parent_path(), error);
  if (error) return refuse(Error::bad_request, "{}", error.message());

  const std::string_view text(reinterpret_cast<const char*>(bytes->data()), bytes->size());
  const bool binary = text.starts_with("glTF");
  const auto json = binary ? check_glb(*bytes) : text;
  TROUPE_TRY(json);
  TROUPE_TRY(check_outline(*json));
  const std::string suited = suited_to_tinygltf(*json);
  TROUPE_TRY(parse(binary ? glb_with_json(*bytes, suited) : Bytes(suited.begin(), suited.end()),
                   binary, folder, gltf));
  if (!gltf.asset.version.starts_with("2.")) {
    return refuse(Error::bad_request, "it is glTF version {}, and only 2 can be read",
                  printable(gltf.asset.version));
  }
  return {};
}

}  // namespace troupe::models
