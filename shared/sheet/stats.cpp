#include "shared/sheet/stats.h"

#include <algorithm>

#include "shared/core/saturate.h"
#include "shared/sheet/conferred.h"
#include "shared/sheet/durability.h"
#include "shared/sheet/wearing.h"

namespace troupe {
namespace {

using namespace sheet_detail;

Milli floor_to_step(Milli value, const AttributeDef& def) {
  return divide_floor(value, def.step) * def.step;
}

Milli derived_base(const AttributeDef& def, const Stats& stats) {
  const Milli computed = def.formula ? compute(*def.formula, {stats.reader()}) : 0;
  int64_t millionths = (def.constant + computed) * milli_one;
  for (const AttributeAmount& term : def.terms) {
    millionths = saturating_add(millionths,
                                saturating_multiply(term.amount, stats.effective(term.attribute)));
  }
  return floor_to_step(std::clamp(divide_floor(millionths, milli_one), -max_amount, max_amount),
                       def);
}

Milli effective_value(const AttributeDef& def, const AttributeValue& value) {
  Milli amount = value.base;
  int64_t percent = 100;
  for (const AppliedModifier& modifier : value.modifiers) {
    amount = saturating_add(amount, modifier.flat);
    percent += modifier.percent;
  }
  if (amount <= 0 || percent <= 0) return 0;
  return floor_to_step(std::min(saturating_multiply(amount, percent) / 100, def.max_effective),
                       def);
}

void recompute(const Content& content, Stats& stats) {
  for (const Ref<AttributeDef> ref : content.evaluation_order) {
    const AttributeDef& def = content.attributes[ref];
    AttributeValue& value = stats.attributes[ref.index];
    if (def.kind == AttributeKind::derived) value.base = derived_base(def, stats);
    value.effective = effective_value(def, value);
  }
}

// A cap that content has lowered holds the base down, but leaves what is stored alone.
void read_bases(const Content& content, const Sheet& sheet, Stats& stats) {
  stats.attributes.resize(content.attributes.size());
  Milli highest_skill = 0;
  for (const AttributeDef& def : content.attributes) {
    if (def.kind == AttributeKind::derived) continue;
    const auto stored = sheet.base.find(def.key);
    const Milli base = std::clamp<Milli>(stored != sheet.base.end() ? stored->second : def.constant,
                                         0, def.max_base);
    stats.attributes[content.attributes.ref_of(def).index].base = base;
    if (def.kind == AttributeKind::skill && base > highest_skill) {
      highest_skill = base;
      stats.title = def.title;
    }
  }
}

// Calls `visit` with each modifier of an item whose attribute the content knows, and its origin.
template <class Visit>
void each_modifier(const Content& content, const Worn& worn, const Visit& visit) {
  for (const ModifierDef& modifier : worn.def->modifiers) visit(modifier, Origin::definition);
  for (const Modifier& own : worn.item->modifiers) {
    const Ref<AttributeDef> attribute = content.attributes.find(own.attribute);
    if (attribute) visit(ModifierDef{attribute, own.flat, own.percent}, Origin::instance);
  }
}

// One modifier can be both a penalty and a bonus, so its two numbers are judged apart.
void apply_penalties(const Content& content, const Worn& worn, Origin first, Stats& stats) {
  each_modifier(content, worn, [&](const ModifierDef& modifier, Origin origin) {
    if (origin < first || (modifier.flat >= 0 && modifier.percent >= 0)) return;
    stats.attributes[modifier.attribute.index].modifiers.push_back(
        {worn.item->key, origin, worn.item->id, std::min<Milli>(modifier.flat, 0),
         std::min(modifier.percent, 0)});
  });
}

// Replaces the item's penalties with its whole modifiers.
void activate(const Content& content, const Worn& worn, Stats& stats) {
  each_modifier(content, worn, [&](const ModifierDef& modifier, Origin) {
    if (modifier.flat >= 0 && modifier.percent >= 0) return;
    std::erase_if(stats.attributes[modifier.attribute.index].modifiers,
                  [&](const AppliedModifier& applied) { return applied.item == worn.item->id; });
  });
  each_modifier(content, worn, [&](const ModifierDef& modifier, Origin origin) {
    stats.attributes[modifier.attribute.index].modifiers.push_back(
        {worn.item->key, origin, worn.item->id, modifier.flat, modifier.percent});
  });
}

const AttributeAmount* first_unmet(const Stats& stats,
                                   const std::vector<AttributeAmount>& requirements) {
  for (const AttributeAmount& needed : requirements) {
    if (stats.effective(needed.attribute) < needed.amount) return &needed;
  }
  return nullptr;
}

Ref<TagDef> first_missing(const Stats& stats, std::span<const Ref<TagDef>> needs) {
  for (const Ref<TagDef> tag : needs) {
    if (!std::binary_search(stats.tags.begin(), stats.tags.end(), tag)) return tag;
  }
  return {};
}

// Gives what is directly inside a container.
using Contents = std::function<std::vector<const Item*>(ItemId container)>;

// The contents that count as worn with the item.
std::vector<Worn> gems_of(const Content& content, const Worn& worn, const Contents& contents) {
  std::vector<Worn> gems;
  if (!worn.def->counts_as_worn) return gems;
  for (const Item* item : contents(worn.item->id)) {
    const ItemDef* def = content.items.get(item->key);
    if (def != nullptr && is_accepted(worn.def->accepts, def) && !is_broken(*def, *item))
      gems.push_back({item, def});
  }
  return gems;
}

// Gives the worn items that may be worn. Where new content sets two against each other, the older
// keeps its place.
std::vector<Worn> admit_worn_items(const Content& content, const BodyDef& body,
                                   std::span<const Worn> outfit, const Contents& contents,
                                   Stats& stats) {
  std::vector<Worn> admitted;
  admitted.reserve(outfit.size());
  for (const Worn& worn : outfit) {
    if (worn.def != nullptr) {
      apply_penalties(content, worn, Origin::definition, stats);
      // `troupe check` keeps a gem's definition from lowering what is required, but it cannot see
      // an instance's own modifiers. So those penalties count from the start too.
      for (const Worn& gem : gems_of(content, worn, contents))
        apply_penalties(content, gem, Origin::instance, stats);
    }
    if (const Result<> wearable = check_wearable(content, body, worn, admitted)) {
      admitted.push_back(worn);
    } else {
      stats.dormant.push_back({worn.item->id, wearable.error()});
    }
  }
  return admitted;
}

Refusal why_inactive(const Content& content, const Worn& worn, const Stats& stats) {
  const ItemDef& def = *worn.def;
  if (is_broken(def, *worn.item))
    return refuse(Error::requirement_unmet, "{} is broken.", def.name).value();
  return check_requirements(content, stats, def.name, def.requirements, def.needs).error();
}

// Values and tags change only between rounds, so the order of items within one cannot matter.
void activate_until_stable(const Content& content, const Sheet& sheet, std::vector<Worn> waiting,
                           const Contents& contents, Stats& stats) {
  std::vector<Worn> conferring;
  for (bool changed = true; changed;) {
    recompute(content, stats);
    const size_t conferred = conferring.size();
    changed = std::erase_if(waiting, [&](const Worn& worn) {
                const ItemDef& def = *worn.def;
                if (first_unmet(stats, def.requirements) != nullptr ||
                    first_missing(stats, def.needs) || is_broken(def, *worn.item)) {
                  return false;
                }
                activate(content, worn, stats);
                for (const Worn& gem : gems_of(content, worn, contents))
                  activate(content, gem, stats);
                if (!def.effects.empty() || !def.sets.empty()) conferring.push_back(worn);
                return true;
              }) > 0;
    if (conferring.size() > conferred) confer(content, sheet, conferring, stats);
  }
  for (const Worn& worn : waiting)
    stats.dormant.push_back({worn.item->id, why_inactive(content, worn, stats)});
}

Stats evaluate_outfit(const Content& content, const Sheet& sheet, std::span<const Worn> outfit,
                      const Contents& contents, Milli weight) {
  const Rules& rules = content.rules;
  Stats stats;
  read_bases(content, sheet, stats);
  confer(content, sheet, {}, stats);
  activate_until_stable(content, sheet,
                        admit_worn_items(content, body_of(content, sheet), outfit, contents, stats),
                        contents, stats);
  std::sort(stats.dormant.begin(), stats.dormant.end(),
            [](const Dormancy& first, const Dormancy& second) { return first.item < second.item; });
  stats.weight = weight;
  if (rules.life_vital) stats.life_vital = content.vitals[rules.life_vital].key;
  stats.overloaded = rules.carry_attribute && stats.weight > stats.effective(rules.carry_attribute);
  for (const Ref<TagDef> tag : stats.tags) stats.prevented |= content.tags[tag].prevents;
  if (rules.speed_attribute) stats.speed_percent = stats.effective(rules.speed_attribute);
  if ((stats.prevented & prevents::move) != 0) stats.speed_percent = 0;
  return stats;
}

}  // namespace

Ref<TagDef> Stats::first_held(std::span<const Ref<TagDef>> some) const {
  const auto held = std::find_first_of(some.begin(), some.end(), tags.begin(), tags.end());
  return held != some.end() ? *held : Ref<TagDef>{};
}

bool Stats::is_dormant(ItemId item) const {
  return std::any_of(dormant.begin(), dormant.end(),
                     [&](const Dormancy& dormancy) { return dormancy.item == item; });
}

Stats evaluate(const Content& content, const Sheet& sheet) {
  Milli weight = 0;
  for (const Item& item : sheet.items)
    weight = saturating_add(weight, own_weight(content.items.get(item.key), item));
  const auto contents = [&](ItemId container) {
    std::vector<const Item*> inside;
    for (const Item& item : sheet.items) {
      if (item.location.container == container) inside.push_back(&item);
    }
    return inside;
  };
  return evaluate_outfit(content, sheet, worn_items(content, sheet), contents, weight);
}

Stats evaluate(const Content& content, const Sheet& sheet, const Inventory& items) {
  const auto contents = [&](ItemId container) {
    std::vector<const Item*> inside;
    for (const ItemId id : items.contents(container)) inside.push_back(items.find(id));
    return inside;
  };
  return evaluate_outfit(content, sheet, worn_items(content, items), contents, items.weight());
}

Result<> check_requirements(const Content& content, const Stats& stats, std::string_view subject,
                            const std::vector<AttributeAmount>& requirements,
                            std::span<const Ref<TagDef>> needs) {
  if (const Ref<TagDef> tag = first_missing(stats, needs)) {
    return refuse(Error::requirement_unmet, "{} needs {}, which you lack.", subject,
                  content.tags[tag].name);
  }
  const AttributeAmount* unmet = first_unmet(stats, requirements);
  if (unmet == nullptr) return {};
  return refuse(Error::requirement_unmet, "{} needs {} {}; you have {}.", subject,
                content.attributes[unmet->attribute].name, format_milli(unmet->amount),
                format_milli(stats.effective(unmet->attribute)));
}

void settle_vitals(const Content& content, const Stats& stats, Sheet& sheet) {
  for (const VitalDef& vital : content.vitals) {
    const int32_t maximum = stats.maximum(vital);
    int32_t& current = sheet.vitals.try_emplace(vital.key, maximum).first->second;
    current = std::clamp(current, 0, maximum);
  }
}

}  // namespace troupe
