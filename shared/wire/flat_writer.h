#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "proto/common_generated.h"
#include "shared/content/table.h"
#include "shared/core/ids.h"
#include "shared/core/result.h"
#include "shared/wire/flat_shape.h"

// Private to this module: encodes any struct that has a field list. An overload of `write` replaces
// the list.
namespace troupe::flat {

using flatbuffers::Offset;

// The type that the schema gives a value.
template <class T>
struct As {};

inline proto::Vec3 to_struct(As<proto::Vec3> /*type*/, const Vec3& point) {
  return {point.x, point.y, point.z};
}
template <class S, class T, size_t size>
S to_struct(As<S> /*type*/, const std::array<T, size>& parts) {
  return std::make_from_tuple<S>(parts);
}

class Writer {
 public:
  // Calls a table's generated Create function with one of our values for each of its fields, in
  // the order of their ids.
  template <class T, class... Fields, class... Values>
  Offset<T> table(Offset<T> (*create)(flatbuffers::FlatBufferBuilder&, Fields...),
                  const Values&... values) {
    return InOrder<T, Fields...>{builder_, create, field(As<Fields>{}, values)...}.offset;
  }

  // Keeps the memory for the next buffer.
  void clear() { builder_.Clear(); }

  template <class T>
  std::span<const uint8_t> finish(Offset<T> root, const char* identifier = nullptr) {
    builder_.Finish(root, identifier);
    return {builder_.GetBufferPointer(), builder_.GetSize()};
  }

 private:
  // Braces fix the order in which arguments are evaluated, so every compiler gives the same bytes.
  template <class T, class... Fields>
  struct InOrder {
    InOrder(flatbuffers::FlatBufferBuilder& builder,
            Offset<T> (*create)(flatbuffers::FlatBufferBuilder&, Fields...), Fields... fields)
        : offset(create(builder, fields...)) {}
    Offset<T> offset;
  };

  // Lives until its table is made.
  template <class S>
  struct Held {
    std::optional<S> value;
    operator const S*() const { return value ? &*value : nullptr; }
  };

  template <class Def>
  static uint16_t field(As<uint16_t>, const Ref<Def>& ref) {
    return ref.index;
  }

  template <class Tag>
  static uint64_t field(As<uint64_t>, const Id<Tag>& id) {
    return id.value;
  }

  // The decoder takes a number only into a member of its very type, so the cast changes none.
  template <class T, class Value>
  static T field(As<T>, const Value& value) {
    return static_cast<T>(value);
  }

  template <class S, class Value>
  static Held<S> field(As<const S*>, const Value& value) {
    if constexpr (requires { value.has_value(); }) {
      return value ? Held<S>{to_struct(As<S>{}, *value)} : Held<S>{};
    } else {
      return {to_struct(As<S>{}, value)};
    }
  }

  template <class T, class Value>
  Offset<T> field(As<Offset<T>> type, const Value& value) {
    if constexpr (std::is_same_v<Offset<T>, Value>) {
      return value;
    } else if constexpr (requires { value.has_value(); }) {
      return value ? field(type, *value) : Offset<T>();
    } else if constexpr (std::is_same_v<Value, Error>) {
      return field(type, name_of(value));
    } else if constexpr (std::is_same_v<T, flatbuffers::String>) {
      return value.empty() ? Offset<T>() : builder_.CreateString(value.data(), value.size());
    } else if constexpr (requires { typename T::return_type; }) {
      return value.size() == 0 ? Offset<T>() : list(As<T>{}, value);
    } else {
      return write(*this, As<T>{}, value);
    }
  }

  template <class T, class Values>
  Offset<flatbuffers::Vector<T>> list(As<flatbuffers::Vector<T>>, const Values& values) {
    T* place = nullptr;
    const auto vector = builder_.CreateUninitializedVector(values.size(), &place);
    for (const auto& value : values) flatbuffers::WriteScalar(place++, field(As<T>{}, value));
    return vector;
  }

  template <class T, class Values>
  Offset<flatbuffers::Vector<Offset<T>>> list(As<flatbuffers::Vector<Offset<T>>>,
                                              const Values& values) {
    const size_t first = pending_.size();
    for (const auto& value : values) pending_.push_back(write(*this, As<T>{}, value).Union());
    const flatbuffers::uoffset_t vector = builder_.CreateVector(&pending_[first], values.size()).o;
    pending_.resize(first);
    return vector;
  }

  flatbuffers::FlatBufferBuilder builder_;
  std::vector<Offset<void>> pending_;  // a stack: the rows of each unfinished list
};

template <class T, class Value>
Offset<T> write(Writer& out, As<T> /*type*/, const Value& value) {
  return shape::Of<Value>::fields(
      value, [&](auto&&... entries) { return out.table(T::Traits::Create, value_of(entries)...); });
}

inline Offset<proto::Text> write(Writer& out, As<proto::Text> /*type*/, const std::string& text) {
  return out.table(proto::CreateText, text);
}

// An entry of a map.
template <class T, class Value>
Offset<T> write(Writer& out, As<T> /*type*/, const std::pair<const std::string, Value>& entry) {
  return out.table(T::Traits::Create, entry.first, entry.second);
}

}  // namespace troupe::flat
