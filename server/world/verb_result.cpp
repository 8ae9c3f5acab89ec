#include "server/world/verb_result.h"

#include <algorithm>

#include "server/world/actions.h"
#include "shared/sheet/effects.h"
#include "shared/sheet/inventory.h"

namespace troupe {
namespace {

// The character that the verb's effect or blow falls on: the doer, unless it names another.
Result<Character*> find_recipient(World& world, Character& doer, const VerbDef& verb,
                                  EntityId target) {
  if (!target) return &doer;
  if (const FixtureDef* fixture = world.content->fixture(target)) {
    TROUPE_TRY(check_reach(doer, fixture->position, verb.reach_mm, fixture->key));
    return &doer;
  }
  const Result<Character*> found = find_in_view(world, doer, target);
  TROUPE_TRY(found);
  Character& other = **found;
  if (&other == &doer) return &doer;
  const ZoneDef& zone = world.zone_of(doer);
  if ((verb.hostile || verb.kind == VerbKind::attack) && other.is_player() && !zone.pvp) {
    return refuse(Error::unauthorized, "Players cannot be harmed in {}.", zone.key);
  }
  if (other.presence->state.pose.dead()) return refuse(Error::dead, "{} is dead.", other.name());
  TROUPE_TRY(check_reach(doer, other.presence->state.motion.position, verb.reach_mm, other.name()));
  return &other;
}

Result<> stage(Transaction& transaction, Character& character, Result<Plan> plan) {
  TROUPE_TRY(plan);
  transaction.stage(character, std::move(*plan));
  return {};
}

Result<> stage_costs(const Content& content, Transaction& transaction, Character& doer,
                     const VerbDef& verb) {
  if (verb.costs.empty()) return {};
  Sheet sheet = transaction.sheet(doer);
  for (const VitalAmount& cost : verb.costs) {
    const VitalDef& vital = content.vitals[cost.vital];
    int32_t& held = sheet.vitals[vital.key];
    if (held < cost.amount) {
      return refuse(Error::no_mana, "{} costs {} {}; you have {}.", verb.name, cost.amount,
                    vital.name, held);
    }
    held -= cost.amount;
  }
  transaction.stage(doer, {.sheet = std::move(sheet)});
  return {};
}

Result<> stage_items(const Content& content, Transaction& transaction, Character& doer,
                     const VerbDef& verb, ItemId used) {
  if (used)
    TROUPE_TRY(stage(transaction, doer, plan_destroy(content, transaction.sheet(doer), used, 1)));
  for (const auto& [item, count] : verb.consumes) {
    TROUPE_TRY(
        stage(transaction, doer,
              plan_consume(content, transaction.sheet(doer), content.items[item].key, count)));
  }
  for (const auto& [item, count] : verb.gives) {
    const Item like{.key = content.items[item].key, .count = count};
    TROUPE_TRY(stage(transaction, doer,
                     plan_grant(content, transaction.sheet(doer), like, transaction.ids(doer))));
  }
  return {};
}

Result<> stage_benefits(const Content& content, Transaction& transaction, Character& recipient,
                        const VerbDef& verb) {
  if (verb.effect) {
    TROUPE_TRY(stage(transaction, recipient,
                     plan_apply_effect(content, transaction.sheet(recipient),
                                       content.effects[verb.effect].key)));
  }
  if (verb.restores.empty()) return {};
  // The commit cuts each down to its maximum.
  Sheet sheet = transaction.sheet(recipient);
  for (const auto& [vital, amount] : verb.restores)
    sheet.vitals[content.vitals[vital].key] += amount;
  transaction.stage(recipient, {.sheet = std::move(sheet)});
  return {};
}

int32_t damage_dealt(const World& world, const Character& victim, Milli force) {
  const Rules& rules = world.rules();
  const Milli armor = rules.armor_attribute ? victim.standing.effective(rules.armor_attribute) : 0;
  const Milli through = std::max(force - armor, rules.min_damage * milli_one);
  int32_t absorbed_percent = victim.presence->state.pose.guard ? rules.guard_absorb_percent : 0;
  const VerbDef* answer = verb_in_progress(world, victim);
  if (answer != nullptr && answer->kind == VerbKind::block)
    absorbed_percent = std::max(absorbed_percent, answer->absorb_percent);
  return static_cast<int32_t>(
      std::max<Milli>(through * (100 - absorbed_percent) / 100 / milli_one, 0));
}

}  // namespace

const ItemDef* find_tool(const Content& content, const Character& character,
                         std::string_view tool) {
  const ItemDef* best = nullptr;
  for (const Item& item : character.sheet().items) {
    if (!item.location.worn() || character.standing.is_dormant(item.id)) continue;
    const ItemDef* def = content.items.get(item.key);
    if (def == nullptr || std::find(def->tools.begin(), def->tools.end(), tool) == def->tools.end())
      continue;
    if (best == nullptr || def->damage > best->damage) best = def;
  }
  return best;
}

Result<Transaction> plan_verb_result(World& world, Character& character,
                                     const PendingVerb& pending) {
  const Content& content = *world.content;
  const VerbDef& verb = content.verbs[pending.verb];
  const Result<Character*> recipient = find_recipient(world, character, verb, pending.target);
  TROUPE_TRY(recipient);
  const ItemDef* tool = verb.tool.empty() ? nullptr : find_tool(content, character, verb.tool);
  if (!verb.tool.empty() && tool == nullptr) {
    return refuse(Error::missing_tool, "{} needs a working {} equipped.", verb.name, verb.tool);
  }
  TROUPE_TRY(check_requirements(content, character.standing, verb.name, verb.requirements));

  Transaction transaction(world, pending.cause, Transaction::Units::made_or_destroyed);
  TROUPE_TRY(stage_costs(content, transaction, character, verb));
  TROUPE_TRY(stage_items(content, transaction, character, verb, pending.item));
  TROUPE_TRY(stage_benefits(content, transaction, **recipient, verb));
  const bool strikes = verb.kind == VerbKind::attack;
  if (strikes || verb.damage > 0) {
    const Milli force = verb.damage + (strikes && tool != nullptr ? tool->damage : 0);
    transaction.stage_wound(**recipient, damage_dealt(world, **recipient, force));
  }
  return transaction;
}

}  // namespace troupe
