#include "server/world/posture.h"

#include "server/world/actions.h"
#include "server/world/handlers.h"
#include "server/world/mounts.h"
#include "server/world/placement.h"
#include "server/world/reach.h"
#include "shared/core/utf8.h"

namespace troupe {
namespace {

Result<> check_standing(const Pose& pose, std::string_view act) {
  TROUPE_TRY(check_not_seated(pose, act));
  if (pose.swimming) return refuse(Error::wrong_posture, "You cannot {} while swimming.", act);
  if (pose.stance == Stance::stand) return {};
  return refuse(Error::wrong_posture, "You must stand to {}; your stance is {}.", act,
                name_of(pose.stance));
}

}  // namespace

Result<> check_not_seated(const Pose& pose, std::string_view act) {
  if (pose.seated()) return refuse(Error::wrong_posture, "You cannot {} while seated.", act);
  return {};
}

Result<> check_not_hidden(const Character& character, std::string_view act) {
  if (character.record.hidden) return refuse(Error::prevented, "You cannot {} while hidden.", act);
  return {};
}

Result<> check_can_sit(const Character& character, std::string_view act) {
  TROUPE_TRY(check_standing(character.presence->state.pose, act));
  TROUPE_TRY(check_not_hidden(character, act));
  if (character.presence->riders.empty()) return {};
  return refuse(Error::wrong_posture, "You cannot {} while you are ridden.", act);
}

void take_off(World& world, Character& character) {
  release_prop(world, character);
  interrupt_by_motion(world, character);
  character.presence->state.pose.jump_tick = world.tick;
  emit(world, character, EventKind::jump);
}

void land(const World& world, Character& character) {
  Pose& pose = character.presence->state.pose;
  pose.jump_tick = no_tick;
  character.presence->lands_at = no_tick;
  emit(world, character, EventKind::land);
  if (pose.action.kind == ActionKind::none && world.rules().land_ticks > 0) {
    start_action(world, character, ActionKind::land, no_index, world.rules().land_ticks);
  }
}

void release_seat(World& world, Character& character) {
  dismount(world, character);
  Pose& pose = character.presence->state.pose;
  if (!pose.seat) return;
  emit(world, character, EventKind::unseat, fixture_index(pose.seat));
  character.presence->zone->seat_occupants.erase(pose.seat);
  pose.seat = {};
  pose.head_yaw = 0;
  // A seat may be raised, and simulated movement would never bring the body down.
  const ZoneDef& zone = world.zone_def(character);
  const Motion motion = character.presence->state.motion;
  if (zone.movement == MovementMode::simulated && motion.position.y != zone.spawn.y) {
    const Vec3 floor{motion.position.x, zone.spawn.y, motion.position.z};
    set_place(world, character, {character.presence->zone, floor, motion.yaw});
  }
}

void release_prop(World& world, Character& character) {
  PublicState& state = character.presence->state;
  if (!state.pose.carrying) return;
  emit(world, character, EventKind::interact, fixture_index(state.pose.carrying));
  Prop& prop = character.presence->zone->props.at(state.pose.carrying);
  prop.thing.position = state.motion.position;
  prop.carrier = {};
  state.pose.carrying = {};
}

void release_all(World& world, Character& character) {
  release_seat(world, character);
  release_prop(world, character);
  unseat_riders(world, character);
}

Done run(const Order& order, const cmd::Jump& /*jump*/) {
  TROUPE_TRY(check_standing(order.pose(), "jump"));
  if (order.pose().airborne()) return refuse(Error::wrong_posture, "You are already in the air.");
  take_off(order.world, order.character);
  order.presence().lands_at = order.world.tick + order.world.rules().jump_ticks;
  return {};
}

Done run(const Order& order, const cmd::Head& head) {
  aim_head(order.world.rules(), head.pitch, head.yaw, order.pose());
  return {};
}

Done run(const Order& order, const cmd::SetStance& change) {
  Pose& pose = order.pose();
  TROUPE_TRY(check_not_seated(pose, "change stance"));
  if (change.stance == pose.stance) {
    // To someone lying on the ground, "stand" means get up.
    if (pose.action.kind == ActionKind::emote) wind_down(order.world, order.character);
    return {};
  }
  release_prop(order.world, order.character);
  interrupt(order.world, order.character);
  pose.previous_stance = pose.stance;
  pose.stance = change.stance;
  pose.stance_tick = order.world.tick;
  emit(order.world, order.character, EventKind::stance, static_cast<uint16_t>(change.stance));
  return {};
}

Done run(const Order& order, const cmd::Sit& sit) {
  World& world = order.world;
  const Result<EntityId> seat = find_fixture(world, order.character, sit.seat, FixtureKind::seat);
  TROUPE_TRY(seat);
  const FixtureDef& fixture = *order.content().fixture(*seat);
  TROUPE_TRY(check_can_sit(order.character, "take a seat"));
  TROUPE_TRY(
      check_reach(world, order.character, fixture.position, world.rules().reach_mm, fixture.key));
  const auto [place, was_free] = order.zone().seat_occupants.emplace(*seat, &order.character);
  if (!was_free)
    return refuse(Error::seat_taken, "{} is sitting on {}.", place->second->name(), fixture.key);

  if (order.pose().airborne()) land(world, order.character);
  relocate(world, order.character, {&order.zone(), fixture.position, fixture.yaw});
  order.pose().seat = *seat;
  order.pose().guard = false;
  emit(world, order.character, EventKind::seat, fixture_index(*seat));
  return {};
}

Done run(const Order& order, const cmd::Unsit& /*unsit*/) {
  if (!order.pose().seated()) return refuse(Error::wrong_posture, "You are not seated.");
  release_seat(order.world, order.character);
  return {};
}

Done run(const Order& order, const cmd::Lift& lift) {
  World& world = order.world;
  const Result<EntityId> entity =
      find_fixture(world, order.character, lift.prop, FixtureKind::prop);
  TROUPE_TRY(entity);
  TROUPE_TRY(check_standing(order.pose(), "lift"));
  TROUPE_TRY(check_not_hidden(order.character, "lift"));
  if (const EntityId carried = order.pose().carrying) {
    return refuse(Error::wrong_posture, "You are already carrying {}.",
                  order.zone().props.at(carried).thing.key);
  }
  Prop& prop = order.zone().props.at(*entity);
  const Vec3& place =
      prop.carrier ? order.zone().characters.at(prop.carrier)->presence->state.motion.position
                   : prop.thing.position;
  if (!is_in_view(world, order.character, place))
    return refuse(Error::not_found, "There is no prop \"{}\" in view.", prop.thing.key);
  if (prop.carrier) return refuse(Error::not_yours, "Someone else is carrying {}.", prop.thing.key);
  TROUPE_TRY(check_reach(world, order.character, prop.thing.position, world.rules().reach_mm,
                         prop.thing.key));

  interrupt(world, order.character);
  prop.carrier = order.presence().state.entity;
  order.pose().carrying = *entity;
  emit(world, order.character, EventKind::interact, fixture_index(*entity));
  return {};
}

Done run(const Order& order, const cmd::PutDown& /*put_down*/) {
  if (!order.pose().carrying) return refuse(Error::wrong_posture, "You are not carrying a prop.");
  interrupt(order.world, order.character);
  release_prop(order.world, order.character);
  return {};
}

Done run(const Order& order, const cmd::Emote& emote) {
  const Ref<EmoteDef> ref = order.content().emotes.find(emote.key);
  if (!ref) return refuse(Error::not_found, "There is no emote \"{}\".", printable(emote.key));
  TROUPE_TRY(check_standing(order.pose(), "emote"));
  const EmoteDef& def = order.content().emotes[ref];
  const bool enters = def.enter_ticks > 0;
  start_action(order.world, order.character, ActionKind::emote, ref.index,
               enters ? def.enter_ticks : def.duration_ticks, enters ? Phase::enter : Phase::main);
  emit(order.world, order.character, EventKind::emote, ref.index);
  return {};
}

Done run(const Order& order, const cmd::Guard& guard) {
  if (guard.on) {
    TROUPE_TRY(check_not_seated(order.pose(), "guard"));
    if (order.pose().action.kind == ActionKind::emote) interrupt(order.world, order.character);
  }
  order.pose().guard = guard.on;
  return {};
}

}  // namespace troupe
