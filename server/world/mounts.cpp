#include "server/world/mounts.h"

#include <algorithm>

#include "server/world/handlers.h"
#include "server/world/locomotion.h"
#include "server/world/placement.h"
#include "server/world/posture.h"
#include "server/world/reach.h"
#include "shared/core/geometry.h"
#include "shared/core/utf8.h"

namespace troupe {
namespace {

const Table<BodySeat>& seats_of(const World& world, const Character& mount) {
  return world.content->bodies[mount.presence->state.figure.body].seats;
}

const Character* occupant(const World& world, const Character& mount, const BodySeat& seat) {
  for (const Character* rider : mount.presence->riders) {
    if (&rider->presence->state.pose.riding.def(*world.content) == &seat) return rider;
  }
  return nullptr;
}

Result<> check_free(const World& world, const Character& mount, const BodySeat& seat) {
  if (seat.steers && mount.is_player())
    return refuse(Error::not_yours, "{} is a player, whom nobody else can steer.", mount.name());
  if (const Character* sitter = occupant(world, mount, seat))
    return refuse(Error::seat_taken, "{} has the seat {} of {}.", sitter->name(), seat.key,
                  mount.name());
  return {};
}

Result<const BodySeat*> choose_seat(const World& world, const Character& mount,
                                    const std::string& key) {
  const Table<BodySeat>& seats = seats_of(world, mount);
  if (seats.size() == 0) return refuse(Error::not_found, "{} has no seats.", mount.name());
  if (!key.empty()) {
    const BodySeat* named = seats.get(key);
    if (named == nullptr)
      return refuse(Error::not_found, "{} has no seat \"{}\".", mount.name(), printable(key));
    return check_free(world, mount, *named).map([&] { return named; });
  }
  const BodySeat* best = nullptr;
  for (const BodySeat& seat : seats) {
    if ((best == nullptr || seat.steers) && check_free(world, mount, seat)) best = &seat;
  }
  if (best != nullptr) return best;
  return refuse(Error::seat_taken, "{} has no seat free.", mount.name());
}

bool can_carry(const Character& mount) {
  const Pose& pose = mount.presence->state.pose;
  return !pose.dead() && !pose.seated() && !mount.record.hidden;
}

}  // namespace

Character* mount_of(const Character& rider) {
  const Presence& presence = *rider.presence;
  const Riding& riding = presence.state.pose.riding;
  return riding ? presence.zone->characters.at(riding.mount) : nullptr;
}

Character* driver_of(const Character& mount) {
  const std::vector<Character*>& riders = mount.presence->riders;
  return !riders.empty() && riders.front()->presence->steers ? riders.front() : nullptr;
}

Character& moved_by(Character& character) {
  return character.presence->steers ? *mount_of(character) : character;
}

void remount(World& world, Character& rider, Character& mount, std::string_view seat_key) {
  const BodySeat* seat = seats_of(world, mount).get(seat_key);
  Presence& presence = *rider.presence;
  if (seat == nullptr || !check_free(world, mount, *seat) || !can_carry(mount) ||
      presence.state.pose.dead() || rider.record.hidden || presence.zone != mount.presence->zone) {
    return;
  }
  const PublicState& carrier = mount.presence->state;
  if (presence.state.pose.airborne()) land(world, rider);
  relocate(world, rider, {presence.zone, carrier.motion.position, carrier.motion.yaw});
  Pose& pose = presence.state.pose;
  pose.riding = {carrier.entity, carrier.figure.body,
                 static_cast<uint8_t>(seats_of(world, mount).ref_of(*seat).index)};
  pose.guard = false;
  pose.swimming = false;
  presence.steers = seat->steers;
  std::vector<Character*>& riders = mount.presence->riders;
  riders.insert(seat->steers ? riders.begin() : riders.end(), &rider);
  if (seat->steers) halt(world, mount);
  carry_riders(world, mount);
}

void dismount(World& world, Character& rider) {
  Character* mount = mount_of(rider);
  if (mount == nullptr) return;
  Presence& presence = *rider.presence;
  std::erase(mount->presence->riders, &rider);
  if (std::exchange(presence.steers, false)) halt(world, *mount);
  presence.state.pose.riding = {};
  presence.state.pose.head_yaw = 0;
  // A seat can hang over a wall, or beyond one.
  const ZoneDef& zone = world.zone_def(rider);
  const Vec3& centre = mount->presence->state.motion.position;
  const Motion motion = presence.state.motion;
  const Vec3 below{motion.position.x, centre.y, motion.position.z};
  const bool is_open = can_stand_at(zone, below) && !is_walled_off(zone, centre, below);
  set_place(world, rider, {presence.zone, is_open ? below : centre, motion.yaw});
}

void unseat_riders(World& world, Character& mount) {
  while (!mount.presence->riders.empty()) dismount(world, *mount.presence->riders.back());
}

void carry_riders(const World& world, const Character& mount) {
  for (Character* rider : mount.presence->riders) {
    PublicState& state = rider->presence->state;
    const Motion carried =
        carried_by(mount.presence->state.motion, state.pose.riding.def(*world.content));
    rider->drifted |= carried != state.motion;
    state.motion = carried;
  }
}

Done run(const Order& order, const cmd::Ride& ride) {
  World& world = order.world;
  Character& rider = order.character;
  const Result<Character*> found = find_in_view(world, rider, ride.mount);
  TROUPE_TRY(found);
  Character& mount = **found;
  if (&mount == &rider) return refuse(Error::bad_request, "You cannot ride yourself.");
  const Result<const BodySeat*> seat = choose_seat(world, mount, ride.seat);
  TROUPE_TRY(seat);
  TROUPE_TRY(check_can_sit(rider, "ride"));
  if (mount.presence->state.pose.dead()) return refuse(Error::dead, "{} is dead.", mount.name());
  if (!can_carry(mount)) return refuse(Error::wrong_posture, "{} is seated.", mount.name());
  // A long body is reached at its seat, and a tall one at its feet.
  const Motion& motion = mount.presence->state.motion;
  const Vec3 at_seat = carried_by(motion, **seat).position;
  const int32_t reach_mm = world.rules().reach_mm;
  if (!check_reach(world, rider, at_seat, reach_mm, mount.name()) ||
      is_walled_off(world.zone_def(rider), at_seat, motion.position))
    TROUPE_TRY(check_reach(world, rider, motion.position, reach_mm, mount.name()));

  const std::string& key = (*seat)->key;
  order.transaction.raise(
      {.kind = Happening::ride, .character = &rider, .target = &mount, .key = key});
  order.transaction.after_teleports(
      [&world, &rider, &mount, &key] { remount(world, rider, mount, key); });
  return {};
}

}  // namespace troupe
