#include <array>

#include "server/authoring/plain_keys.h"

namespace troupe::authoring {
namespace {

void read_tag(const Content& content, const Value& source, TagDef& tag) {
  Fields fields(source);
  read_keys(content, fields, tag);
  for (const Value& word : fields.get("prevents").words()) {
    if (const std::optional<size_t> bit = word.one_of(prevents::names))
      tag.prevents |= static_cast<uint8_t>(1 << *bit);
  }
}

PropertyValue read_property_value(const Value& source, PropertyType type) {
  if (type == PropertyType::whole) return {type, source.number(as::whole(-max_exact, max_exact))};
  if (type == PropertyType::flag) return {type, source.flag() ? 1 : 0};
  PropertyValue value{.type = type, .text = source.label()};
  if (value.text.size() > max_property_text_bytes) {
    source.error("The text has {} bytes; the limit is {}.", value.text.size(),
                 max_property_text_bytes);
  }
  return value;
}

void read_property(const Content& content, const Value& source, PropertyDef& def) {
  Fields fields(source);
  read_keys(content, fields, def);
  def.on = static_cast<PropertyOwner>(fields.need("on").one_of(property_owner_names).value_or(0));
  const std::optional<size_t> type = fields.need("type").one_of(property_type_names);
  def.type = static_cast<PropertyType>(type.value_or(0));
  const Value audience = fields.get("audience");
  if (const std::optional<size_t> chosen = audience.one_of(audience_names))
    def.audience = static_cast<Audience>(*chosen);
  if (def.on == PropertyOwner::zone && def.audience == Audience::owner) {
    if (audience) audience.warn("Nobody owns a zone, so no client gets this property.");
    def.audience = Audience::server;
  }
  if (const Value initial = fields.get("default"); initial && type)
    def.initial = read_property_value(initial, def.type);
}

void read_property_tables(Draft& draft) {
  Content& content = draft.content;
  std::array<size_t, property_owner_names.size()> public_on{};
  for (PropertyDef& def : std::exchange(content.properties.rows, {})) {
    const Value source = draft.root["property"][def.key];
    read_property(content, source, def);
    const auto on = static_cast<size_t>(def.on);
    if (def.audience == Audience::everyone && ++public_on.at(on) == max_public_properties + 1) {
      source["audience"].error("At most {} properties on {}s can be public.", max_public_properties,
                               property_owner_names.at(on));
    }
    (def.audience == Audience::server ? content.server_properties : content.properties)
        .rows.push_back(std::move(def));
  }
}

}  // namespace

Properties read_properties(const Content& content, const Value& table, PropertyOwner on) {
  Properties values;
  const size_t most = on == PropertyOwner::item ? max_item_properties : max_properties;
  for (const Value& entry : table.since_2().entries(most)) {
    const PropertyDef* def = content.find_property(entry.key());
    if (def == nullptr) {
      entry.find(content.properties, entry.key(), "property");
    } else if (def->on != on) {
      entry.error("The property is on \"{}\", not \"{}\".",
                  property_owner_names.at(static_cast<size_t>(def->on)),
                  property_owner_names.at(static_cast<size_t>(on)));
    } else {
      values[def->key] = read_property_value(entry, def->type);
    }
  }
  return values;
}

void read_facts(Draft& draft) {
  Content& content = draft.content;
  for (TagDef& tag : content.tags.rows) read_tag(content, draft.root["tag"][tag.key], tag);
  for (CurrencyDef& currency : content.currencies.rows)
    read_table(content, draft.root["currency"][currency.key], currency);
  read_property_tables(draft);
}

}  // namespace troupe::authoring
