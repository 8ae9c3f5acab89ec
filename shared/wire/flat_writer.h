#pragma once

#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "proto/common_generated.h"
#include "shared/content/templates.h"
#include "shared/core/ids.h"

// Private to this module. A type becomes writable through an overload of flat::write.
namespace troupe::flat {

using flatbuffers::Offset;

inline proto::Vec3 to_struct(const Vec3& point) {
  return {point.x, point.y, point.z};
}
inline proto::Rgb to_struct(const Color& color) {
  return {color[0], color[1], color[2]};
}

class Writer {
 public:
  // Calls a table's generated Create function with one of our values for each of its fields, in
  // the order of their ids. So a field added to a schema does not compile until it is written.
  template <class T, class... Fields, class... Values>
  Offset<T> table(Offset<T> (*create)(flatbuffers::FlatBufferBuilder&, Fields...),
                  const Values&... values) {
    return InOrder<T, Fields...>{builder_, create, field(As<Fields>{}, values)...}.offset;
  }

  Offset<flatbuffers::Vector<uint8_t>> bytes(const Bytes& values) {
    return builder_.CreateVector(values);
  }

  // Keeps the memory for the next buffer.
  void clear() { builder_.Clear(); }

  template <class T>
  std::span<const uint8_t> finish(Offset<T> root, const char* identifier = nullptr) {
    builder_.Finish(root, identifier);
    return {builder_.GetBufferPointer(), builder_.GetSize()};
  }

 private:
  template <class T>
  struct As {};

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
  static uint16_t scalar(Ref<Def> ref) {
    return ref.index;
  }
  template <class Tag>
  static uint64_t scalar(Id<Tag> id) {
    return id.value;
  }
  template <class T>
  static T scalar(T value) {
    return value;
  }

  template <class T, class Value>
  T field(As<T>, const Value& value) {
    if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(value);
    } else {
      return T{scalar(value)};
    }
  }

  template <class T, class Value>
  flatbuffers::Optional<T> field(As<flatbuffers::Optional<T>>, const std::optional<Value>& value) {
    return value;
  }

  template <class S, class Value>
  Held<S> field(As<const S*>, const Value& value) {
    if constexpr (std::is_same_v<S, Value>) {
      return {value};
    } else if constexpr (requires { value.has_value(); }) {
      return value ? Held<S>{to_struct(*value)} : Held<S>{};
    } else {
      return {to_struct(value)};
    }
  }

  template <class T, class Value>
  Offset<T> field(As<Offset<T>>, const Value& value) {
    if constexpr (std::is_same_v<Offset<T>, Value>) {
      return value;
    } else if constexpr (std::is_same_v<T, flatbuffers::String>) {
      return value.empty() ? Offset<T>() : builder_.CreateString(value.data(), value.size());
    } else if constexpr (requires { value.has_value(); }) {
      return value ? write(*this, *value) : Offset<T>();
    } else if constexpr (requires { typename T::return_type; }) {
      return value.size() == 0 ? Offset<T>() : list(As<T>{}, value);
    } else {
      return write(*this, value);
    }
  }

  template <class T, class Values>
  Offset<flatbuffers::Vector<T>> list(As<flatbuffers::Vector<T>>, const Values& values) {
    builder_.StartVector(values.size(), sizeof(T));
    for (size_t index = values.size(); index-- > 0;) builder_.PushElement(T{scalar(values[index])});
    return builder_.EndVector(values.size());
  }

  template <class T, class Values>
  Offset<flatbuffers::Vector<Offset<T>>> list(As<flatbuffers::Vector<Offset<T>>>,
                                              const Values& values) {
    for (const auto& value : values) {
      const Offset<T> row = write(*this, value);
      pending_.push_back(row.o);
    }
    builder_.StartVector(values.size(), sizeof(Offset<T>));
    for (size_t left = values.size(); left > 0; --left) {
      builder_.PushElement(Offset<T>(pending_.back()));
      pending_.pop_back();
    }
    return builder_.EndVector(values.size());
  }

  flatbuffers::FlatBufferBuilder builder_;
  std::vector<flatbuffers::uoffset_t> pending_;  // a stack: the rows of each unfinished list
};

inline auto write(Writer& out, const std::pair<const std::string, std::string>& entry) {
  return out.table(proto::CreateKeyedOption, entry.first, entry.second);
}

inline auto write(Writer& out, const std::pair<const std::string, Color>& entry) {
  return out.table(proto::CreateKeyedColor, entry.first, entry.second);
}

inline auto write(Writer& out, const Looks& looks) {
  return out.table(proto::CreateLooks, looks.body, looks.state, looks.choices, looks.colors,
                   looks.scale);
}

}  // namespace troupe::flat
