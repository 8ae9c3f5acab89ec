#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "shared/sheet/inventory.h"
#include "shared/sheet/sheet.h"

namespace troupe {

enum class Origin : uint8_t { definition, instance, effect, set };

struct AppliedModifier {
  std::string source;  // the key of the item, effect or set
  Origin origin = Origin::definition;
  ItemId item;
  Milli flat = 0;
  int32_t percent = 0;

  bool operator==(const AppliedModifier&) const = default;
};

struct AttributeValue {
  Milli base = 0;
  Milli effective = 0;
  std::vector<AppliedModifier> modifiers;

  bool operator==(const AttributeValue&) const = default;
};

// A worn item that gives nothing, and what `equip` would answer for it.
struct Dormancy {
  ItemId item;
  Refusal why;

  bool operator==(const Dormancy&) const = default;
};

// An effect that the character is under, for a time or through an item.
struct RunningEffect {
  Ref<EffectDef> effect;
  int32_t stacks = 1;
  bool counts = true;  // nothing in its group outranks it
  ItemId item;         // the oldest that gives it, if any does

  bool operator==(const RunningEffect&) const = default;
};

// All that follows from a sheet. It is computed afresh after each change, and never stored.
struct Stats {
  std::vector<AttributeValue> attributes;  // one for each row of Content::attributes
  std::vector<Dormancy> dormant;           // sorted by item
  Milli weight = 0;
  bool overloaded = false;
  std::string title;
  std::string life_vital;              // its key
  std::vector<RunningEffect> effects;  // sorted
  std::vector<Ref<TagDef>> tags;       // sorted; from every source
  uint8_t prevented = 0;               // what they prevent
  Milli speed_percent = 100 * milli_one;

  Milli effective(Ref<AttributeDef> attribute) const {
    return attributes[attribute.index].effective;
  }
  // The life vital's is at least 1, so that no change of it can kill.
  int32_t maximum(const VitalDef& vital) const {
    const auto whole = static_cast<int32_t>(effective(vital.maximum) / milli_one);
    return whole < 1 && vital.key == life_vital ? 1 : whole;
  }
  bool is_dormant(ItemId item) const;
  // The first of these that it has, or none.
  Ref<TagDef> first_held(std::span<const Ref<TagDef>> some) const;
  // For a formula. It refers to these stats.
  FormulaInputs::Attributes reader() const {
    return [this](Ref<AttributeDef> attribute) { return effective(attribute); };
  }
  bool operator==(const Stats&) const = default;
};

// Takes any sheet, also one that new content has made illegal.
Stats evaluate(const Content& content, const Sheet& sheet);
// The same, with these items in place of the sheet's own. Only those that are worn cost time.
Stats evaluate(const Content& content, const Sheet& sheet, const Inventory& items);

// Gives `requirement_unmet`, as in "Plate helm needs Str 80; you have 50."
Result<> check_requirements(const Content& content, const Stats& stats, std::string_view subject,
                            const std::vector<AttributeAmount>& requirements,
                            std::span<const Ref<TagDef>> needs);

// Cuts each vital down to its maximum. One that is new in the content starts full.
void settle_vitals(const Content& content, const Stats& stats, Sheet& sheet);

}  // namespace troupe
