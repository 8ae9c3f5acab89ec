#pragma once

#include <algorithm>
#include <concepts>
#include <cstring>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "proto/common_generated.h"
#include "shared/content/templates.h"
#include "shared/core/ids.h"
#include "shared/core/result.h"
#include "shared/wire/flat_shape.h"

namespace troupe::proto {
struct Content;
struct BodyDef;
}  // namespace troupe::proto

// Private to this module: decodes any struct that has a field list. Three sets of overloads extend
// it. `read_field` adds a type of member, `check` adds what must hold between a struct's members,
// and `read` replaces the field list.
namespace troupe::flat {

template <class T>
using Rows = flatbuffers::Vector<flatbuffers::Offset<T>>;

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

// Checks what the verifier does not, and keeps the first problem. Reading stops there.
class Reader {
 public:
  // Offsets may be shared, so a small buffer can describe a huge value. This bounds the memory.
  explicit Reader(size_t buffer_bytes) : budget_bytes_(uint64_t{buffer_bytes} * 16 + 65'536) {}

  bool ok() const { return problem_.empty(); }
  // Such as "items[axe].weight is -1, outside 0 to 1000000000".
  const std::string& problem() const { return problem_; }

  // Each gives whether the value passes, and otherwise notes the problem.
  bool require(bool condition, const char* name, const char* otherwise);
  bool within(const char* name, int64_t value, int64_t least, int64_t most);
  bool obeys(const char* name, int64_t value, const Rule& rule);
  // These two also pay for the memory.
  bool admit(const char* name, size_t rows, uint64_t max_rows, size_t row_bytes);
  bool admit_text(const char* name, std::string_view text, uint64_t max_bytes);

  template <class List, class Before>
  void require_sorted(const char* name, const List& rows, Before before) {
    const auto swapped = [&](const auto& a, const auto& b) { return !before(a, b); };
    require(std::adjacent_find(rows.begin(), rows.end(), swapped) == rows.end(), name,
            "is out of order or repeats an entry");
  }

  // Each says where the problem lies, as the calls return.
  void blame(const char* name);
  void blame(const char* name, size_t index, std::string_view key);

  // In compiled content, the tables that the references now being read point into.
  const proto::Content* content = nullptr;
  const proto::BodyDef* body = nullptr;

 private:
  void fail(const char* name, std::string_view what);
  bool spend(const char* name, uint64_t bytes);

  uint64_t budget_bytes_;
  int64_t previous_number_ = 0;
  std::string problem_;
};

// A field of a table: its name, and what it may hold.
struct Spec {
  const char* name;
  const Rule& rule = as::is;
};

void read_field(Reader& in, Spec spec, const flatbuffers::String* from, std::string& to);
void read_field(Reader& in, Spec spec, const flatbuffers::Vector<uint8_t>* from, Bytes& to);
void read_field(Reader& in, Spec spec, const proto::Vec3* from, Vec3& to);
void read_field(Reader& in, Spec spec, const proto::Rgb* from, Color& to);
void read(Reader& in, const proto::Text& from, std::string& to);
void check(Reader& in, const PropertyValue& value);

template <std::integral T>
void read_field(Reader& in, Spec spec, T from, T& to) {
  if (spec.rule.unit == shape::Unit::none || in.obeys(spec.name, from, spec.rule)) to = from;
}

template <class From, class T>
  requires std::is_enum_v<From>
void read_field(Reader& in, Spec spec, From from, T& to) {
  if (in.within(spec.name, static_cast<int64_t>(from), 0, static_cast<int64_t>(From::MAX))) {
    to = static_cast<T>(from);
  }
}

template <class Tag>
void read_field(Reader& in, Spec spec, uint64_t from, Id<Tag>& to) {
  in.require(from != 0 || !spec.rule.has(Rule::needed), spec.name, "is missing");
  if (in.require(from >> 63 == 0, spec.name, "is not below 2^63")) to.value = from;
}

template <class T>
void read_field(Reader& in, Spec spec, std::optional<T> from, std::optional<T>& to) {
  if (from) read_field(in, spec, *from, to.emplace());
}

template <class From, class T>
void read_field(Reader& in, Spec spec, const From* from, std::optional<T>& to) {
  if (from != nullptr) read_field(in, spec, from, to.emplace());
}

template <class From, class T>
void read_field(Reader& in, Spec spec, const From* from, T& to) {
  if (!in.require(from != nullptr, spec.name, "is missing")) return;
  read(in, *from, to);
  if (!in.ok()) in.blame(spec.name);
}

template <std::integral From, class T>
void read_field(Reader& in, Spec spec, const flatbuffers::Vector<From>* from, std::vector<T>& to) {
  const uint64_t max_rows = spec.rule.most_or(max_table_rows);
  if (from == nullptr || !in.admit(spec.name, from->size(), max_rows, sizeof(T))) return;
  to.resize(from->size());
  for (size_t index = 0; index < to.size(); ++index) {
    // The verifier holds a vector to 4-byte alignment, whatever its elements need.
    From element = 0;
    std::memcpy(&element, from->Data() + index * sizeof element, sizeof element);
    read_field(in, {spec.name}, flatbuffers::EndianScalar(element), to[index]);
  }
}

template <class From, class T>
void read_field(Reader& in, Spec spec, const Rows<From>* from, std::vector<T>& to) {
  const uint64_t max_rows = spec.rule.most_or(max_table_rows);
  if (from == nullptr || !in.admit(spec.name, from->size(), max_rows, sizeof(T))) return;
  to.resize(from->size());
  for (flatbuffers::uoffset_t index = 0; index < from->size(); ++index) {
    read(in, *from->Get(index), to[index]);
    if (in.ok()) continue;
    if constexpr (requires { to[index].key; }) return in.blame(spec.name, index, to[index].key);
    return in.blame(spec.name, index, {});
  }
}

// From rows of a key and a value, in any order.
template <class From, class T>
void read_field(Reader& in, Spec spec, const Rows<From>* from, std::map<std::string, T>& to) {
  constexpr size_t node_bytes = 4 * sizeof(void*) + sizeof(std::string) + sizeof(T);
  const uint64_t max_rows = spec.rule.most_or(max_table_rows);
  if (from == nullptr || !in.admit(spec.name, from->size(), max_rows, node_bytes)) return;
  for (flatbuffers::uoffset_t index = 0; index < from->size(); ++index) {
    std::string key;
    read_field(in, {"key"}, from->Get(index)->key(), key);
    const auto [entry, added] = to.try_emplace(std::move(key));
    in.require(added, "key", "is repeated");
    const Rule& number =
        std::is_same_v<From, proto::KeyedBalance> ? as::balance : as::signed_amount;
    read_field(in, {"value", std::integral<T> ? number : as::is}, from->Get(index)->value(),
               entry->second);
    if (!in.ok()) return in.blame(spec.name, index, entry->first);
  }
}

template <class From, size_t... index, class... Entries>
void read_entries(Reader& in, const From& from, std::index_sequence<index...> /*positions*/,
                  Entries&... entries) {
  (void)(... && (read_field(in, {From::Traits::field_names[index], rule_of(entries)},
                            from.template get_field<index>(), value_of(entries)),
                 in.ok()));
}

template <class T>
void check(Reader& /*in*/, const T& /*value*/) {}

template <class From, class T>
void read_listed(Reader& in, const From& from, T& to) {
  static_assert(lists_fields(shape::Of<T>::field_list, From::Traits::field_names),
                "The field list must name the fields of the schema's table, in their order.");
  static_assert(lists_members<T>(), "The field list must name every member of its struct.");
  shape::Of<T>::fields(to, [&](auto&&... entries) {
    read_entries(in, from, std::make_index_sequence<sizeof...(entries)>{}, entries...);
  });
  if (in.ok()) check(in, std::as_const(to));
}

template <class From, class T>
void read(Reader& in, const From& from, T& to) {
  read_listed(in, from, to);
}

}  // namespace troupe::flat
