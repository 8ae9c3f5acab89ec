// Choosing and starting the verbs that content defines.

#include <algorithm>
#include <array>
#include <utility>

#include "server/world/actions.h"
#include "server/world/handlers.h"
#include "server/world/locomotion.h"
#include "server/world/posture.h"
#include "server/world/reach.h"
#include "server/world/verb_result.h"
#include "shared/core/geometry.h"
#include "shared/core/utf8.h"

namespace troupe {
namespace {

// In the order of VerbKind.
constexpr std::array event_of_kind = {EventKind::gather, EventKind::craft,  EventKind::use,
                                      EventKind::cast,   EventKind::attack, EventKind::block,
                                      EventKind::perform};

bool is_productive(const VerbDef& verb) {
  return verb.does_damage() || !verb.gives.empty() || !verb.earns.empty();
}

// Any other verb gives its result only if it lasts its whole duration.
bool keeps_busy(const VerbDef& verb) {
  return verb.kind == VerbKind::attack || (verb.is_instant() && is_productive(verb));
}

Result<> check_posture(const Order& order, const VerbDef& verb) {
  const bool needs_footing = verb.kind != VerbKind::use && verb.kind != VerbKind::cast;
  if (needs_footing) {
    TROUPE_TRY(check_not_seated(order.pose(), order.transaction.cause().reason));
    if (order.pose().swimming)
      return refuse(Error::wrong_posture, "You cannot {} while swimming.",
                    order.transaction.cause().reason);
  }
  if (!verb.at_once && !verb.while_moving && wants_to_move(order.character)) {
    return refuse(Error::wrong_posture, "You must stand still for {}.", verb.name);
  }
  const Tick wait = order.presence().busy_until - order.world.tick;
  if (is_productive(verb) && wait > 0) {
    return refuse(Error::wrong_posture, "You are busy for {} s more.",
                  format_milli(wait * tick_ms));
  }
  return {};
}

int32_t ticks_until_result(const Order& order, const VerbDef& verb) {
  if (verb.kind != VerbKind::attack) return verb.duration_ticks;
  return std::min(order.content().bodies[order.presence().state.figure.body].strike_ticks,
                  verb.duration_ticks);
}

void turn_towards(const Order& order, EntityId target) {
  const FixtureDef* fixture = order.content().fixture(target);
  const Vec3& to = fixture != nullptr
                       ? fixture->position
                       : order.zone().characters.at(target)->presence->state.motion.position;
  const Vec3& from = order.presence().state.motion.position;
  if (ground_distance_squared(from, to) == 0 || order.pose().seated() ||
      wants_to_move(order.character))
    return;
  order.presence().controls.intent.facing =
      heading_of(int64_t{to.x} - from.x, int64_t{to.z} - from.z);
}

Done start(const Order& order, const VerbDef& verb, EntityId target = {}, ItemId item = {}) {
  World& world = order.world;
  const Ref<VerbDef> ref = order.content().verbs.ref_of(verb);
  Cause& cause = order.transaction.cause();
  cause.verb = verb.key;
  if (const FixtureDef* fixture = order.content().fixture(target)) cause.fixture = fixture->key;
  const PendingVerb pending{ref, world.tick + ticks_until_result(order, verb), target, item, cause};
  TROUPE_TRY(check_cooldown(world, order.character, verb));
  TROUPE_TRY(check_posture(order, verb));
  // A result that is due later is tried now as well, so that nobody waits for a refusal.
  order.transaction.mute(!verb.is_instant());
  TROUPE_TRY(stage_verb_result(order.transaction, order.character, pending));
  if (!verb.is_instant()) order.transaction.roll_back();
  order.transaction.on_commit([order, &world, &verb, pending] {
    if (keeps_busy(verb)) order.presence().busy_until = world.tick + verb.duration_ticks;
    note_fight(world, order.character, pending);
    if (order.pose().dead()) return;
    const uint16_t key = pending.verb.index;
    if (pending.target) turn_towards(order, pending.target);
    start_action(world, order.character, ActionKind::verb, key, verb.duration_ticks);
    const bool names_another = pending.target.value >= first_dynamic_entity &&
                               pending.target != order.presence().state.entity;
    emit(world, order.character, event_of_kind.at(static_cast<size_t>(verb.kind)), key,
         names_another ? pending.target : EntityId{});
    if (!verb.is_instant()) order.presence().verb = pending;
  });
  return item;
}

Result<const VerbDef*> find_verb(const Order& order, std::string_view key, VerbKind kind,
                                 std::string_view noun) {
  const VerbDef* verb = order.content().verbs.get(key);
  if (verb != nullptr && verb->kind == kind) return verb;
  return refuse(Error::not_found, "There is no {} \"{}\".", noun, printable(key));
}

// One whose tool is at hand, else one that needs none, else one to name in the refusal. One that
// the character's tags rule out is only for that.
Result<const VerbDef*> best_verb(const Order& order, VerbKind kind) {
  const Stats& stats = order.character.stats;
  const auto rank = [&](const VerbDef& verb) {
    const auto is_held = [&](const Ref<TagDef>& tag) {
      return static_cast<bool>(stats.first_held({&tag, 1}));
    };
    const bool ruled_out = stats.first_held(verb.barred_by) ||
                           !std::all_of(verb.needs.begin(), verb.needs.end(), is_held);
    const int tool = verb.tool.empty()                                        ? 1
                     : find_tool(order.content(), order.character, verb.tool) ? 0
                                                                              : 2;
    return std::pair(ruled_out || tool == 2, tool);
  };
  const VerbDef* best = nullptr;
  for (const VerbDef& verb : order.content().verbs) {
    if (verb.kind == kind && (best == nullptr || rank(verb) < rank(*best))) best = &verb;
  }
  if (best == nullptr)
    return refuse(Error::not_found, "This game has no way to {}.",
                  order.transaction.cause().reason);
  return best;
}

Result<EntityId> nearest_station(const Order& order, const VerbDef& verb) {
  if (verb.station.empty()) return EntityId{};
  const Vec3& here = order.presence().state.motion.position;
  EntityId nearest;
  std::pair<bool, int64_t> nearest_way;  // whether it is out of reach, and how far
  for (EntityId entity{1}; const FixtureDef* fixture = order.content().fixture(entity);
       ++entity.value) {
    if (fixture->zone != order.zone().definition || fixture->kind != FixtureKind::station ||
        fixture->role != verb.station)
      continue;
    const int64_t away_mm = distance_mm(here, fixture->position);
    const std::pair way{
        away_mm > verb.reach_mm ||
            is_walled_off(order.world.zone_def(order.character), here, fixture->position),
        away_mm};
    if (nearest && way >= nearest_way) continue;
    nearest = entity;
    nearest_way = way;
  }
  if (!nearest)
    return refuse(Error::out_of_reach, "{} needs a {} station, and there is none here.", verb.name,
                  verb.station);
  return nearest;
}

Done start_at_station(const Order& order, const Result<const VerbDef*>& verb) {
  TROUPE_TRY(verb);
  const Result<EntityId> station = nearest_station(order, **verb);
  TROUPE_TRY(station);
  return start(order, **verb, *station);
}

}  // namespace

Done run(const DurableOrder& order, const cmd::Gather& gather) {
  const Result<EntityId> node =
      find_fixture(order.world, order.character, gather.node, FixtureKind::node);
  TROUPE_TRY(node);
  return start(order, order.content().verbs[order.content().fixture(*node)->verb], *node);
}

Done run(const DurableOrder& order, const cmd::Craft& craft) {
  return start_at_station(order, find_verb(order, craft.recipe, VerbKind::craft, "recipe"));
}

Done run(const DurableOrder& order, const cmd::Perform& perform) {
  return start_at_station(order, find_verb(order, perform.verb, VerbKind::perform, "action"));
}

Done run(const DurableOrder& order, const cmd::Use& use) {
  TROUPE_TRY(check_owned(order, use.item));
  const Item& item = *order.character.inventory.find(use.item);
  const ItemDef* def = order.content().items.get(item.key);
  if (def == nullptr || !def->use)
    return refuse(Error::bad_request, "{} cannot be used.", item_name(order.content(), item));
  return start(order, order.content().verbs[def->use], {}, use.item);
}

Done run(const DurableOrder& order, const cmd::Cast& cast) {
  const Result<const VerbDef*> spell = find_verb(order, cast.spell, VerbKind::cast, "spell");
  TROUPE_TRY(spell);
  if (cast.target) TROUPE_TRY(find_in_view(order.world, order.character, cast.target));
  return start(order, **spell, cast.target);
}

Done run(const Order& order, const cmd::Block& /*block*/) {
  const Result<const VerbDef*> verb = best_verb(order, VerbKind::block);
  TROUPE_TRY(verb);
  return start(order, **verb);
}

Done run(const Order& order, const cmd::Attack& attack) {
  const Result<Character*> target = find_in_view(order.world, order.character, attack.target);
  TROUPE_TRY(target);
  if (*target == &order.character) return refuse(Error::bad_request, "You cannot attack yourself.");
  const Result<const VerbDef*> verb = best_verb(order, VerbKind::attack);
  TROUPE_TRY(verb);
  return start(order, **verb, attack.target);
}

}  // namespace troupe
