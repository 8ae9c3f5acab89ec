// The ops that set a property, and the one that tests a value.

#include "server/world/op_context.h"
#include "shared/core/overloaded.h"
#include "shared/core/utf8.h"
#include "shared/sheet/money.h"
#include "shared/sheet/properties.h"

namespace troupe::op {
namespace {

// A property, and whose it is.
struct Located {
  const PropertyDef* def = nullptr;
  const Properties* values = nullptr;
  std::string owner;  // a zone's address, or words for the rest
  Character* character = nullptr;
  Holding held;
};

Result<Located> locate(const Context& context, const PropertyOf& of) {
  const PropertyOwner on = of.item    ? PropertyOwner::item
                           : !of.zone ? PropertyOwner::character
                                      : PropertyOwner::zone;
  const Result<const PropertyDef*> def = find_property(context.content(), on, of.key);
  TROUPE_TRY(def);
  if (on == PropertyOwner::character) {
    Character& character = context.character();
    return Located{*def, &character.record.sheet.properties, character.name(), &character};
  }
  if (on == PropertyOwner::zone) {
    return context.find_running(of.zone).map([&](const Zone* zone) {
      return Located{*def, &context.world().zone_properties[zone->address], zone->address};
    });
  }
  return context.find_held(of.item).map([&](const Holding& held) {
    return Located{*def, &held.get().properties, fmt::format("the item {}", held.item.value),
                   nullptr, held};
  });
}

Result<> store(const Context& context, const Located& at, const PropertyValue& value) {
  Transaction& transaction = context.transaction;
  if (at.held.item)
    return context.edit(at.held, revise_item, ItemRevision{.properties = {{at.def->key, value}}});
  if (at.character != nullptr) return transaction.set_property(*at.character, *at.def, value);
  Properties values = *at.values;
  TROUPE_TRY(set_property(*at.def, value, values));
  transaction.set_zone_properties(at.owner, std::move(values));
  return {};
}

struct Reading {
  std::string subject;  // such as "Ann's gold"
  Expect::Value value;
};

int64_t units_held(const Inventory& items, std::string_view key) {
  int64_t units = 0;
  for (const Item* item = nullptr; (item = items.next_cheapest(key, item)) != nullptr;)
    units += item->count;
  return units;
}

Result<Reading> read_property_of(const Context& context, const PropertyOf& of) {
  return locate(context, of).map([](const Located& at) {
    const auto [type, number, text] = read_property(*at.def, *at.values);
    Reading reading{fmt::format("{} of {}", at.def->key, at.owner), number * milli_one};
    if (type == PropertyType::text) reading.value = text;
    if (type == PropertyType::flag) reading.value = number != 0;
    return reading;
  });
}

Result<Reading> read_subject(const Context& context, const Expect& expect) {
  using Subject = Expect::Subject;
  if (expect.subject == Subject::property) return read_property_of(context, expect.of);
  const Content& content = context.content();
  const Character& character = context.character();
  const std::string& key = expect.of.key;
  const auto reading = [&](std::string_view what, Expect::Value value) {
    return Reading{fmt::format("{} of {}", what, character.name()), std::move(value)};
  };
  const auto unknown = [&](std::string_view noun) {
    return refuse(Error::not_found, "There is no {} \"{}\".", noun, printable(key));
  };
  switch (expect.subject) {
    case Subject::attribute: {
      const Ref<AttributeDef> ref =
          content.attributes.find(content.current_key(AliasKind::attribute, key));
      if (!ref) return unknown("attribute");
      return reading(key, context.transaction.stats_of(character)->effective(ref));
    }
    case Subject::currency:
      return find_currency(content, key).map([&](const CurrencyDef* currency) {
        return reading(key, balance_of(character.record.sheet, currency->key) * milli_one);
      });
    case Subject::item: {
      const std::string_view current = content.current_key(AliasKind::item, key);
      const int64_t units = units_held(character.inventory, current);
      if (units == 0 && !content.items.find(current)) return unknown("item");
      return reading(fmt::format("the count of {}", printable(key)), units * milli_one);
    }
    case Subject::tag: {
      const Ref<TagDef> tag = content.tags.find(content.current_key(AliasKind::tag, key));
      if (!tag) return unknown("tag");
      return reading(
          "the tag " + key,
          static_cast<bool>(context.transaction.stats_of(character)->first_held({&tag, 1})));
    }
    default:
      return context.find_zone(key).map([&](const ZoneDef* zone) {
        const ZoneDef& now = content.zones[context.transaction.zone_of(character).definition];
        return Reading{fmt::format("{}'s being in {}", character.name(), zone->key), &now == zone};
      });
  }
}

std::string spelt(const Expect::Value& value) {
  return std::visit(Overloaded{[](Milli number) { return format_milli(number); },
                               [](bool flag) { return std::string(flag ? "true" : "false"); },
                               [](const std::string& text) { return '"' + printable(text) + '"'; }},
                    value);
}

}  // namespace

Staged stage(const Context& context, const SetProperty& set) {
  const Result<Located> at = locate(context, set.property);
  TROUPE_TRY(at);
  PropertyValue value = set.value;
  if (set.adds) value.number += read_property(*at->def, *at->values).number;
  TROUPE_TRY(store(context, *at, value));
  return OpResult{at->held.item, {{"value", value}}};
}

Staged stage(const Context& context, const Expect& expect) {
  const Result<Reading> found = read_subject(context, expect);
  TROUPE_TRY(found);
  const auto check = [&](std::string_view relation, const Expect::Value& wanted,
                         auto holds) -> Result<> {
    if (wanted.index() != found->value.index()) {
      return refuse(Error::bad_request, "{} cannot be compared with {}, which is {}.",
                    spelt(wanted), found->subject, spelt(found->value));
    }
    if (holds(found->value, wanted)) return {};
    return refuse(Error::expectation_failed, "Expected {} to be {}{}; it is {}.", found->subject,
                  relation, spelt(wanted), spelt(found->value));
  };
  if (expect.equals) TROUPE_TRY(check("", *expect.equals, std::equal_to()));
  if (expect.at_least) TROUPE_TRY(check("at least ", *expect.at_least, std::greater_equal()));
  if (expect.at_most) TROUPE_TRY(check("at most ", *expect.at_most, std::less_equal()));
  return {};
}

}  // namespace troupe::op
