#include "shared/content/formula.h"

#include <algorithm>

#include "shared/core/inline_vector.h"
#include "shared/core/saturate.h"

namespace troupe {
namespace {

Milli unbounded_result(FormulaOp op, Milli first, Milli second, Random* random) {
  switch (op) {
    case FormulaOp::negate:
      return -first;
    case FormulaOp::floor:
      return divide_floor(first, milli_one) * milli_one;
    case FormulaOp::add:
      return first + second;
    case FormulaOp::subtract:
      return first - second;
    case FormulaOp::multiply:
      // A product that saturates is past max_exact even after the division.
      return divide_floor(saturating_multiply(first, second), milli_one);
    case FormulaOp::divide:
      if (second == 0) return 0;
      return second > 0 ? divide_floor(first * milli_one, second)
                        : divide_floor(-first * milli_one, -second);
    case FormulaOp::min:
      return std::min(first, second);
    case FormulaOp::max:
      return std::max(first, second);
    default:
      TROUPE_ASSERT(op == FormulaOp::roll);
  }
  const int64_t low = divide_floor(std::min(first, second), milli_one);
  const int64_t high = divide_floor(std::max(first, second), milli_one);
  const uint64_t drawn = random != nullptr ? random->next() % uint64_t(high - low + 1) : 0;
  return (low + static_cast<int64_t>(drawn)) * milli_one;
}

}  // namespace

bool is_well_formed(const Formula& formula) {
  size_t depth = 0;
  for (const auto& [op, number, attribute] : formula.steps) {
    const bool reads = op == FormulaOp::attribute || op == FormulaOp::target_attribute;
    if (depth < operand_count(op) || reads != static_cast<bool>(attribute)) return false;
    depth = depth - operand_count(op) + 1;
    if (depth > max_formula_depth) return false;
  }
  return depth == 1;
}

Milli operate(FormulaOp op, Milli first, Milli second, Random* random) {
  return std::clamp(unbounded_result(op, first, second, random), -max_exact, max_exact);
}

Milli compute(const Formula& formula, const FormulaInputs& inputs) {
  InlineVector<Milli, max_formula_depth> stack;
  for (const auto& [op, number, attribute] : formula.steps) {
    if (op == FormulaOp::number) {
      stack.push_back(number);
    } else if (operand_count(op) == 0) {
      const bool of_target = op == FormulaOp::target_attribute && inputs.target;
      stack.push_back(of_target ? inputs.target(attribute) : inputs.source(attribute));
    } else {
      const Milli second = operand_count(op) == 2 ? stack.pop_back() : 0;
      stack.push_back(operate(op, stack.pop_back(), second, inputs.random));
    }
  }
  return stack.pop_back();
}

Milli amount_of(Milli number, const std::optional<Formula>& formula, const FormulaInputs& inputs) {
  return std::clamp<Milli>(formula ? compute(*formula, inputs) : number, 0, max_amount);
}

}  // namespace troupe
