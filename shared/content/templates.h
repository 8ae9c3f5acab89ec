#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "shared/content/zones.h"

namespace troupe {

// A body and its looks by key, as stored. What is missing, or unknown to the content in force,
// takes the body's default.
struct Looks {
  std::string body;
  std::string state;
  std::map<std::string, std::string> choices;
  std::map<std::string, Color> colors;
  Milli scale = milli_one;

  TROUPE_FIELDS(self.body, self.state, self.choices, self.colors, field(self.scale, as::amount));
  bool operator==(const Looks&) const = default;
};

struct TemplateItem {
  Ref<ItemDef> item;
  int32_t count = 1;
  Ref<SlotDef> slot;           // set if it is worn
  uint16_t inside = no_index;  // an earlier entry; with neither, it goes where a grant would
  std::vector<ModifierDef> modifiers;
  std::optional<Dye> dye;
  std::string condition;  // empty for the default
  Properties properties;

  TROUPE_FIELDS(self.item, field(self.count, as::count), field(self.slot, as::optional),
                self.inside,
                field(self.modifiers, as::at_most(max_instance_modifiers), "modifiers"), self.dye,
                self.condition, field(self.properties, as::at_most(max_item_properties)));
};

struct TemplateDef {
  std::string key;
  Looks looks;
  bool seeded_looks = false;  // choices left open come from a seed, not the defaults
  bool playable = true;
  Ref<ZoneDef> zone;
  int32_t scatter_mm = 0;  // starts up to this far from the spawn point on each axis
  std::vector<AttributeAmount> base;
  std::vector<TemplateItem> items;
  std::vector<Ref<TagDef>> tags;
  std::vector<CurrencyAmount> currencies;
  Properties properties;

  TROUPE_FIELDS(field(self.key, as::key), self.looks,
                field(self.seeded_looks, as::is, "seeded_looks"),
                field(self.playable, as::is, "playable"), self.zone,
                field(self.scatter_mm, as::length(0, max_zone_side_tiles* tile_mm), "scatter"),
                self.base, self.items,
                field(self.tags, as::at_most(max_stored_tags) | as::since_2, "tags"),
                field(self.currencies, as::since_2, "currencies"),
                field(self.properties, as::at_most(max_properties)));
};

// A character that the server plays. It is never stored.
struct ResidentDef {
  std::string key;
  std::string name;
  Ref<TemplateDef> sheet_template;
  Ref<ZoneDef> zone;
  Vec3 position;
  Angle yaw = 0;
  // Command lines, run in a loop. The sheet returns to the template's at each start.
  std::vector<std::string> routine;

  TROUPE_FIELDS(field(self.key, as::key), field(self.name, as::label | as::needed, "name"),
                field(self.sheet_template, as::needed, "template"), self.zone,
                field(self.position, as::coordinate), field(self.yaw, as::angle, "yaw"),
                self.routine);
};

}  // namespace troupe
