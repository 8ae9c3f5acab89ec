// Items become active in rounds, and none is ever put back to sleep. That gives one answer,
// whatever the order, only if activating an item can never lower a value or take a tag that an item
// requires. These checks refuse content in which it could.
#include <algorithm>
#include <map>

#include "server/authoring/readers.h"
#include "shared/core/utf8.h"

namespace troupe::authoring {
namespace {

// What is known of a part of a formula: its range, and how it can move when an attribute rises.
struct Trend {
  Milli least = 0;
  Milli most = 0;
  bool may_rise = false;
  bool may_fall = false;
};

// Adds the movement of a part that is multiplied by something of this range.
void follow(const Trend& part, Milli least_factor, Milli most_factor, Trend& whole) {
  whole.may_rise |= (part.may_rise && most_factor > 0) || (part.may_fall && least_factor < 0);
  whole.may_fall |= (part.may_fall && most_factor > 0) || (part.may_rise && least_factor < 0);
}

Trend combine(FormulaOp op, const Trend& first, const Trend& second) {
  // Every operation is at its extremes at the corners, unless a divisor can reach 0.
  const auto [least, most] =
      std::minmax({operate(op, first.least, second.least), operate(op, first.least, second.most),
                   operate(op, first.most, second.least), operate(op, first.most, second.most)});
  Trend whole{least, most};
  if (op == FormulaOp::multiply) {
    follow(first, second.least, second.most, whole);
    follow(second, first.least, first.most, whole);
  } else if (op == FormulaOp::divide) {
    if (second.least <= 0 && second.most >= 0 && second.least != second.most)
      return {-max_exact, max_exact, true, true};
    follow(first, second.least, second.most, whole);
    follow(second, -first.most, -first.least, whole);
  } else {
    const Milli first_sign = op == FormulaOp::negate ? -1 : 1;
    const Milli second_sign = op == FormulaOp::subtract ? -1 : 1;
    follow(first, first_sign, first_sign, whole);
    follow(second, second_sign, second_sign, whole);
  }
  return whole;
}

bool may_fall(const Formula& formula, const Table<AttributeDef>& attributes) {
  std::vector<Trend> stack;
  const auto pop = [&] {
    const Trend top = stack.back();
    stack.pop_back();
    return top;
  };
  for (const auto& [op, number, attribute] : formula.steps) {
    if (operand_count(op) == 0) {
      stack.push_back(attribute ? Trend{0, attributes[attribute].max_effective, true}
                                : Trend{number, number});
    } else {
      const Trend second = operand_count(op) == 2 ? pop() : Trend{};
      stack.push_back(combine(op, pop(), second));
    }
  }
  return stack.back().may_fall;
}

class OrderCheck {
 public:
  explicit OrderCheck(const Draft& draft) : root_(draft.root), content_(draft.content) {
    for (const ItemDef& item : content_.items) note_requirements(item);
  }

  void run() const {
    for (const auto& [attribute, item] : required_)
      check_formula(content_.attributes[attribute], *item);
    std::map<Ref<EffectDef>, const ItemDef*> given;
    std::vector<const ItemDef*> socketed;
    for (const ItemDef& item : content_.items) {
      for (const Ref<EffectDef> effect : item.effects) given.try_emplace(effect, &item);
      const auto takes_the_same = [&](const ItemDef* other) {
        return other->accepts == item.accepts;
      };
      if (item.counts_as_worn && std::none_of(socketed.begin(), socketed.end(), takes_the_same))
        socketed.push_back(&item);
    }
    for (const auto& [effect, item] : given) check_effect(content_.effects[effect], *item);
    for (const ItemDef* holder : socketed) check_gems(*holder);
    for (const SetDef& set : content_.sets) {
      const std::vector<Value> sources = root_["set"][set.key]["bonuses"].list();
      for (size_t index = 0; index < set.bonuses.size(); ++index)
        check_penalties(sources[index], set.bonuses[index].modifiers, "A set's bonus");
    }
  }

 private:
  void note_requirements(const ItemDef& item) {
    for (const Ref<TagDef> tag : item.needs) needed_.try_emplace(tag, &item);
    std::vector<Ref<AttributeDef>> pending;
    pending.reserve(item.requirements.size());
    for (const AttributeAmount& requirement : item.requirements)
      pending.push_back(requirement.attribute);
    while (!pending.empty()) {
      const Ref<AttributeDef> ref = pending.back();
      pending.pop_back();
      if (!required_.try_emplace(ref, &item).second) continue;
      for (const Ref<AttributeDef> input : content_.attributes[ref].inputs())
        pending.push_back(input);
    }
  }

  void check_formula(const AttributeDef& attribute, const ItemDef& requirer) const {
    const Value source = root_["attribute"][attribute.key]["formula"];
    for (const AttributeAmount& term : attribute.terms) {
      if (term.amount >= 0) continue;
      source[content_.attributes[term.attribute].key].error(
          "A coefficient cannot be negative under what the item {} requires.",
          printable(requirer.key));
    }
    if (attribute.formula && may_fall(*attribute.formula, content_.attributes)) {
      source.error(
          "It could fall when one of its inputs rises, which it must not under what the item {} "
          "requires. Do not subtract an attribute, or divide by one.",
          printable(requirer.key));
    }
  }

  // `what` is such as "A set's bonus".
  void check_penalties(const Value& source, const std::vector<ModifierDef>& modifiers,
                       std::string_view what) const {
    for (const auto& [attribute, flat, percent] : modifiers) {
      const auto required = required_.find(attribute);
      if ((flat >= 0 && percent >= 0) || required == required_.end()) continue;
      source["modifiers"].error(
          "{} cannot lower {}, since the item {} requires it or what follows from it.", what,
          printable(content_.attributes[attribute].key), printable(required->second->key));
    }
  }

  // An item that the effect may be keeping active, or null.
  const ItemDef* dependent_of(const EffectDef& effect) const {
    for (const ModifierDef& modifier : effect.modifiers) {
      const auto required = required_.find(modifier.attribute);
      if (required != required_.end() && (modifier.flat > 0 || modifier.percent > 0))
        return required->second;
    }
    for (const Ref<TagDef> tag : effect.tags) {
      if (const auto needed = needed_.find(tag); needed != needed_.end()) return needed->second;
    }
    return nullptr;
  }

  void check_effect(const EffectDef& effect, const ItemDef& giver) const {
    const Value source = root_["effect"][effect.key];
    const std::string what = fmt::format("An effect that the item {} gives", printable(giver.key));
    check_penalties(source, effect.modifiers, what);
    if (const ItemDef* dependent = dependent_of(effect);
        dependent != nullptr && !effect.barred_by.empty()) {
      source["barred_by"].error("{} cannot be barred while the item {} may depend on it.", what,
                                printable(dependent->key));
    }
    if (effect.group.empty()) return;
    for (const EffectDef& other : content_.effects) {
      const ItemDef* dependent = other.group == effect.group ? dependent_of(other) : nullptr;
      if (dependent == nullptr || &other == &effect || other.rank > effect.rank) continue;
      source["group"].error("{} cannot outrank {}, on which the item {} may depend.", what,
                            printable(other.key), printable(dependent->key));
    }
  }

  void check_gems(const ItemDef& holder) const {
    const std::string what = fmt::format("What {} accepts", printable(holder.key));
    for (const ItemDef& gem : content_.items) {
      if (is_accepted(holder.accepts, &gem))
        check_penalties(root_["item"][gem.key], gem.modifiers, what);
    }
  }

  Value root_;
  const Content& content_;
  // Each with the first item that requires it, or an attribute that follows from it.
  std::map<Ref<AttributeDef>, const ItemDef*> required_;
  std::map<Ref<TagDef>, const ItemDef*> needed_;
};

}  // namespace

void check_requirement_order(const Draft& draft) {
  OrderCheck(draft).run();
}

}  // namespace troupe::authoring
