#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "shared/content/bodies.h"
#include "shared/content/facts.h"
#include "shared/core/result.h"
#include "shared/core/utf8.h"

// Reads JSON without exceptions, which WebAssembly builds lack. For .cpp files only.
namespace troupe::json_field {

using Json = nlohmann::ordered_json;

constexpr int64_t max_whole = max_exact;

// One value of the input, which may be absent. Reading goes on past a fault, with a harmless
// value, and the first fault is the one reported.
class Field {
 public:
  Field(const Json* json, std::string path, std::string& fault)
      : json_(json), path_(std::move(path)), fault_(&fault) {}

  explicit operator bool() const { return json_ != nullptr && !json_->is_null(); }

  Field reporting_to(std::string& fault) const { return {json_, path_, fault}; }
  // It must be present.
  const Json& value() const { return *json_; }
  bool is_text() const { return *this && json_->is_string(); }
  bool is_flag() const { return *this && json_->is_boolean(); }
  bool is_integer() const { return *this && json_->is_number_integer(); }

  void fail(std::string_view problem) const {
    if (fault_->empty()) *fault_ = fmt::format("{} {}.", path_, problem);
  }

  Field operator[](const std::string& key) const {
    const auto found = *this ? json_->find(key) : Json::const_iterator();
    return {*this && found != json_->end() ? &*found : nullptr, path_ + "." + printable(key),
            *fault_};
  }

  const Field& required() const {
    if (!*this) fail("is missing");
    return *this;
  }

  template <class Known>
  void allow_fields(const Known& known) const {
    if (!*this) return;
    if (!json_->is_object()) return fail("must be an object");
    for (auto entry = json_->begin(); entry != json_->end(); ++entry) {
      if (!known(entry.key())) (*this)[entry.key()].fail("is not a known field");
    }
  }
  void allow_only(std::initializer_list<std::string_view> names) const {
    allow_fields([&](std::string_view name) {
      return std::find(names.begin(), names.end(), name) != names.end();
    });
  }

  std::vector<Field> list(size_t min, size_t max) const {
    std::vector<Field> elements;
    if (!*this) return elements;
    // Lua cannot tell an empty list from an empty object.
    if (min == 0 && json_->is_object() && json_->empty()) return elements;
    if (!json_->is_array() || json_->size() < min || json_->size() > max) {
      fail(min == max ? fmt::format("must be a list of {}", max)
                      : fmt::format("must be a list of at most {}", max));
      return elements;
    }
    for (const Json& element : *json_) {
      elements.emplace_back(&element, fmt::format("{}[{}]", path_, elements.size()), *fault_);
    }
    return elements;
  }

  // The keys of an object whose fields its writer chooses.
  std::vector<std::string> keys(size_t max) const {
    std::vector<std::string> names;
    allow_fields([&](const std::string& name) {
      names.push_back(name);
      return true;
    });
    if (names.size() <= max) return names;
    fail(fmt::format("must have at most {} fields", max));
    return {};
  }

  std::string text() const {
    if (*this && json_->is_string()) return json_->get<std::string>();
    if (*this) fail("must be a string");
    return {};
  }

  bool flag() const {
    if (*this && !json_->is_boolean()) fail("must be true or false");
    return *this && *json_ == true;
  }

  int64_t whole(int64_t min, int64_t max, int64_t absent = 0) const {
    if (!*this) return absent;
    if (json_->is_number_integer() && in_range(json_->get<double>(), min, max)) {
      return json_->get<int64_t>();
    }
    fail(fmt::format("must be a whole number from {} to {}", min, max));
    return absent;
  }
  Tick tick() const { return whole(0, max_whole, no_tick); }

  int32_t milli(Milli min, Milli max, Milli absent = 0) const {
    if (*this && json_->is_number()) {
      const double value = std::round(json_->get<double>() * milli_one);
      if (in_range(value, min, max)) return static_cast<int32_t>(value);
    }
    if (*this) fail("must be a number from " + format_milli(min) + " to " + format_milli(max));
    return static_cast<int32_t>(absent);
  }
  Angle angle() const { return angle_from_millidegrees(milli(-360'000, 360'000)); }

  // The position of this value among `values`, or 0.
  template <class Values, class NameOf>
  uint8_t among(const Values& values, const NameOf& name_of_value) const {
    if (!*this) return 0;
    const std::string name = text();
    for (size_t index = 0; index < values.size(); ++index) {
      if (name_of_value(values[index]) == name) return static_cast<uint8_t>(index);
    }
    std::string names;
    for (const auto& value : values)
      names += fmt::format("{}{}", names.empty() ? "" : ", ", name_of_value(value));
    fail(fmt::format("is \"{}\", not one of {}", printable(name), names));
    return 0;
  }
  template <class Names>
  uint8_t among(const Names& names) const {
    return among(names, [](std::string_view name) { return name; });
  }

  PropertyValue property_value() const {
    if (is_text()) return {.type = PropertyType::text, .text = text()};
    if (is_flag()) return {PropertyType::flag, flag() ? 1 : 0};
    if (*this && !json_->is_number()) fail("must be a whole number, a string, true or false");
    return {PropertyType::whole, required().whole(-max_whole, max_whole)};
  }

  template <class Def>
  Ref<Def> row_of(const Table<Def>& table) const {
    const Ref<Def> ref = table.find(required().text());
    if (!ref) fail(fmt::format("is \"{}\", which the content lacks", printable(text())));
    return ref;
  }

  Color channels(const Color& absent) const {
    Color color = absent;
    size_t index = 0;
    for (const Field& channel : list(3, 3)) {
      color.at(index++) = static_cast<uint8_t>(channel.required().whole(0, 255));
    }
    return color;
  }

 private:
  static bool in_range(double value, int64_t min, int64_t max) {
    return value >= static_cast<double>(min) && value <= static_cast<double>(max);
  }

  const Json* json_;
  std::string path_;
  std::string* fault_;
};

}  // namespace troupe::json_field
