#include "server/world/verb_result.h"

#include <algorithm>

#include "server/world/actions.h"
#include "server/world/life.h"
#include "server/world/ops.h"
#include "server/world/reach.h"
#include "shared/sheet/durability.h"
#include "shared/sheet/moves.h"

namespace troupe {
namespace {

bool is_harmful(const Content& content, const VerbDef& verb) {
  return verb.hostile || verb.does_damage() ||
         (verb.effect && content.effects[verb.effect].does_damage());
}

// The character that the verb's effect or blow falls on: the doer, unless it names another.
Result<Character*> find_recipient(World& world, Character& doer, const VerbDef& verb,
                                  EntityId target) {
  if (!target) return &doer;
  if (const FixtureDef* fixture = world.content->fixture(target)) {
    TROUPE_TRY(check_reach(world, doer, fixture->position, verb.reach_mm, fixture->key));
    return &doer;
  }
  const Result<Character*> found = find_in_view(world, doer, target);
  TROUPE_TRY(found);
  Character& other = **found;
  if (&other == &doer) return &doer;
  const ZoneDef& zone = world.zone_def(doer);
  if (is_harmful(*world.content, verb) && doer.is_player() && other.is_player() && !zone.pvp) {
    return refuse(Error::unauthorized, "Players cannot be harmed in {}.", zone.key);
  }
  if (other.presence->state.pose.dead()) return refuse(Error::dead, "{} is dead.", other.name());
  TROUPE_TRY(
      check_reach(world, doer, other.presence->state.motion.position, verb.reach_mm, other.name()));
  return &other;
}

Result<> pay_costs(const Content& content, const VerbDef& verb, Sheet& sheet) {
  for (const VitalAmount& cost : verb.costs) {
    const VitalDef& vital = content.vitals[cost.vital];
    int32_t& held = sheet.vitals[vital.key];
    if (held < cost.amount) {
      return refuse(Error::no_mana, "{} costs {} {}; you have {}.", verb.name, cost.amount,
                    vital.name, held);
    }
    held -= cost.amount;
  }
  if (verb.cooldown_ticks > 0) sheet.cooldowns[verb.cooldown_key()] = verb.cooldown_ticks;
  return {};
}

Result<> stage_costs_and_yield(const Content& content, Transaction& transaction, Character& doer,
                               const VerbDef& verb, ItemId used) {
  if (!verb.costs.empty() || verb.cooldown_ticks > 0) {
    TROUPE_TRY(transaction.edit_sheet(
        doer, [&](Sheet& sheet) { return pay_costs(content, verb, sheet); }));
  }
  for (const auto& [currency, amount] : verb.pays)
    TROUPE_TRY(transaction.pay(content.currencies[currency], amount, &doer, nullptr));
  for (const auto& [currency, amount] : verb.earns)
    TROUPE_TRY(transaction.pay(content.currencies[currency], amount, nullptr, &doer));
  transaction.allow_new_and_lost_units();
  if (used) TROUPE_TRY(transaction.edit_items(doer, destroy_units, used, 1));
  for (const auto& [item, count] : verb.consumes)
    TROUPE_TRY(transaction.edit_items(doer, consume_units, content.items[item].key, count));
  for (const auto& [item, count] : verb.gives)
    TROUPE_TRY(transaction.edit_items(doer, grant_units,
                                      Item{.key = content.items[item].key, .count = count}));
  return {};
}

// An effect that is barred refuses the verb only if it is all that the verb does to its recipient.
Result<> stage_effect(Transaction& transaction, const Character& doer, Character& recipient,
                      const VerbDef& verb) {
  const Result<> applied =
      put_under(transaction, recipient, transaction.world().content->effects[verb.effect],
                std::nullopt, &doer);
  const bool does_more = verb.does_damage() || !verb.restores.empty();
  return !applied && applied.error().code == Error::prevented && does_more ? Result<>() : applied;
}

int32_t damage_dealt(const World& world, const Character& victim, Milli force) {
  const Rules& rules = world.rules();
  const Milli armor = rules.armor_attribute ? victim.stats.effective(rules.armor_attribute) : 0;
  const Milli through = std::max(force - armor, rules.min_damage * milli_one);
  int32_t absorbed_percent = victim.presence->state.pose.guard ? rules.guard_absorb_percent : 0;
  const VerbDef* answer = verb_in_progress(world, victim);
  if (answer != nullptr && answer->kind == VerbKind::block)
    absorbed_percent = std::max(absorbed_percent, answer->absorb_percent);
  return static_cast<int32_t>(
      std::max<Milli>(through * (100 - absorbed_percent) / 100 / milli_one, 0));
}

}  // namespace

void note_fight(const World& world, Character& doer, const PendingVerb& pending) {
  const VerbDef& verb = world.content->verbs[pending.verb];
  if (!is_harmful(*world.content, verb)) return;
  const CharacterList& here = doer.presence->zone->characters;
  const auto target = here.find(pending.target);
  if (target == here.end() || target->second == &doer) return;
  doer.presence->last_fight_tick = world.tick;
  target->second->presence->last_fight_tick = world.tick;
}

ItemId find_tool(const Content& content, const Character& character, std::string_view tool) {
  ItemId best;
  Milli best_damage = -1;
  for (const ItemId id : character.inventory.worn()) {
    if (character.stats.is_dormant(id)) continue;
    const ItemDef* def = content.items.get(character.inventory.find(id)->key);
    if (def == nullptr || def->damage <= best_damage ||
        std::find(def->tools.begin(), def->tools.end(), tool) == def->tools.end())
      continue;
    best = id;
    best_damage = def->damage;
  }
  return best;
}

Result<> check_qualified(const Content& content, const Character& doer, const VerbDef& verb) {
  if (const Ref<TagDef> bar = doer.stats.first_held(verb.barred_by))
    return refuse(Error::prevented, "{} is barred by {}.", verb.name, content.tags[bar].name);
  return check_requirements(content, doer.stats, verb.name, verb.requirements, verb.needs);
}

Result<> check_cooldown(const World& world, const Character& doer, const VerbDef& verb) {
  const auto& cooldowns = doer.record.sheet.cooldowns;
  const auto running = cooldowns.find(verb.cooldown_key());
  Tick wait = running != cooldowns.end() ? running->second : 0;
  if (const std::optional<PendingVerb>& pending = doer.presence->verb) {
    const VerbDef& under_way = world.content->verbs[pending->verb];
    if (under_way.cooldown_ticks > 0 && under_way.cooldown_key() == verb.cooldown_key())
      wait = pending->due - world.tick + under_way.cooldown_ticks;
  }
  if (wait <= 0) return {};
  return refuse(Error::on_cooldown, "{} is ready in {} s.", verb.name,
                format_milli(wait * tick_ms));
}

Result<> stage_verb_result(Transaction& transaction, Character& doer, const PendingVerb& pending) {
  World& world = transaction.world();
  const Content& content = *world.content;
  const VerbDef& verb = content.verbs[pending.verb];
  const Result<Character*> recipient = find_recipient(world, doer, verb, pending.target);
  TROUPE_TRY(recipient);
  const ItemId tool = verb.tool.empty() ? ItemId{} : find_tool(content, doer, verb.tool);
  if (!verb.tool.empty() && !tool) {
    return refuse(Error::missing_tool, "{} needs a working {} equipped.", verb.name, verb.tool);
  }
  TROUPE_TRY(check_qualified(content, doer, verb));

  if (transaction.is_hooked(Happening::verb)) {
    const FixtureDef* fixture = content.fixture(pending.target);
    const Item* used = doer.inventory.find(pending.item);
    transaction.raise({.kind = Happening::verb,
                       .character = &doer,
                       .target = pending.target && fixture == nullptr ? *recipient : nullptr,
                       .item = used != nullptr ? share(*used) : nullptr,
                       .key = verb.key,
                       .fixture = fixture != nullptr ? fixture->key : ""});
  }
  const ItemDef* tool_def = tool ? content.items.get(doer.inventory.find(tool)->key) : nullptr;
  if (tool_def != nullptr && tool_def->wear_per_use > 0) {
    transaction.edit_items(doer, [&](Edit& edit) {
      wear_down(edit, tool, tool_def->wear_per_use);
      return Result<>();
    });
  }
  TROUPE_TRY(stage_costs_and_yield(content, transaction, doer, verb, pending.item));
  Character& target = **recipient;
  // Stats stay as they were until the commit, so formulas read both as the verb found them.
  const FormulaInputs inputs{doer.stats.reader(), target.stats.reader(), &world.random};
  if (verb.effect) TROUPE_TRY(stage_effect(transaction, doer, target, verb));
  restore_vitals(transaction, target, verb.restores, inputs);
  if (verb.does_damage()) {
    const Milli force =
        amount_of(verb.damage, verb.damage_formula, inputs) +
        (verb.kind == VerbKind::attack && tool_def != nullptr ? tool_def->damage : 0);
    // A formula that gives 0 does what the number does, so a spell can miss.
    if (force > 0 || verb.kind == VerbKind::attack)
      TROUPE_TRY(strike(transaction, target, damage_dealt(world, target, force), &doer));
  }
  return {};
}

void step_verb(World& world, Character& character) {
  std::optional<PendingVerb>& waiting = character.presence->verb;
  if (!waiting) return;
  note_fight(world, character, *waiting);
  if (world.tick < waiting->due || is_held_up(character)) return;
  const PendingVerb pending = std::move(*waiting);
  waiting.reset();
  const VerbDef& verb = world.content->verbs[pending.verb];
  Transaction transaction(world, pending.cause, &character);
  transaction.set_patience(Patience::can_wait);
  const Result<> done = stage_verb_result(transaction, character, pending).and_then([&] {
    return transaction.commit();
  });
  if (world.sharing.lack) {
    waiting = pending;
  } else if (done) {
    // A blow changes only its victim, but the request that dealt it is stored with its result.
    mark_unsaved(world, character);
    notify(character, {.kind = "verb_done", .message = fmt::format("{} is done.", verb.name)});
  } else {
    notify(character,
           {.kind = "verb_failed", .message = done.error().message, .error = done.error().code});
  }
}

}  // namespace troupe
