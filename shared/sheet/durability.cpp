#include "shared/sheet/durability.h"

#include <algorithm>

namespace troupe {

int32_t durability_of(const ItemDef& def, const Item& item) {
  return std::min(item.durability.value_or(def.durability), def.durability);
}

bool is_broken(const ItemDef& def, const Item& item) {
  return def.durability > 0 && item.durability == 0;
}

void set_durability(const Rules& rules, const ItemDef& def, int32_t points, Item& item) {
  TROUPE_ASSERT(def.durability > 0);
  const int64_t lost = def.durability - std::clamp(points, 0, def.durability);
  const int64_t conditions = std::ssize(rules.conditions);
  const int64_t index = std::min(lost * conditions / def.durability, conditions - 1);
  // Full points and the default condition have one spelling each, so that like stacks are equal.
  item.durability = lost > 0 ? std::optional<int32_t>(def.durability - lost) : std::nullopt;
  item.condition = index > 0 ? rules.conditions[static_cast<size_t>(index)] : std::string();
}

void match_durability_to_condition(const Rules& rules, const ItemDef& def, Item& item) {
  if (def.durability == 0 || item.condition.empty()) return;
  const std::vector<std::string>& all = rules.conditions;
  const int64_t index = std::find(all.begin(), all.end(), item.condition) - all.begin();
  const int64_t lost = (index * def.durability + std::ssize(all) - 1) / std::ssize(all);
  set_durability(rules, def, def.durability - static_cast<int32_t>(lost), item);
}

void wear_down(Edit& edit, ItemId item, int32_t points) {
  Item worn = *edit.items.find(item);
  const ItemDef* def = edit.content.items.get(worn.key);
  if (def == nullptr || def->durability == 0 || points == 0) return;
  set_durability(edit.content.rules, *def, durability_of(*def, worn) - points, worn);
  edit.put(std::move(worn));
}

bool is_mere_wear(const Item& before, const Item& after) {
  if (after.durability.value_or(0) == 0 ||
      after.durability >= before.durability.value_or(INT32_MAX)) {
    return false;
  }
  Item unworn = after;
  unworn.durability = before.durability;
  return unworn == before;
}

}  // namespace troupe
