#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shared/sheet/item.h"

// What only the owner sees. It names content by key, so it outlives any edit of the content.
namespace troupe {

// Who applied a periodic effect. Its formulas read these values, so it works alike once the source
// has left or the server has restarted.
struct EffectSource {
  std::string name;
  std::map<std::string, Milli> attributes;

  bool operator==(const EffectSource&) const = default;
};

struct Effect {
  std::string key;
  int64_t ticks_left = 0;
  int32_t stacks = 1;
  // These two stay on the server.
  int32_t ticks_into_period = 0;
  std::optional<EffectSource> source;

  TROUPE_FIELDS(self.key, field(self.ticks_left, as::tick),
                field(self.stacks, as::whole(1, max_effect_stacks)));
  static constexpr size_t local_members = 2;
  bool operator==(const Effect&) const = default;
};

struct Sheet {
  std::string name;
  Looks looks;
  std::map<std::string, Milli> base;      // stats and skills
  std::map<std::string, int32_t> vitals;  // current values
  std::vector<Effect> effects;            // sorted by key
  std::vector<Item> items;                // sorted by id
  std::vector<std::string> tags;          // sorted; Stats adds those of effects and sets
  Balances currencies;
  Properties properties;
  std::map<std::string, int64_t> cooldowns;  // ticks left, by VerbDef::cooldown_key()

  TROUPE_FIELDS(field(self.name, as::character_name), self.looks, self.base, self.vitals,
                self.effects, field(self.items, as::unbounded), self.tags, self.currencies,
                self.properties, self.cooldowns);
  bool operator==(const Sheet&) const = default;
};

// Null if it is not under the effect.
const Effect* find_effect(const Sheet& sheet, std::string_view key);

// Null if the sheet does not hold it.
const Item* find_item(const Sheet& sheet, ItemId id);
const Item* find_item(const Sheet&& temporary, ItemId id) = delete;

// The definition's name, or the key once the definition has left the content.
std::string_view item_name(const Content& content, const Item& item);

}  // namespace troupe
