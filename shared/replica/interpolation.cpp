#include "shared/replica/interpolation.h"

#include <algorithm>
#include <cstdlib>

#include "shared/core/geometry.h"

namespace troupe {
namespace {

constexpr Tick max_extrapolation_ticks = ticks_per_second / 2;
constexpr int64_t teleport_slack_mm = 1000;

int32_t part_of(int64_t change, int32_t elapsed_ms) {
  return static_cast<int32_t>(divide_half_up(change * elapsed_ms, tick_ms));
}

bool is_teleport(const Motion& from, const Motion& to) {
  const int64_t speed_mm_s = int64_t{std::max(from.speed_mm_s, to.speed_mm_s)} +
                             std::max(std::abs(from.climb_mm_s), std::abs(to.climb_mm_s));
  return distance_mm(from.position, to.position) >
         2 * speed_mm_s / ticks_per_second + teleport_slack_mm;
}

std::optional<Moment> known_or_expected(const Replica& replica, EntityId entity, Tick tick) {
  std::optional<Moment> moment = replica.moment_at(entity, std::min(tick, replica.tick()));
  const Tick ahead = std::min(tick - replica.tick(), max_extrapolation_ticks);
  for (Tick step = 0; moment && step < ahead; ++step) {
    advance(replica.content()->rules, moment->motion);
  }
  return moment;
}

// Someone who has just entered waits where they did, until the render time gets there.
std::optional<Moment> first_known_after(const Replica& replica, EntityId entity, Tick tick) {
  if (replica.find(entity) == nullptr) return std::nullopt;
  for (Tick later = std::max(tick + 1, replica.oldest_tick()); later <= replica.tick(); ++later) {
    if (auto moment = replica.moment_at(entity, later)) return moment;
  }
  return std::nullopt;
}

std::optional<Moment> between_ticks(const Replica& replica, EntityId entity, int64_t time_ms) {
  const Tick tick = divide_floor(time_ms, tick_ms);
  const std::optional<Moment> from = known_or_expected(replica, entity, tick);
  if (!from) return first_known_after(replica, entity, tick);
  const std::optional<Moment> to = known_or_expected(replica, entity, tick + 1);
  return to ? blend(*from, *to, static_cast<int32_t>(time_ms - tick * tick_ms)) : from;
}

}  // namespace

Moment blend(const Moment& from, const Moment& to, int32_t elapsed_ms) {
  Moment moment = from;
  if (is_teleport(from.motion, to.motion)) return moment;
  for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    int32_t& coordinate = moment.motion.position.*axis;
    coordinate += part_of(int64_t{to.motion.position.*axis} - coordinate, elapsed_ms);
  }
  const int32_t turn = part_of(angle_between(from.motion.yaw, to.motion.yaw), elapsed_ms);
  moment.motion.yaw = static_cast<Angle>(from.motion.yaw + turn);
  for (const auto field : {&Pose::head, &Pose::head_yaw}) {
    SignedAngle& angle = moment.pose.*field;
    angle = static_cast<SignedAngle>(angle + part_of(to.pose.*field - angle, elapsed_ms));
  }
  return moment;
}

std::optional<Moment> interpolate(const Replica& replica, EntityId entity, int64_t time_ms) {
  std::optional<Moment> moment = between_ticks(replica, entity, time_ms);
  if (!moment || !moment->pose.riding) return moment;
  const Riding& riding = moment->pose.riding;
  if (const std::optional<Moment> mount = between_ticks(replica, riding.mount, time_ms))
    moment->motion = carried_by(mount->motion, riding.def(*replica.content()));
  return moment;
}

int64_t RenderClock::update(const Client& client, int64_t now_ms) {
  return clock_.follow(now_ms, client.server_time_ms(now_ms) - tick_ms - client.jitter_ms());
}

}  // namespace troupe
