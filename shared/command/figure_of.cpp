#include "shared/command/figure_of.h"

#include <algorithm>

#include "shared/presence/figure.h"

namespace troupe {
namespace {

uint8_t condition_index(const Rules& rules, const std::string& condition) {
  const auto found = std::find(rules.conditions.begin(), rules.conditions.end(), condition);
  return found == rules.conditions.end() ? 0
                                         : static_cast<uint8_t>(found - rules.conditions.begin());
}

}  // namespace

Figure figure_of(const Content& content, const Sheet& sheet) {
  Figure figure = bare_figure(content, sheet.looks);
  const BodyDef& body = content.bodies[figure.body];
  for (const Item& item : sheet.items) {
    if (!item.location.worn()) continue;
    const ItemDef* def = content.items.get(item.key);
    const BodySlot* slot = body.find_slot(content.slots.find(item.location.slot));
    if (def == nullptr || slot == nullptr || !slot->drawn) continue;
    if (def->find_look(figure.body) == nullptr) continue;
    // New content may have left the slot holding more than it now takes.
    const auto in_slot = [&](const WornPiece& piece) { return piece.slot == slot->slot; };
    if (std::count_if(figure.worn.begin(), figure.worn.end(), in_slot) >= slot->capacity) continue;
    wear(figure, {.slot = slot->slot,
                  .item = content.items.ref_of(*def),
                  .dyed = item.dye.has_value(),
                  .dye = item.dye.value_or(undyed),
                  .condition = condition_index(content.rules, item.condition)});
  }
  return figure;
}

}  // namespace troupe
