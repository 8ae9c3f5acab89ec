#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <map>

#include "shared/core/random.h"
#include "tests/unit/sheet/workbench.h"

namespace troupe::test {
namespace {

int pick(int low, int high) {
  return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
}

Item& first(Sheet& sheet, std::string_view key) {
  return *std::find_if(sheet.items.begin(), sheet.items.end(),
                       [&](const Item& item) { return item.key == key; });
}

TEST(Properties, AHundredThousandModifierChangesLeaveNoTrace) {
  Workbench bench;
  std::erase_if(bench.sheet.items, [](const Item& item) { return item.key != "gold_ring"; });
  std::vector<Modifier>& modifiers = bench.sheet.items[0].modifiers;
  modifiers.clear();
  Random random(1);
  for (int change = 0; change < 100'000; ++change) {
    if (modifiers.size() > random.below(max_instance_modifiers)) {
      modifiers.erase(modifiers.begin() + random.below(modifiers.size()));
    } else {
      modifiers.push_back({"str", random.between(-30'000, 30'000), random.between(-60, 60)});
    }
    if (change % 10 != 0) continue;
    Milli flat = 45'000;
    int64_t percent = 100;
    for (const Modifier& modifier : modifiers) {
      flat += modifier.flat;
      percent += modifier.percent;
    }
    const Milli points = std::max<Milli>(flat, 0) * std::max<int64_t>(percent, 0) / 100'000;
    ASSERT_EQ(bench.value("str"), std::min<Milli>(points, 150) * 1000);
  }
  modifiers.clear();
  EXPECT_EQ(bench.value("str"), 45'000);
}

TEST(Properties, DormancyDoesNotDependOnOrder) {
  Workbench bench;
  EXPECT_TRUE(rc::check([&] {
    const std::vector<std::string> keys = {"shirt", "boots", "cloak", "gold_ring", "leather_cap"};
    bench.sheet = demo_sheet();
    for (const std::string& key : keys) {
      bench.require_str(key, pick(30, 60));
      first(bench.sheet, key).modifiers = {{"str", Milli{pick(-4, 12)} * 1000, pick(-5, 15)}};
    }
    Sheet shuffled = bench.sheet;
    for (int swaps = 0; swaps < 10; ++swaps) {
      Item& one = first(shuffled, keys[pick(0, 4)]);
      Item& other = first(shuffled, keys[pick(0, 4)]);
      std::swap(one.id, other.id);
      std::swap(one, other);
    }
    const Standing standing = evaluate(bench.content, shuffled);
    RC_ASSERT(standing.effective(bench.content.attributes.find("str")) == bench.value("str"));
    for (const std::string& key : keys) {
      const bool dormant = standing.is_dormant(find(shuffled, key));
      RC_ASSERT(dormant == bench.dormant(key));
      RC_ASSERT(!dormant || bench.value("str") < bench.def(key).requirements[0].amount);
    }
  }));
}

using Units = std::map<std::string, int64_t>;

Units units_of(const std::vector<Item>& items, Units units = {}) {
  for (const Item& item : items) units[item.key] += item.count;
  return units;
}

// Works everything out again the slow way, by walking outwards from each item.
void assert_sound(const Content& content, const Sheet& sheet) {
  std::map<ItemId, Load> loads;
  ItemId previous;
  for (const Item& item : sheet.items) {
    RC_ASSERT(previous.value < item.id.value);
    previous = item.id;
    const ItemDef& def = *content.items.get(item.key);
    RC_ASSERT(item.count >= 1 && item.count <= def.max_stack);
    RC_ASSERT(!item.location.worn() || !item.location.container);
    int depth = def.container ? 1 : 0;
    for (const Item* at = &item; !at->location.worn();) {
      Load& load = loads[at->location.container];
      ++load.items;
      load.weight += def.weight * item.count;
      if (!at->location.container) break;
      at = find_item(sheet, at->location.container);
      RC_ASSERT(at != nullptr);
      ++depth;
      RC_ASSERT(depth <= content.rules.max_container_depth);
    }
  }
  for (const auto& entry : loads) {
    const ContainerLimits limits =
        entry.first ? content.items.get(find_item(sheet, entry.first)->key)->container.value()
                    : content.rules.root_container;
    RC_ASSERT(entry.second.items <= limits.max_items && entry.second.weight <= limits.max_weight);
  }
}

TEST(Properties, RandomMovesConserveUnitsAndKeepLimits) {
  Workbench bench;
  bench.def("log").max_stack = 12;
  bench.def("bag").container = {5, 60'000};
  bench.def("backpack").container = {24, 140'000};
  bench.content.rules.max_container_depth = 3;
  bench.apply(bench.grant("bag", 2));
  bench.apply(bench.grant("backpack"));
  bench.apply(bench.grant("log", 9));
  const Sheet start = bench.sheet;
  EXPECT_TRUE(rc::check([&] {
    bench.sheet = start;
    const Content& content = bench.content;
    const Sheet& sheet = bench.sheet;
    Bundle dropped;
    const auto any = [&] { return sheet.items[pick(0, int(sheet.items.size()) - 1)].id; };
    const auto count = [&] { return pick(0, 2) == 0 ? std::optional(pick(-1, 9)) : std::nullopt; };
    for (int step = 0; step < 60 && !sheet.items.empty(); ++step) {
      const int kind = pick(0, 9);
      const Result<Plan> plan = [&] {
        if (kind == 0 && !dropped.empty()) return plan_receive(content, sheet, dropped);
        if (kind == 0) return plan_release(content, sheet, any(), count(), bench.ids);
        if (kind == 1) return plan_unequip(content, sheet, {}, any());
        if (kind == 2) return plan_equip(content, sheet, any());
        if (kind == 3) return plan_dress(content, sheet, std::vector<OutfitEntry>{{any()}});
        return bench.put(any(), kind == 4 ? ItemId{} : any(), count());
      }();
      if (!plan) continue;
      bench.sheet = plan->sheet;
      if (kind == 0) dropped = plan->released;
      assert_sound(content, sheet);
      RC_ASSERT(units_of(sheet.items, units_of(dropped)) == units_of(start.items));
    }
  }));
}

}  // namespace
}  // namespace troupe::test
