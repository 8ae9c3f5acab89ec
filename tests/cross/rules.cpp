#include "tests/cross/rules.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "shared/command/figure_of.h"
#include "shared/sheet/creation.h"
#include "shared/text/look_json.h"
#include "shared/text/sheet_json.h"
#include "tests/cross/random_status.h"

namespace troupe::test {
namespace {

constexpr uint32_t attribute_count = 4;
using Inputs = std::array<Milli, attribute_count>;

FormulaStep random_operand(Random& random) {
  FormulaStep step;
  if (random.one_in(2)) {
    step.number = random_number(random);
  } else {
    step.op = random.one_in(2) ? FormulaOp::attribute : FormulaOp::target_attribute;
    step.attribute = {static_cast<uint16_t>(random.below(attribute_count))};
  }
  return step;
}

// Half have one operation, so that no later step hides what it gave.
void add_expression(int depth, Random& random, Formula& formula) {
  if (depth == 0) return formula.steps.push_back(random_operand(random));
  const auto op = static_cast<FormulaOp>(
      random.between(static_cast<int>(FormulaOp::negate), static_cast<int>(FormulaOp::roll)));
  for (size_t operand = 0; operand < operand_count(op); ++operand)
    add_expression(random.between(0, depth - 1), random, formula);
  formula.steps.push_back({.op = op});
}

FormulaInputs::Attributes random_attributes(Random& random) {
  Inputs values{};
  for (Milli& value : values) value = random_number(random);
  return [values](Ref<AttributeDef> attribute) { return values.at(attribute.index); };
}

void add_gear(const Content& content, Random& random, IdCounter& ids, Sheet& sheet) {
  const ItemDef& def = pick(content.items, random);
  Item item{.id = ids.take(), .key = def.key};
  if (!def.slots.empty()) item.location.slot = content.slots[pick(def.slots, random)].key;
  Modifier modifier{.attribute = pick(content.attributes, random).key};
  modifier.flat = random.between(-50'000, 50'000);
  modifier.percent = random.between(-100, 200);
  item.modifiers.push_back(modifier);
  sheet.items.push_back(item);
}

// Puts on what the template carries, which is where the sets, sockets and lasting effects are.
void wear_carried(const Content& content, Random& random, Sheet& sheet) {
  ItemId socketed;
  for (Item& item : sheet.items) {
    const ItemDef& def = *content.items.get(item.key);
    if (def.durability > 0) item.durability = random.between(0, def.durability - 1);
    if (item.location.worn() || random.one_in(4)) continue;
    if (!def.slots.empty()) item.location = {.slot = content.slots[def.slots.front()].key};
    if (def.counts_as_worn) socketed = item.id;
    if (!def.tags.empty() && socketed) item.location = {.container = socketed};
  }
}

}  // namespace

std::string describe_formula(Random& random) {
  Formula formula;
  add_expression(random.one_in(2) ? 1 : 6, random, formula);
  TROUPE_ASSERT(is_well_formed(formula));
  FormulaInputs inputs{.source = random_attributes(random)};
  const Milli alone = compute(formula, inputs);
  inputs.target = random_attributes(random);
  inputs.random = &random;
  const Milli opposed = compute(formula, inputs);
  const Milli amount = amount_of(0, formula, inputs);
  std::string text = "formula";
  for (const FormulaStep& step : formula.steps)
    text += fmt::format(" {}:{}", static_cast<int>(step.op), step.number);
  return fmt::format("{} gives {} {} {}\n", text, alone, opposed, amount);
}

std::string describe_sheet(const Content& content, Random& random) {
  IdCounter ids;
  const Creation creation{.template_key = random.one_in(2) ? "knight" : "mage"};
  Result<Sheet> sheet = create_sheet(content, "Ann", creation, ids);
  TROUPE_ASSERT(sheet.has_value());
  for (auto& [key, base] : sheet->base)
    base = random.below(content.attributes.get(key)->max_base + 1);
  for (auto& [key, now] : sheet->vitals) now = random.between(0, now);
  for (const EffectDef& effect : content.effects) {
    if (random.one_in(3))
      sheet->effects.push_back({effect.key, 7, random.between(1, effect.max_stacks)});
  }
  std::sort(sheet->effects.begin(), sheet->effects.end(),
            [](const Effect& left, const Effect& right) { return left.key < right.key; });
  wear_carried(content, random, *sheet);
  for (uint32_t left = random.below(4); left > 0; --left) add_gear(content, random, ids, *sheet);

  const PublicState state{.figure = figure_of(content, *sheet),
                          .status = status_of(content, *sheet, evaluate(content, *sheet), *sheet)};
  return fmt::format("{}\n{}\n", sheet_json(content, *sheet).dump(),
                     look_json(content, state, 0).dump());
}

}  // namespace troupe::test
