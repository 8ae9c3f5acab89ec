// Seeded properties of all that the keep adds to evaluation: effects, groups, tags, sets and gems.
#include <gtest/gtest.h>

#include "shared/core/random.h"
#include "shared/sheet/creation.h"
#include "tests/unit/sheet/workbench.h"

namespace troupe::test {
namespace {

// Items that depend on each other through every mechanism, and effects that bar each other.
constexpr const char* tangle = R"(
[tag]
hot = {}
cold = {}
[effect]
learning = { tags = ["mage"] }
vigor = { modifiers = [{ attribute = "str", flat = 4 }], max_stacks = 2, duration = 9 }
fire = { tags = ["hot"], barred_by = ["cold"], modifiers = [{ attribute = "stealth", flat = 7 }] }
frost = { tags = ["cold"], barred_by = ["hot"], modifiers = [{ attribute = "stealth", flat = 2 }] }
glow = { group = "ward", rank = 1, modifiers = [{ attribute = "armor", flat = 3 }] }
[item]
tome = { slot = "neck", requires = { str = 46 }, effects = ["learning", "fire"] }
girdle = { slot = "waist", requires = { dex = 25 }, effects = ["vigor", "glow"] }
signet = { slot = "ring", needs = ["champion"], effects = ["vigor", "frost"] }
wand = { slot = "off_hand", needs = ["mage"], requires = { crit = 9 }, modifiers = [{ attribute = "int", flat = 6 }] }
)";

struct Summary {
  std::vector<Milli> values;
  std::vector<Ref<TagDef>> tags;
  std::set<std::string> dormant;

  bool operator==(const Summary&) const = default;
};

Summary summary_of(const Content& content, const Sheet& sheet) {
  const Stats stats = evaluate(content, sheet);
  EXPECT_EQ(stats, evaluate(content, sheet, Inventory(content, sheet.items)));
  Summary summary{.tags = stats.tags};
  for (const AttributeValue& value : stats.attributes) summary.values.push_back(value.effective);
  for (const Dormancy& dormancy : stats.dormant)
    summary.dormant.insert(find_item(sheet, dormancy.item)->key);
  return summary;
}

// The same things worn and applied, but nothing carried, and every item of another age.
Sheet rebuilt(const Content& content, const Sheet& sheet, Random& random) {
  Sheet fresh = sheet;
  std::erase_if(fresh.items, [&](const Item& item) {
    const Item* container = find_item(sheet, item.location.container);
    return !item.location.worn() && (container == nullptr || !container->location.worn() ||
                                     !content.items.get(container->key)->counts_as_worn);
  });
  std::map<ItemId, ItemId> renumbered;
  for (const Item& item : fresh.items) renumbered[item.id] = {random.next() >> 1};
  for (Item& item : fresh.items) {
    item.id = renumbered[item.id];
    item.location.container = renumbered[item.location.container];
  }
  std::sort(fresh.items.begin(), fresh.items.end(),
            [](const Item& a, const Item& b) { return a.id < b.id; });
  return fresh;
}

void change_something(Workbench& bench, Random& random) {
  const auto one_of = [&](const auto& list) { return list[random.below(list.size())]; };
  const ItemId any = one_of(bench.sheet.items).id;
  const char* effect =
      one_of(std::array{"rage", "vigor", "curse", "lesser_ward", "greater_ward", "well_fed"});
  Result<Trial> tried = refuse(Error::bad_request, "no trial");
  switch (random.below(12)) {
    case 0:
      tried = bench.attempt(unequip_item, "", any);
      break;
    case 1:
      tried = bench.put(bench.id("ruby"), bench.id("keep_sword"), 1);
      break;
    case 2:
      tried = bench.attempt(revise_item, one_of(std::array{any, bench.id("keep_sword")}),
                            ItemRevision{.durability = random.between(0, 3)});
      break;
    case 3:
      tried = bench.put(any, {});
      break;
    case 4:
      must(apply_effect(bench.content, bench.sheet, effect));
      break;
    case 5:
      remove_effect(bench.sheet, effect);
      break;
    case 6:
      must(set_base(bench.content, bench.sheet, "str", random.between(36, 46) * milli_one));
      break;
    default:
      tried = bench.equip(any);
  }
  if (tried) bench.apply(std::move(tried));
}

TEST(Conferred, AttributesDependOnlyOnWhatIsWornAndApplied) {
  Workbench bench{.content = *keep_pack(tangle).content};
  std::set<std::string> seen_dormant;
  size_t most_worn = 0;
  for (uint64_t seed = 1; seed <= 8; ++seed) {
    Random random(seed);
    bench.sheet = must(create_sheet(bench.content, "Ken", {.template_key = "knight"}, bench.ids));
    for (const char* key : {"tome", "girdle", "signet", "wand"}) bench.apply(bench.grant(key));
    for (int step = 0; step < 250; ++step) {
      change_something(bench, random);
      const Summary summary = summary_of(bench.content, bench.sheet);
      const Sheet other = rebuilt(bench.content, bench.sheet, random);
      ASSERT_TRUE(summary == summary_of(bench.content, other))
          << "seed " << seed << ", step " << step;
      seen_dormant.insert(summary.dormant.begin(), summary.dormant.end());
      most_worn = std::max(most_worn, other.items.size());
    }
  }
  EXPECT_THAT(seen_dormant, testing::IsSupersetOf({"tome", "girdle", "signet", "keep_sword"}));
  EXPECT_GE(most_worn, 10U);
}

TEST(Conferred, ItemsWakeEachOtherInAChainButNeverThemselves) {
  const Pack keep = keep_pack(std::string(tangle) + R"(
loop = { slot = "waist", needs = ["mage"], effects = ["learning"] })");
  const auto summary_with = [&](const std::vector<std::string>& keys) {
    Sheet sheet{.looks = {"human"}, .base = {{"str", 40'000}, {"dex", 20'000}, {"int", 20'000}}};
    for (const std::string& key : keys) {
      const std::string& slot =
          keep.content->slots[keep.content->items.get(key)->slots.front()].key;
      sheet.items.push_back({.id = {sheet.items.size() + 1}, .key = key, .location = {slot}});
    }
    return summary_of(*keep.content, sheet);
  };
  const auto value = [&](const Summary& summary, std::string_view key) {
    return summary.values[keep.content->attributes.find(key).index] / milli_one;
  };
  // Two pieces give Dex for the girdle, and three the tag for the signet. Their two stacks give Str
  // for the tome, which teaches the wand's tag. Fire and frost bar each other, so neither counts.
  const Summary all =
      summary_with({"wand", "tome", "signet", "girdle", "keep_band", "keep_helm", "keep_sword"});
  EXPECT_THAT(all.dormant, testing::IsEmpty());
  EXPECT_EQ(
      std::tuple(value(all, "str"), value(all, "int"), value(all, "stealth"), value(all, "armor")),
      std::tuple(48, 26, 0, 4));
  EXPECT_THAT(summary_with({"wand", "tome", "signet", "girdle", "keep_helm", "keep_sword"}).dormant,
              testing::ElementsAre("signet", "tome", "wand"));
  EXPECT_THAT(summary_with({"loop"}).dormant, testing::ElementsAre("loop"));
}

TEST(Conferred, APlayerCannotChooseWhatIsNotForCreation) {
  const Pack keep = keep_pack();
  IdCounter ids;
  Creation creation{"mage", {{"str", 20'000}, {"dex", 20'000}, {"int", 40'000}}};
  EXPECT_EQ(must(create_sheet(*keep.content, "Mia", creation, ids)).base.at("level"), 3000);
  creation.stats["level"] = 10'000;
  EXPECT_THAT(create_sheet(*keep.content, "Mia", creation, ids),
              IsRefused(Error::bad_request, "Level cannot be chosen"));
}

}  // namespace
}  // namespace troupe::test
