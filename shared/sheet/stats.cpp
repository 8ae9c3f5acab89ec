#include "shared/sheet/stats.h"

#include <algorithm>

#include "shared/sheet/saturate.h"
#include "shared/sheet/wearing.h"

namespace troupe {
namespace {

using namespace sheet_detail;

Milli floor_to_step(Milli value, const AttributeDef& def) {
  return divide_floor(value, def.step) * def.step;
}

Milli derived_base(const AttributeDef& def, const Stats& stats) {
  int64_t millionths = def.constant * milli_one;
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

void apply_effects(const Content& content, const Sheet& sheet, Stats& stats) {
  for (const Effect& effect : sheet.effects) {
    const EffectDef* def = content.effects.get(effect.key);
    if (def == nullptr) continue;
    for (const ModifierDef& modifier : def->modifiers) {
      stats.attributes[modifier.attribute.index].modifiers.push_back(
          {effect.key, Origin::effect, {}, modifier.flat, modifier.percent});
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
void apply_penalties(const Content& content, const Worn& worn, Stats& stats) {
  each_modifier(content, worn, [&](const ModifierDef& modifier, Origin origin) {
    if (modifier.flat >= 0 && modifier.percent >= 0) return;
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

// Gives the worn items that may be worn. Where new content sets two against each other, the older
// keeps its place.
std::vector<Worn> admit_worn_items(const Content& content, const BodyDef& body,
                                   std::span<const Worn> outfit, Stats& stats) {
  std::vector<Worn> admitted;
  admitted.reserve(outfit.size());
  for (const Worn& worn : outfit) {
    if (worn.def != nullptr) apply_penalties(content, worn, stats);
    if (const Result<> wearable = check_wearable(content, body, worn, admitted)) {
      admitted.push_back(worn);
    } else {
      stats.dormant.push_back({worn.item->id, wearable.error()});
    }
  }
  return admitted;
}

// Values change only between rounds, so the order of items within one cannot matter.
void activate_until_stable(const Content& content, std::vector<Worn> waiting, Stats& stats) {
  for (bool changed = true; changed;) {
    recompute(content, stats);
    changed = std::erase_if(waiting, [&](const Worn& worn) {
                if (first_unmet(stats, worn.def->requirements) != nullptr) return false;
                activate(content, worn, stats);
                return true;
              }) > 0;
  }
  for (const Worn& worn : waiting) {
    stats.dormant.push_back(
        {worn.item->id,
         check_requirements(content, stats, worn.def->name, worn.def->requirements).error()});
  }
}

Stats evaluate_outfit(const Content& content, const Sheet& sheet, std::span<const Worn> outfit,
                      Milli weight) {
  Stats stats;
  read_bases(content, sheet, stats);
  apply_effects(content, sheet, stats);
  activate_until_stable(content, admit_worn_items(content, body_of(content, sheet), outfit, stats),
                        stats);
  std::sort(stats.dormant.begin(), stats.dormant.end(),
            [](const Dormancy& first, const Dormancy& second) { return first.item < second.item; });
  stats.weight = weight;
  if (const Ref<VitalDef> life = content.rules.life_vital)
    stats.life_vital = content.vitals[life].key;
  const Ref<AttributeDef> capacity = content.rules.carry_attribute;
  stats.overloaded = capacity && stats.weight > stats.effective(capacity);
  return stats;
}

}  // namespace

bool Stats::is_dormant(ItemId item) const {
  return std::any_of(dormant.begin(), dormant.end(),
                     [&](const Dormancy& dormancy) { return dormancy.item == item; });
}

Stats evaluate(const Content& content, const Sheet& sheet) {
  Milli weight = 0;
  for (const Item& item : sheet.items)
    weight = saturating_add(weight, own_weight(content.items.get(item.key), item));
  return evaluate_outfit(content, sheet, worn_items(content, sheet), weight);
}

Stats evaluate(const Content& content, const Sheet& sheet, const Inventory& items) {
  return evaluate_outfit(content, sheet, worn_items(content, items), items.weight());
}

Result<> check_requirements(const Content& content, const Stats& stats, std::string_view subject,
                            const std::vector<AttributeAmount>& requirements) {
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
