// A formula as its author wrote it. It is either refused, or safe to compute from any attributes.
#include "server/authoring/formula_parser.h"
#include "shared/core/hash.h"
#include "shared/core/utf8.h"
#include "tests/fuzz/fuzz.h"

namespace troupe::fuzz {
namespace {

using authoring::FormulaUse;

std::vector<Bytes> formula_seeds() {
  return {bytes_of("min(50, dex * luck / 100)"),
          bytes_of("-(1.5 + floor(int / -4)) * max(str, 0.001)"),
          bytes_of("int + roll(1, 4) - target.level"),
          bytes_of("roll(-str * str * str, dex * dex * dex) / (level - level)"),
          bytes_of("999999.999 * 999999.999 * 999999.999 / -0.001")};
}

void check_results(const Formula& formula, Random& random) {
  const auto check = [&](const FormulaInputs& inputs) {
    const Milli result = compute(formula, inputs);
    TROUPE_ASSERT(result >= -max_exact && result <= max_exact);
    const Milli amount = amount_of(0, formula, inputs);
    TROUPE_ASSERT(amount >= 0 && amount <= max_amount);
  };
  const auto any = [&](Ref<AttributeDef> attribute) {
    TROUPE_ASSERT(keep().content->attributes.contains(attribute));
    return Milli{random.between(-max_amount, max_amount)};
  };
  for (const Milli edge : {-max_exact, Milli{-1}, Milli{0}, max_amount, max_exact}) {
    const auto same = [edge](Ref<AttributeDef> /*attribute*/) { return edge; };
    check({same});
    check({any, same, &random});
  }
}

void check_formula(std::span<const uint8_t> input) {
  const std::string_view text = text_of(input);
  if (!is_valid_utf8(text)) return;  // TOML gives no other
  const Table<AttributeDef>& attributes = keep().content->attributes;
  const Result<Formula> formula = parse_formula(text, attributes, FormulaUse::two_characters);
  const Result<Formula> own = parse_formula(text, attributes, FormulaUse::one_character);
  if (!formula) return TROUPE_ASSERT(!own && is_valid_utf8(formula.error().message));
  TROUPE_ASSERT(is_well_formed(*formula) && formula->steps.size() <= max_formula_steps);
  bool needs_two = false;
  for (const FormulaStep& step : formula->steps) {
    needs_two = needs_two || step.op == FormulaOp::target_attribute || step.op == FormulaOp::roll;
  }
  TROUPE_ASSERT(own.has_value() != needs_two);
  Random random(Fnv1a().bytes(input).value());
  check_results(*formula, random);
}

const Target formula_target("formula", formula_seeds, check_formula);

}  // namespace
}  // namespace troupe::fuzz
