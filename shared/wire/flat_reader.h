#pragma once

#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "proto/common_generated.h"
#include "shared/content/limits.h"
#include "shared/content/templates.h"
#include "shared/core/ids.h"
#include "shared/core/result.h"

// A field's name, its value in the buffer's table `from`, and its place in our value `to`.
#define TROUPE_FIELD(name) #name, from.name(), to.name

// Private to this module. A type becomes readable through an overload of flat::read.
namespace troupe::flat {

template <class T>
using Rows = flatbuffers::Vector<flatbuffers::Offset<T>>;

// For what only the size of its buffer limits.
inline constexpr size_t any_size = std::numeric_limits<size_t>::max();
inline constexpr int32_t max_int = std::numeric_limits<int32_t>::max();

template <class T>
size_t size_of(const flatbuffers::Vector<T>* rows) {
  return rows == nullptr ? 0 : rows->size();
}

// Null if the buffer, which must be 8-aligned, is malformed.
template <class Root>
const Root* verified_root(std::span<const uint8_t> buffer, const char* identifier = nullptr) {
  constexpr flatbuffers::uoffset_t max_depth = 16;
  if (buffer.size() >= FLATBUFFERS_MAX_BUFFER_SIZE) return nullptr;
  // A table takes at least 4 bytes, so more than this means that the same ones are visited again.
  const auto max_tables = static_cast<flatbuffers::uoffset_t>(buffer.size() / 4);
  flatbuffers::Verifier verifier(buffer.data(), buffer.size(), max_depth, max_tables);
  return verifier.VerifyBuffer<Root>(identifier) ? flatbuffers::GetRoot<Root>(buffer.data())
                                                 : nullptr;
}

// Copies fields out of a verified buffer, checking what the verifier does not. It keeps the first
// problem, and a field that has one keeps its default, so callers need only ask at the end.
class Reader {
 public:
  // Offsets may be shared, so a small buffer can describe a huge value. This bounds the memory.
  explicit Reader(size_t buffer_bytes) : budget_bytes_(uint64_t{buffer_bytes} * 16 + 65'536) {}

  bool ok() const { return problem_.empty(); }
  // Such as "items[axe].weight is -1, outside 0 to 1000000000".
  const std::string& problem() const { return problem_; }

  // Gives `condition`, and otherwise notes the problem.
  bool require(bool condition, const char* name, const char* otherwise);
  // Each says where the problem lies, as the calls return.
  void blame(const char* name);
  void blame(const char* name, size_t index, std::string_view key);

  bool within(const char* name, int64_t value, int64_t low, int64_t high);
  // Whether a list may have this many rows, which are then paid for.
  bool admit(const char* name, size_t rows, size_t max_rows, size_t row_bytes);

  template <class T>
  void number(const char* name, T value, T& to, int64_t low, int64_t high) {
    if (within(name, value, low, high)) to = value;
  }
  template <class Theirs, class Ours>
  void choice(const char* name, Theirs value, Ours& to) {
    if (within(name, static_cast<int64_t>(value), 0, static_cast<int64_t>(Theirs::MAX))) {
      to = static_cast<Ours>(value);
    }
  }
  template <class Tag>
  void id(const char* name, uint64_t value, Id<Tag>& to) {
    if (require(value >> 63 == 0, name, "is not below 2^63")) to.value = value;
  }

  // Requires each row to come strictly before the next.
  template <class T, class Before>
  void sorted(const char* name, const std::vector<T>& rows, Before before) {
    for (size_t index = 1; index < rows.size() && ok(); ++index) {
      require(before(rows[index - 1], rows[index]), name, "is out of order or repeats an entry");
    }
  }

  void text(const char* name, const flatbuffers::String* value, std::string& to,
            size_t max_bytes = any_size);
  void key(const char* name, const flatbuffers::String* value, std::string& to);
  void key_or_empty(const char* name, const flatbuffers::String* value, std::string& to);
  void vec3(const char* name, const proto::Vec3* value, Vec3& to, int32_t most = max_coordinate_mm);
  void color(const char* name, const proto::Rgb* value, Color& to);
  void color(const char* name, const proto::Rgb* value, std::optional<Color>& to);

 private:
  void fail(const char* name, std::string_view what);
  bool spend(const char* name, uint64_t bytes);

  uint64_t budget_bytes_;
  std::string problem_;
};

void read(Reader& in, const proto::KeyedOption& from, std::string& to);
void read(Reader& in, const proto::KeyedColor& from, Color& to);
void read(Reader& in, const proto::Looks& from, Looks& to);

template <class In, class From, class T>
void child(In& in, const char* name, const From* from, T& to) {
  if (!in.require(from != nullptr, name, "is missing") || !in.ok()) return;
  read(in, *from, to);
  if (!in.ok()) in.blame(name);
}

template <class In, class From, class T>
void child(In& in, const char* name, const From* from, std::optional<T>& to) {
  if (from != nullptr) child(in, name, from, to.emplace());
}

template <class In, class From, class T>
void list(In& in, const char* name, const Rows<From>* from, std::vector<T>& to,
          size_t max_rows = any_size) {
  if (from == nullptr || !in.admit(name, from->size(), max_rows, sizeof(T))) return;
  to.resize(from->size());
  for (flatbuffers::uoffset_t index = 0; index < from->size(); ++index) {
    read(in, *from->Get(index), to[index]);
    if (in.ok()) continue;
    if constexpr (requires { to[index].key; }) return in.blame(name, index, to[index].key);
    return in.blame(name, index, {});
  }
}

// From rows that have a `key`, in any order.
template <class From, class T>
void keyed(Reader& in, const char* name, const Rows<From>* from, std::map<std::string, T>& to,
           size_t max_rows = max_table_rows) {
  constexpr size_t node_bytes = 4 * sizeof(void*) + sizeof(std::string) + sizeof(T);
  if (from == nullptr || !in.admit(name, from->size(), max_rows, node_bytes)) return;
  for (flatbuffers::uoffset_t index = 0; index < from->size(); ++index) {
    std::string key;
    in.key_or_empty("key", from->Get(index)->key(), key);
    const auto [entry, added] = to.try_emplace(std::move(key));
    in.require(added, "key", "is repeated");
    read(in, *from->Get(index), entry->second);
    if (!in.ok()) return in.blame(name, index, entry->first);
  }
}

}  // namespace troupe::flat
