#include "shared/sheet/properties.h"

#include <array>

#include "shared/core/utf8.h"

namespace troupe {
namespace {

std::string_view with_article(PropertyOwner on) {
  constexpr auto names = std::to_array<std::string_view>({"a character", "an item", "a zone"});
  return names.at(static_cast<size_t>(on));
}

Result<> check_value(const PropertyDef& def, const PropertyValue& value) {
  if (value.type != def.type) {
    constexpr auto kinds =
        std::to_array<std::string_view>({"a whole number", "text", "true or false"});
    return refuse(Error::bad_request, "The property {} takes {}, not {}.", def.key,
                  kinds.at(static_cast<size_t>(def.type)),
                  kinds.at(static_cast<size_t>(value.type)));
  }
  if (value.number < -max_exact || value.number > max_exact) {
    return refuse(Error::bad_request,
                  "The property {0} runs from -{1} to {1}; this would make {2}.", def.key,
                  max_exact, value.number);
  }
  if (value.text.size() > max_property_text_bytes) {
    return refuse(Error::too_large, "The property {} holds {} bytes of text; {} were given.",
                  def.key, max_property_text_bytes, value.text.size());
  }
  if (is_valid_utf8(value.text) && value.text.find('\0') == std::string::npos) return {};
  return refuse(Error::bad_request, "The property {} takes UTF-8 text with no NUL.", def.key);
}

}  // namespace

Result<const PropertyDef*> find_property(const Content& content, PropertyOwner on,
                                         std::string_view key) {
  const PropertyDef* def = content.find_property(content.current_key(AliasKind::property, key));
  if (def == nullptr)
    return refuse(Error::not_found, "There is no property \"{}\".", printable(key));
  if (def->on == on) return def;
  return refuse(Error::bad_request, "The property {} is on {}, not on {}.", def->key,
                with_article(def->on), with_article(on));
}

PropertyValue read_property(const PropertyDef& def, const Properties& values) {
  const auto set = values.find(def.key);
  if (set != values.end() && set->second.type == def.type) return set->second;
  return def.initial.value_or(PropertyValue{def.type});
}

Result<> set_property(const PropertyDef& def, PropertyValue value, Properties& values) {
  TROUPE_TRY(check_value(def, value));
  const size_t most = def.on == PropertyOwner::item ? max_item_properties : max_properties;
  if (values.size() >= most && !values.contains(def.key)) {
    return refuse(Error::too_large, "The limit is {} properties on {}; {} would be one more.", most,
                  with_article(def.on), def.key);
  }
  values[def.key] = std::move(value);
  return {};
}

Properties visible_properties(const Content& content, PropertyOwner on, Audience audience,
                              const Properties& values) {
  if (audience == Audience::server) return values;
  Properties visible;
  for (const auto& [key, value] : values) {
    const PropertyDef* def = content.properties.get(key);
    if (def != nullptr && def->on == on && def->type == value.type && def->audience >= audience)
      visible.emplace_hint(visible.end(), key, value);
  }
  return visible;
}

Properties readable_properties(const Content& content, PropertyOwner on, Audience audience,
                               const Properties& values) {
  Properties readable = visible_properties(content, on, audience, values);
  for (const Table<PropertyDef>* table : {&content.properties, &content.server_properties}) {
    for (const PropertyDef& def : *table) {
      if (def.initial && def.on == on && def.audience >= audience)
        readable.try_emplace(def.key, *def.initial);
    }
  }
  return readable;
}

Item seen_by(const Content& content, Audience audience, Item item) {
  if (!item.properties.empty())
    item.properties = visible_properties(content, PropertyOwner::item, audience, item.properties);
  return item;
}

Sheet seen_by_owner(const Content& content, Sheet sheet) {
  sheet.properties =
      visible_properties(content, PropertyOwner::character, Audience::owner, sheet.properties);
  for (Effect& effect : sheet.effects) effect = {effect.key, effect.ticks_left, effect.stacks};
  for (Item& item : sheet.items) {
    if (!item.properties.empty()) item = seen_by(content, Audience::owner, std::move(item));
  }
  return sheet;
}

}  // namespace troupe
