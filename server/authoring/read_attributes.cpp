#include "server/authoring/plain_keys.h"

namespace troupe::authoring {
namespace {

constexpr auto attribute_kind_names = std::to_array<std::string_view>({"stat", "skill", "derived"});

void read_derivation(const Content& content, const Value& formula, AttributeDef& attribute) {
  if (formula.is(NodeKind::text)) return read_value({content, formula, as::is}, attribute.formula);
  if (formula.is(NodeKind::number)) {
    const Milli number = formula.since_2().number(as::signed_amount);
    attribute.formula = {format_milli(number), {{FormulaOp::number, number}}};
    return;
  }
  for (const Value& term : formula.entries()) {
    const auto read = term.find(content.attributes, term.key(), "attribute");
    const Milli amount = term.number(as::signed_amount);
    if (read) attribute.terms.push_back({read, amount});
  }
}

void read_attribute(const Draft& draft, const Value& source, AttributeDef& attribute) {
  const std::optional<size_t> kind = source["kind"].one_of(attribute_kind_names);
  const std::string_view kind_name = attribute_kind_names.at(kind.value_or(0));
  Fields fields(source, draft.defaults(kind_name));
  if (!fields.need("kind") || !kind) fields.ignore_rest();
  attribute.kind = static_cast<AttributeKind>(kind.value_or(0));
  read_keys(draft.content, fields, attribute);
  read_keys(draft.content, fields, attribute, kind_name);
  constexpr auto steps = std::to_array<Milli>({1000, 100, 10, 1});
  attribute.step = steps.at(fields.get("decimals").number(as::whole(0, 3)));
  if (attribute.kind == AttributeKind::derived) {
    attribute.max_base = attribute.max_effective;
    read_derivation(draft.content, fields.get("formula"), attribute);
    return;
  }
  read_keys(draft.content, fields, attribute, "stored");
  // A default gives way to a limit that the attribute sets itself.
  if (source["max"] && !source["max_base"]) {
    attribute.max_base = std::min(attribute.max_base, attribute.max_effective);
  } else if (source["max_base"] && !source["max"]) {
    attribute.max_effective = std::max(attribute.max_base, attribute.max_effective);
  } else if (attribute.max_base > attribute.max_effective) {
    fields.get("max").error("{} is below max_base, which is {}.",
                            format_milli(attribute.max_effective),
                            format_milli(attribute.max_base));
  }
  attribute.constant = fields.get("base").number(as::milli(0, attribute.max_base));
}

}  // namespace

void read_attributes(Draft& draft) {
  Content& content = draft.content;
  for (AttributeDef& attribute : content.attributes.rows) {
    read_attribute(draft, draft.root["attribute"][attribute.key], attribute);
  }
  size_t public_vitals = 0;
  for (VitalDef& vital : content.vitals.rows) {
    Fields fields(draft.root["vital"][vital.key], draft.defaults("vital"));
    read_keys(content, fields, vital);
    if (vital.is_public && ++public_vitals == max_public_vitals + 1)
      fields.get("public").error("At most {} vitals can be public.", max_public_vitals);
  }
  for (EffectDef& effect : content.effects.rows) {
    read_table(content, draft.root["effect"][effect.key], effect);
  }
}

}  // namespace troupe::authoring
