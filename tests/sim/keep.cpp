#include "tests/sim/keep.h"

#include <algorithm>

#include "tests/support/village/village.h"

namespace troupe::sim {
namespace {

constexpr const char* keep_in_village = R"(
[zone.village.fixture]
coffer = { kind = "chest", position = [1, 0], container = { max_items = 8 } }
bank = { kind = "chest", owner = "character", position = [0, 1] }
vault = { kind = "chest", owner = "account", position = [-1, 0] }

[template.demo]
tags = ["knight", "mage"]
currencies = { gold = 100, favor = 70 }
properties = { guild = "Reeds", kills = 1, suspect = true }

[verb]
tribute = { name = "Tribute", kind = "perform", at_once = true, duration = 1, cooldown = 12, earns = { gold = 25 } }
pray = { name = "Pray", kind = "perform", duration = 1, cooldown = 6, earns = { favor = 7 } }
quicken = { name = "Quicken", kind = "cast", at_once = true, reach = 12, effect = "haste" }
enrage = { name = "Enrage", kind = "cast", at_once = true, reach = 12, effect = "rage" }
)";

// A chest's key is unique among all zones, since the book knows it by that.
constexpr const char* zones_beyond = R"(
[zone.village.fixture.onward]
kind = "door"
to = "yonder"
position = [0, 0]

[zone.yonder]
name = "Yonder"
bounds = { from = [-30, -30], to = [30, 30] }
view_radius = 4
pvp = true
fixture.coffer_yonder = { kind = "chest", position = [1, 0], container = { max_items = 8 } }
fixture.bank_yonder = { kind = "chest", owner = "character", position = [0, 1] }
fixture.vault_yonder = { kind = "chest", owner = "account", position = [-1, 0] }
fixture.onward = { kind = "door", to = "village", position = [0, 0] }
fixture.down = { kind = "door", to = "pit", position = [0, 0] }

[zone.pit]
name = "The pit"
bounds = { from = [-30, -30], to = [30, 30] }
instanced = true
close_after = 0.5
exit = "yonder"
fixture.onward = { kind = "door", to = "village", position = [0, 0] }
)";

void give_keep_goods(Content& content) {
  const Properties marks{{"maker", {PropertyType::text, 0, "Wayland"}},
                         {"charges", {PropertyType::whole, 3}},
                         {"serial", {PropertyType::whole, 7}}};
  auto& items = content.templates.rows.at(content.templates.find("demo").index).items;
  for (const std::string_view key : {"keep_sword", "keep_helm", "keep_band"})
    items.push_back({.item = content.items.find(key), .properties = marks});
  items.push_back({.item = content.items.find("ruby"), .count = 4, .properties = marks});
  for (const std::string_view key : {"letter", "tonic", "elixir"})
    items.push_back({.item = content.items.find(key), .count = 4});
}

template <class Def>
void close_gap(Ref<Def>& ref, Ref<Def> gone) {
  if (ref && ref > gone) --ref.index;
}

void remove_verb(Content& content, Ref<VerbDef> verb) {
  for (ItemDef& item : content.items.rows) close_gap(item.use, verb);
  for (FixtureDef& fixture : content.fixtures) close_gap(fixture.verb, verb);
  content.verbs.rows.erase(content.verbs.rows.begin() + verb.index);
}

// The verbs that deal in it go too, so that none changes its price.
void remove_currency(Content& content, std::string_view key) {
  const Ref<CurrencyDef> gone = content.currencies.find(key);
  const auto strike_from = [&](std::vector<CurrencyAmount>& amounts) {
    const size_t struck =
        std::erase_if(amounts, [&](const CurrencyAmount& each) { return each.currency == gone; });
    for (CurrencyAmount& amount : amounts) close_gap(amount.currency, gone);
    return struck;
  };
  for (size_t index = content.verbs.size(); index-- > 0;) {
    VerbDef& verb = content.verbs.rows[index];
    if (strike_from(verb.pays) + strike_from(verb.earns) > 0)
      remove_verb(content, content.verbs.ref_of(verb));
  }
  for (TemplateDef& origin : content.templates.rows) strike_from(origin.currencies);
  content.currencies.rows.erase(content.currencies.rows.begin() + gone.index);
}

void remove_tags_and_properties(Content& content) {
  // A new key with no alias is another tag, and keeps the table's order.
  for (TagDef& tag : content.tags.rows) {
    if (tag.key == "knight" || tag.key == "mage") tag.key += "s";
  }
  for (const std::string key : {"charges", "guild", "weather", "suspect"}) {
    for (auto* table : {&content.properties, &content.server_properties})
      std::erase_if(table->rows, [&](const PropertyDef& def) { return def.key == key; });
    for (TemplateDef& origin : content.templates.rows) {
      origin.properties.erase(key);
      for (TemplateItem& entry : origin.items) entry.properties.erase(key);
    }
  }
}

void remove_chests(Content& content) {
  std::erase_if(content.fixtures,
                [](const FixtureDef& def) { return def.kind == FixtureKind::chest; });
}

// Far enough that some who have one open lose their reach.
void move_chests(Content& content) {
  for (FixtureDef& fixture : content.fixtures) {
    if (fixture.kind == FixtureKind::chest) fixture.position.z = -1300;
  }
}

}  // namespace

Content village_with_keep(bool has_zones_beyond) {
  Content content =
      *test::keep_pack(std::string(keep_in_village) + (has_zones_beyond ? zones_beyond : ""))
           .content;
  content.data.clear();  // it names definitions that some editions lack
  give_keep_goods(content);
  for (VerbDef& verb : content.verbs.rows) verb.cooldown_ticks /= 3;
  for (EffectDef& effect : content.effects.rows) {
    if (effect.key != "stun" && effect.key != "poison") continue;
    effect.duration_ticks /= 4;
    effect.period_ticks /= 4;
  }
  return content;
}

std::vector<std::pair<std::string_view, void (*)(Content&)>> keep_edits() {
  return {{"no gold", [](Content& content) { remove_currency(content, "gold"); }},
          {"no favor", [](Content& content) { remove_currency(content, "favor"); }},
          {"fewer tags and properties", remove_tags_and_properties},
          {"no chests", remove_chests},
          {"moved chests", move_chests}};
}

}  // namespace troupe::sim
