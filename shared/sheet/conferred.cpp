// What a character has by way of effects, sets and tags. It is a function of the sheet and of which
// items are active, and never of the order in which anything came.
#include "shared/sheet/conferred.h"

#include <algorithm>
#include <map>
#include <set>

namespace troupe::sheet_detail {
namespace {

using Tags = std::vector<Ref<TagDef>>;

void add_modifiers(const std::vector<ModifierDef>& modifiers, const std::string& source,
                   Origin origin, int32_t times, Stats& stats) {
  for (const auto& [attribute, flat, percent] : modifiers) {
    stats.attributes[attribute.index].modifiers.push_back(
        {source, origin, {}, flat * times, percent * times});
  }
}

void add_tags(const Tags& tags, Tags& to) {
  to.insert(to.end(), tags.begin(), tags.end());
}

void confer_sets(const Content& content, std::span<const Worn> active, Stats& stats) {
  std::map<Ref<SetDef>, std::set<const ItemDef*>> pieces;
  for (const Worn& worn : active) {
    for (const Ref<SetDef> set : worn.def->sets) pieces[set].insert(worn.def);
  }
  for (const auto& [set, different] : pieces) {
    for (const SetBonus& bonus : content.sets[set].bonuses) {
      if (std::ssize(different) < bonus.pieces) continue;
      add_modifiers(bonus.modifiers, content.sets[set].key, Origin::set, 1, stats);
      add_tags(bonus.tags, stats.tags);
    }
  }
}

// A tag bars an item's effect if anything else offers it, even something that is itself barred or
// outranked. Otherwise two effects that bar each other would need an order.
bool is_barred(const Content& content, const RunningEffect& given, const Stats& stats,
               const std::vector<RunningEffect>& offered) {
  const Tags& bars = content.effects[given.effect].barred_by;
  const auto has_bar = [&](const Tags& tags) {
    return std::find_first_of(tags.begin(), tags.end(), bars.begin(), bars.end()) != tags.end();
  };
  return !bars.empty() &&
         (has_bar(stats.tags) ||
          std::any_of(offered.begin(), offered.end(), [&](const RunningEffect& other) {
            return other.effect != given.effect && has_bar(content.effects[other.effect].tags);
          }));
}

// One entry for each timed effect and each that an item gives.
std::vector<RunningEffect> offered_effects(const Content& content, const Sheet& sheet,
                                           std::span<const Worn> active) {
  std::vector<RunningEffect> offered;
  for (const Effect& timed : sheet.effects) {
    if (const Ref<EffectDef> effect = content.effects.find(timed.key))
      offered.push_back({effect, timed.stacks});
  }
  for (const Worn& worn : active) {
    for (const Ref<EffectDef> effect : worn.def->effects)
      offered.push_back({.effect = effect, .item = worn.item->id});
  }
  std::sort(offered.begin(), offered.end(), [](const RunningEffect& a, const RunningEffect& b) {
    return std::pair(a.effect, a.item) < std::pair(b.effect, b.item);
  });
  return offered;
}

// Of equal ranks, the first by key counts.
void rank_groups(const Content& content, std::vector<RunningEffect>& effects) {
  std::map<std::string_view, RunningEffect*> highest;
  for (RunningEffect& running : effects) {
    const EffectDef& def = content.effects[running.effect];
    if (def.group.empty()) continue;
    RunningEffect*& best = highest.try_emplace(def.group, &running).first->second;
    if (best == &running) continue;
    const bool outranks = def.rank > content.effects[best->effect].rank;
    (outranks ? std::exchange(best, &running) : &running)->counts = false;
  }
}

void confer_effects(const Content& content, const Sheet& sheet, std::span<const Worn> active,
                    Stats& stats) {
  const std::vector<RunningEffect> offered = offered_effects(content, sheet, active);
  for (const RunningEffect& next : offered) {
    if (next.item && is_barred(content, next, stats, offered)) continue;
    if (stats.effects.empty() || stats.effects.back().effect != next.effect)
      stats.effects.push_back({next.effect, 0});
    RunningEffect& running = stats.effects.back();
    running.stacks =
        std::min(running.stacks + next.stacks, content.effects[next.effect].max_stacks);
    if (!running.item) running.item = next.item;
  }
  rank_groups(content, stats.effects);
  for (const RunningEffect& running : stats.effects) {
    if (!running.counts) continue;
    const EffectDef& def = content.effects[running.effect];
    add_modifiers(def.modifiers, def.key, Origin::effect, running.stacks, stats);
    add_tags(def.tags, stats.tags);
  }
}

}  // namespace

void confer(const Content& content, const Sheet& sheet, std::span<const Worn> active,
            Stats& stats) {
  if (!active.empty()) {
    for (AttributeValue& value : stats.attributes) {
      std::erase_if(value.modifiers, [](const AppliedModifier& modifier) {
        return modifier.origin >= Origin::effect;
      });
    }
  }
  stats.effects.clear();
  stats.tags.clear();
  for (const std::string& key : sheet.tags) {
    if (const Ref<TagDef> tag = content.tags.find(key)) stats.tags.push_back(tag);
  }
  confer_sets(content, active, stats);
  confer_effects(content, sheet, active, stats);
  std::sort(stats.tags.begin(), stats.tags.end());
  stats.tags.erase(std::unique(stats.tags.begin(), stats.tags.end()), stats.tags.end());
}

}  // namespace troupe::sheet_detail
