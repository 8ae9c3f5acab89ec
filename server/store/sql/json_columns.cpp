#include "server/store/sql/json_columns.h"

#include <nlohmann/json.hpp>

#include "server/store/sql/database.h"

namespace troupe::sql {
namespace {

using nlohmann::json;

std::string text_of(const json& value) {
  return value.empty() ? "" : value.dump(-1, ' ', false, json::error_handler_t::replace);
}

json json_of(const PropertyValue& value) {
  if (value.type == PropertyType::text) return value.text;
  return value.type == PropertyType::flag ? json(value.number != 0) : json(value.number);
}

std::optional<Milli> exact_number(const json& value) {
  if (!value.is_number_integer() || std::abs(value.get<double>()) > static_cast<double>(max_exact))
    return std::nullopt;
  return value.get<int64_t>();
}

std::optional<PropertyValue> property_of(const json& value) {
  if (value.is_boolean()) return PropertyValue{PropertyType::flag, value == true ? 1 : 0};
  if (const std::optional<int64_t> number = exact_number(value))
    return PropertyValue{PropertyType::whole, *number};
  if (!value.is_string() || value.get_ref<const std::string&>().size() > max_property_text_bytes)
    return std::nullopt;
  return PropertyValue{.type = PropertyType::text, .text = value};
}

template <class Value>
std::optional<std::map<std::string, Value>> decode_object(
    const std::string& text, std::optional<Value> (*read)(const json&)) {
  std::map<std::string, Value> values;
  if (text.empty()) return values;
  const json object = json::parse(text, nullptr, false);
  if (!object.is_object()) return std::nullopt;
  for (const auto& member : object.items()) {
    std::optional<Value> value = read(member.value());
    if (!value) return std::nullopt;
    values[member.key()] = std::move(*value);
  }
  return values;
}

}  // namespace

std::string encode(const std::vector<Modifier>& modifiers) {
  json list;
  for (const auto& [attribute, flat, percent] : modifiers)
    list.push_back(json::array({attribute, flat, percent}));
  return text_of(list);
}

std::string encode(const Properties& properties) {
  json object;
  for (const auto& [key, value] : properties) object[key] = json_of(value);
  return text_of(object);
}

std::string encode(const std::optional<PropertyValue>& value) {
  if (value && value->type == PropertyType::whole) return std::to_string(value->number);
  return value ? text_of(json_of(*value)) : "";
}

std::string encode(const std::map<std::string, Milli>& amounts) {
  return text_of(amounts);
}

std::optional<std::vector<Modifier>> decode_modifiers(const std::string& text) {
  std::vector<Modifier> modifiers;
  if (text.empty()) return modifiers;
  const json list = json::parse(text, nullptr, false);
  if (!list.is_array()) return std::nullopt;
  for (const json& entry : list) {
    if (!entry.is_array() || entry.size() != 3 || !entry[0].is_string() ||
        !entry[1].is_number_integer() || !entry[2].is_number_integer()) {
      return std::nullopt;
    }
    modifiers.push_back({entry[0].get<std::string>(), entry[1].get<int64_t>(),
                         clamp_to<int32_t>(entry[2].get<int64_t>())});
  }
  return modifiers;
}

std::optional<Properties> decode_properties(const std::string& text) {
  return decode_object(text, property_of);
}

std::optional<PropertyValue> decode_property(const std::string& text) {
  return text.empty() ? std::nullopt : property_of(json::parse(text, nullptr, false));
}

std::optional<std::map<std::string, Milli>> decode_amounts(const std::string& text) {
  return decode_object(text, exact_number);
}

std::string json_member(std::string_view name, std::string_view text) {
  return fmt::format(
      "\"{}\":{}", name,
      nlohmann::ordered_json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

std::string text_member(const std::string& object, const std::string& name) {
  const auto parsed = nlohmann::ordered_json::parse(object, nullptr, false);
  const auto found = parsed.find(name);
  return found != parsed.end() && found->is_string() ? found->get<std::string>() : "";
}

std::string with_members(const std::string& object, std::initializer_list<const char*> names,
                         const std::function<std::string(const std::string&)>& change) {
  auto parsed = nlohmann::ordered_json::parse(object, nullptr, false);
  if (!parsed.is_object()) return object;
  for (const char* name : names) {
    const auto found = parsed.find(name);
    if (found != parsed.end() && found->is_string()) *found = change(found->get<std::string>());
  }
  return parsed.dump();
}

}  // namespace troupe::sql
