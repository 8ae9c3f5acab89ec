#include "shared/command/figure_of.h"

#include <algorithm>

#include "shared/presence/figure.h"
#include "shared/sheet/restyling.h"

namespace troupe {
namespace {

uint8_t condition_index(const Rules& rules, const std::string& condition) {
  const auto found = std::find(rules.conditions.begin(), rules.conditions.end(), condition);
  return found == rules.conditions.end() ? 0
                                         : static_cast<uint8_t>(found - rules.conditions.begin());
}

struct DrawnItem {
  WornPiece piece;
  const Item* item = nullptr;
};

// In the order of Figure::worn.
std::vector<DrawnItem> drawn_items(const Content& content, const Sheet& sheet) {
  const Ref<BodyDef> body = content.body_or_default(sheet.looks.body);
  std::vector<DrawnItem> drawn;
  for (const Item& item : sheet.items) {
    if (!item.location.worn()) continue;
    const BodySlot* slot = content.bodies[body].find_slot(content.slots.find(item.location.slot));
    if (slot == nullptr || !slot->drawn) continue;
    const ItemDef* def = drawn_as(content, item, body, slot->slot);
    if (def == nullptr) continue;
    const auto in_slot = [&](const DrawnItem& other) { return other.piece.slot == slot->slot; };
    // New content may have left the slot holding more than it now takes.
    if (std::count_if(drawn.begin(), drawn.end(), in_slot) >= slot->capacity) continue;
    const auto is_before = [&](const DrawnItem& other) { return other.piece.slot <= slot->slot; };
    drawn.insert(std::partition_point(drawn.begin(), drawn.end(), is_before),
                 {{.slot = slot->slot,
                   .item = content.items.ref_of(*def),
                   .dyed = item.dye.has_value(),
                   .dye = item.dye.value_or(undyed),
                   .condition = condition_index(content.rules, item.condition)},
                  &item});
  }
  return drawn;
}

void add_public(const Content& content, PropertyOwner on, const Properties& values, uint8_t piece,
                std::vector<PublicProperty>& to) {
  for (const auto& [key, value] : values) {
    const PropertyDef* def = content.properties.get(key);
    if (def != nullptr && def->audience == Audience::everyone && def->on == on &&
        def->type == value.type) {
      to.push_back({piece, content.properties.ref_of(*def), value});
    }
  }
}

// Rounded down, but 0 only when nothing is left.
uint8_t percent_left(int64_t now, int64_t maximum) {
  if (now <= 0 || maximum <= 0) return 0;
  return static_cast<uint8_t>(std::clamp<int64_t>(100 * now / maximum, 1, 100));
}

}  // namespace

Figure figure_of(const Content& content, const Sheet& sheet) {
  Figure figure = bare_figure(content, sheet.looks);
  for (const DrawnItem& drawn : drawn_items(content, sheet)) figure.worn.push_back(drawn.piece);
  return figure;
}

std::vector<uint8_t> vital_percents(const Content& content, const Sheet& sheet,
                                    const Stats& stats) {
  std::vector<uint8_t> percents;
  percents.reserve(content.public_vitals.size());
  for (const Ref<VitalDef> ref : content.public_vitals) {
    const int32_t maximum = stats.maximum(content.vitals[ref]);
    const auto now = sheet.vitals.find(content.vitals[ref].key);
    percents.push_back(percent_left(now != sheet.vitals.end() ? now->second : maximum, maximum));
  }
  return percents;
}

Status status_of(const Content& content, const Sheet& sheet, const Stats& stats,
                 const Sheet& outfit) {
  Status status{.vitals = vital_percents(content, sheet, stats)};
  for (const RunningEffect& running : stats.effects) {
    if (content.effects[running.effect].is_public) status.effects.push_back(running.effect);
  }
  for (const Ref<TagDef> tag : stats.tags) {
    if (content.tags[tag].is_public) status.tags.push_back(tag);
  }
  if (content.has_mounts &&
      content.bodies[content.body_or_default(sheet.looks.body)].seats.size() > 0)
    status.speed_percent = std::min(stats.speed_percent, max_amount);
  if (content.properties.size() == 0) return status;
  add_public(content, PropertyOwner::character, sheet.properties, 0, status.properties);
  uint8_t piece = 0;
  for (const DrawnItem& drawn : drawn_items(content, outfit))
    add_public(content, PropertyOwner::item, drawn.item->properties, piece++,
               status.piece_properties);
  return status;
}

}  // namespace troupe
