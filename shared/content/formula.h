#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "shared/content/shape.h"
#include "shared/content/table.h"
#include "shared/core/random.h"

// Arithmetic that a pack writes as text. It is compiled once, by server/authoring, and computed in
// whole thousandths, so every compiler gives the same result.
namespace troupe {

struct AttributeDef;

// The numbers are on the wire. The first three push a value; the rest replace their operands.
enum class FormulaOp : uint8_t {
  number,
  attribute,  // the source's
  target_attribute,
  negate,
  floor,
  add,
  subtract,
  multiply,
  divide,
  min,
  max,
  roll,
};

constexpr size_t operand_count(FormulaOp op) {
  return op <= FormulaOp::target_attribute ? 0 : op <= FormulaOp::floor ? 1 : 2;
}

struct FormulaStep {
  FormulaOp op = FormulaOp::number;
  Milli number = 0;
  Ref<AttributeDef> attribute;

  TROUPE_FIELDS(self.op, field(self.number, as::milli(-max_exact, max_exact)),
                field(self.attribute, as::optional));
};

struct Formula {
  std::string text;                // as written, for a tooltip
  std::vector<FormulaStep> steps;  // in postfix order

  TROUPE_FIELDS(field(self.text, as::text), field(self.steps, as::at_most(max_formula_steps)));
};

// Whether the steps leave one value, within max_formula_depth. compute() relies on it.
bool is_well_formed(const Formula& formula);

struct FormulaInputs {
  using Attributes = std::function<Milli(Ref<AttributeDef>)>;

  Attributes source;
  Attributes target;         // without it, the source is its own target
  Random* random = nullptr;  // without it, a roll gives its lowest number
};

// One operation; a unary one ignores `second`. Results are rounded down, and stick at ±max_exact.
Milli operate(FormulaOp op, Milli first, Milli second, Random* random = nullptr);

Milli compute(const Formula& formula, const FormulaInputs& inputs);

// For a key that takes a number or a formula: its value, held to 0 to max_amount.
Milli amount_of(Milli number, const std::optional<Formula>& formula, const FormulaInputs& inputs);

}  // namespace troupe
