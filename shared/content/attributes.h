#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "shared/content/table.h"
#include "shared/core/units.h"

namespace troupe {

struct AttributeDef;

struct AttributeAmount {
  Ref<AttributeDef> attribute;
  Milli amount = 0;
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
  // A derived base is `constant` plus each term's amount times its attribute's effective value.
  // Stats and skills have no terms, and start at `constant` if a template is silent.
  Milli constant = 0;
  std::vector<AttributeAmount> terms;
};

struct ModifierDef {
  Ref<AttributeDef> attribute;
  Milli flat = 0;
  int32_t percent = 0;
};

struct EffectDef {
  std::string key;
  std::string name;
  int32_t duration_ticks = 0;
  std::vector<ModifierDef> modifiers;
};

struct VitalDef {
  std::string key;
  std::string name;
  Ref<AttributeDef> maximum;
  int32_t regen_amount = 0;
  int32_t regen_period_ticks = 1;
};

struct VitalAmount {
  Ref<VitalDef> vital;
  int32_t amount = 0;
};

}  // namespace troupe
