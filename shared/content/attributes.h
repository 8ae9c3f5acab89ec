#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shared/content/facts.h"
#include "shared/content/formula.h"
#include "shared/core/units.h"

namespace troupe {

struct VitalDef;

struct AttributeAmount {
  Ref<AttributeDef> attribute;
  Milli amount = 0;

  TROUPE_FIELDS(self.attribute, field(self.amount, as::signed_amount));
};

enum class AttributeKind : uint8_t { stat, skill, derived };

struct AttributeDef {
  std::string key;
  std::string name;
  AttributeKind kind = AttributeKind::stat;
  Milli step = milli_one;  // values are floored to a multiple: 1000, 100, 10 or 1
  Milli max_base = 0;
  Milli max_effective = 0;
  std::string title;  // of a character whose highest skill this is
  // A derived base is `constant` plus its formula, or plus each term's amount times its attribute's
  // effective value. Stats and skills have neither, and start at `constant` if a template is
  // silent.
  Milli constant = 0;
  std::vector<AttributeAmount> terms;
  std::optional<Formula> formula;
  bool at_creation = true;  // a player may choose it

  // The attributes that its base reads.
  std::vector<Ref<AttributeDef>> inputs() const;

  TROUPE_FIELDS(field(self.key, as::key), field(self.name, as::label, "name"), self.kind, self.step,
                field(self.max_base, as::amount, "stored.max_base"),
                field(self.max_effective, as::amount, "max"),
                field(self.title, as::label, "skill.title"),
                field(self.constant, as::signed_amount, "derived.base"), self.terms, self.formula,
                field(self.at_creation, as::since_2, "stored.at_creation"));
};

struct ModifierDef {
  Ref<AttributeDef> attribute;
  Milli flat = 0;
  int32_t percent = 0;

  TROUPE_FIELDS(field(self.attribute, as::needed, "attribute"),
                field(self.flat, as::signed_amount, "flat"),
                field(self.percent, as::signed_percent, "percent"));
};

struct VitalAmount {
  Ref<VitalDef> vital;
  int32_t amount = 0;
  std::optional<Formula> formula;  // in place of the amount, in what restores

  TROUPE_FIELDS(self.vital, field(self.amount, as::count_or_zero), self.formula);
};

struct EffectDef {
  std::string key;
  std::string name;
  int32_t duration_ticks = 0;  // 0 for one that only items give
  std::vector<ModifierDef> modifiers;
  int32_t max_stacks = 1;
  std::string group;
  int32_t rank = 0;
  std::vector<Ref<TagDef>> tags;
  std::vector<Ref<TagDef>> barred_by;
  // What it does after each whole period, once for each stack.
  int32_t period_ticks = 0;
  Milli damage = 0;
  std::optional<Formula> damage_formula;
  std::vector<VitalAmount> restores;
  bool is_public = false;
  bool offline = false;  // it also runs down while its bearer is away

  bool does_damage() const { return damage > 0 || damage_formula; }

  TROUPE_FIELDS(field(self.key, as::key), field(self.name, as::label, "name"),
                field(self.duration_ticks, as::ticks(1) | as::optional, "duration"),
                field(self.modifiers, as::is, "modifiers"),
                field(self.max_stacks, as::whole(1, max_effect_stacks) | as::since_2, "max_stacks"),
                field(self.group, as::word | as::since_2, "group"),
                field(self.rank, as::count_or_zero | as::since_2, "rank"),
                field(self.tags, as::since_2, "tags"),
                field(self.barred_by, as::since_2, "barred_by"),
                field(self.period_ticks, as::ticks(1) | as::optional | as::since_2, "period"),
                field(self.damage, as::amount | as::or_formula | as::since_2, "damage"),
                field(self.damage_formula, as::or_formula, "damage"),
                field(self.restores, as::or_formula | as::since_2, "restores"),
                field(self.is_public, as::since_2, "public"),
                field(self.offline, as::since_2, "offline"));
};

struct VitalDef {
  std::string key;
  std::string name;
  Ref<AttributeDef> maximum;
  int32_t regen_amount = 0;
  int32_t regen_period_ticks = 1;
  std::optional<Formula> regen_formula;
  bool is_public = false;

  TROUPE_FIELDS(field(self.key, as::key), field(self.name, as::label, "name"),
                field(self.maximum, as::needed, "maximum"),
                field(self.regen_amount, as::count_or_zero | as::or_formula, "regen_amount"),
                field(self.regen_period_ticks, as::ticks(1), "regen_period"),
                field(self.regen_formula, as::or_formula, "regen_amount"),
                field(self.is_public, as::since_2, "public"));
};

}  // namespace troupe
