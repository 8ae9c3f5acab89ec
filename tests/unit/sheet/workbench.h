#pragma once

#include <algorithm>

#include "shared/sheet/effects.h"
#include "shared/sheet/equipment.h"
#include "shared/sheet/inventory.h"
#include "shared/sheet/standing.h"
#include "tests/support/matchers.h"
#include "tests/support/village/village.h"

namespace troupe::test {

// The demo character, and a copy of the built-in pack that a test may edit.
struct Workbench {
  Content content = pack();
  Sheet sheet = demo_sheet();
  IdCounter ids{1000};

  // Carries out a plan that must succeed, and gives its subject.
  ItemId apply(Result<Plan> planned) {
    Plan plan = must(std::move(planned));
    sheet = std::move(plan.sheet);
    return plan.subject;
  }

  ItemId id(std::string_view key) const { return find(sheet, key); }
  const Item& item(ItemId which) const { return *find_item(sheet, which); }
  const Location& place(std::string_view key) const { return item(id(key)).location; }
  bool dormant(std::string_view key) const { return evaluate(content, sheet).is_dormant(id(key)); }
  Milli value(std::string_view attribute) const {
    return evaluate(content, sheet).effective(content.attributes.find(attribute));
  }

  Result<Plan> equip(std::string_view key) const { return plan_equip(content, sheet, id(key)); }
  Result<Plan> unequip(std::string_view slot) const { return plan_unequip(content, sheet, slot); }
  Result<Plan> put(ItemId what, ItemId target, std::optional<int32_t> count = {}) {
    return plan_put(content, sheet, what, target, count, ids);
  }
  Result<Plan> grant(const std::string& key, int32_t count = 1, std::vector<Modifier> own = {}) {
    return plan_grant(content, sheet, {.key = key, .count = count, .modifiers = std::move(own)},
                      ids);
  }
  Result<Plan> dress(const std::vector<std::string_view>& keys) const {
    std::vector<OutfitEntry> outfit(keys.size());
    for (size_t index = 0; index < keys.size(); ++index) outfit[index].item = id(keys[index]);
    return plan_dress(content, sheet, outfit);
  }
  void cast(std::string_view effect) { apply(plan_apply_effect(content, sheet, effect)); }
  void fill_pack() {
    apply(grant("gold_ring", 125 - load_of(content, sheet, id("backpack")).items));
  }

  ItemDef& def(std::string_view key) {
    return content.items.rows.at(content.items.find(key).index);
  }
  void require_str(std::string_view key, Milli points) {
    def(key).requirements = {{content.attributes.find("str"), points * milli_one}};
  }
  // A longer key keeps the table's order and every Ref, and no item has it.
  void remove_def(std::string_view key) { def(key).key += "!"; }
};

}  // namespace troupe::test
