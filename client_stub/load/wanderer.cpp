#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "client_stub/load/habit.h"
#include "shared/core/geometry.h"
#include "shared/core/random.h"

// tests/bench/colyseus/wanderer.ts plays the same part. Keep the two alike.
namespace troupe::load {
namespace {

constexpr int32_t decision_ticks = ticks_per_second;
constexpr int32_t gesture_ticks = 5 * ticks_per_second;
constexpr int32_t outfit_ticks = 30 * ticks_per_second;
constexpr uint32_t decisions_per_spell = 5;  // of running, or of standing
constexpr int32_t heading_drift = angle_from_degrees(6);
constexpr int32_t head_drift = angle_from_degrees(3);
constexpr int32_t head_range = angle_from_degrees(45);
constexpr double hill_height_mm = 3000;
constexpr double hill_spacing_mm = 30'000;
constexpr double turn_radians = 2 * std::numbers::pi;

// As in a game's physics, these are not whole millimetres.
struct Place {
  double x = 0;
  double y = 0;
  double z = 0;
};

Vec3 rounded(const Place& place) {
  const auto whole = [](double value) { return static_cast<int32_t>(std::lround(value)); };
  return {whole(place.x), whole(place.y), whole(place.z)};
}

Place ahead(const Place& from, Angle heading, double distance_mm) {
  const double radians = heading * turn_radians / full_turn;
  const double x = from.x + distance_mm * std::sin(radians);
  const double z = from.z + distance_mm * std::cos(radians);
  const double relief =
      std::sin(x * turn_radians / hill_spacing_mm) * std::sin(z * turn_radians / hill_spacing_mm);
  return {x, hill_height_mm * (1 + relief) / 2, z};
}

class Wanderer final : public Habit {
 public:
  Wanderer(uint64_t seed, const Square& square) : random_(seed), square_(square) {}

  void play(Client& client, Tick tick, std::vector<Errand>& errands) override {
    const Replica& replica = client.replica();
    const Content& content = *replica.content();
    const bool reports = content.zones[replica.zone()].movement == MovementMode::reported;
    const bool decides = --until_decision_ <= 0;
    const bool was_running = running_;
    if (decides) decide();
    if (!reports) reckon(client, was_running);
    if (reports && (running_ || was_running)) {
      report(client, tick);
    } else if (!reports && decides) {
      steer(client, tick);
    }
    if (--until_gesture_ <= 0) {
      until_gesture_ = about(gesture_ticks);
      errands.push_back({gesture()});
    }
    if (--until_outfit_ <= 0) {
      until_outfit_ = about(outfit_ticks);
      if (std::optional<Errand> errand = change_hat(client.sheet())) errands.push_back(*errand);
    }
  }

 private:
  int32_t about(int32_t ticks) { return random_.between(ticks / 2, ticks + ticks / 2); }
  Angle any_heading() { return static_cast<Angle>(random_.below(full_turn)); }

  void decide() {
    until_decision_ = about(decision_ticks);
    if (random_.one_in(decisions_per_spell)) running_ = !running_;
  }

  Command gesture() {
    const uint32_t kind = crouched_ ? 0 : random_.below(3);
    if (kind == 1) return cmd::Jump{};
    if (kind == 2) return cmd::Emote{"yes"};
    crouched_ = !crouched_;
    return cmd::SetStance{crouched_ ? Stance::crouch : Stance::stand};
  }

  bool is_inside(const Place& place) const {
    return std::abs(place.x - square_.centre.x) <= square_.half_mm &&
           std::abs(place.z - square_.centre.z) <= square_.half_mm;
  }

  // Any that is still inside the square after `distance_mm`.
  Angle new_heading(const Place& from, double distance_mm) {
    constexpr int tries = 8;
    for (int attempt = 0; attempt < tries; ++attempt) {
      if (const Angle heading = any_heading(); is_inside(ahead(from, heading, distance_mm)))
        return heading;
    }
    return heading_of(square_.centre.x - rounded(from).x, square_.centre.z - rounded(from).z);
  }

  static Place place_of(const Client& client) {
    const Vec3& position = own_state(client).motion.position;
    return {1.0 * position.x, 1.0 * position.y, 1.0 * position.z};
  }

  int32_t speed_mm_s(const Client& client) const {
    const Pose pose{.stance = crouched_ ? Stance::crouch : own_state(client).pose.stance};
    return speed_limit_mm_s(client.replica().content()->rules, pose, Gait::run,
                            {.speed_percent = client.replica().speed_percent()});
  }

  Input input(const Client& client, Tick tick) const {
    return {.tick = tick,
            .epoch = client.replica().epoch(),
            .intent = {.heading = heading_,
                       .facing = heading_,
                       .speed_mm_s = running_ ? full_speed : 0},
            .head = static_cast<SignedAngle>(head_)};
  }

  // A bot whose replica has stopped has to keep track of itself.
  void reckon(const Client& client, bool ran) {
    if (std::exchange(seen_tick_, client.replica().tick()) != client.replica().tick()) {
      place_ = place_of(client);
    } else if (ran) {
      place_ = ahead(place_, heading_, 1.0 * speed_mm_s(client) / ticks_per_second);
    }
  }

  void steer(Client& client, Tick tick) {
    const double distance_mm = 1.0 * speed_mm_s(client) * until_decision_ / ticks_per_second;
    if (running_) heading_ = new_heading(place_, distance_mm);
    head_ = random_.between(-head_range, head_range);
    client.send_input(input(client, tick));
  }

  void report(Client& client, Tick tick) {
    if (epoch_ != client.replica().epoch()) place_ = ahead(place_of(client), 0, 0);
    epoch_ = client.replica().epoch();
    const Place from = place_;
    if (running_) {
      const double stride_mm = 1.0 * speed_mm_s(client) / ticks_per_second;
      heading_ = static_cast<Angle>(heading_ + random_.between(-heading_drift, heading_drift));
      if (!is_inside(ahead(from, heading_, stride_mm))) heading_ = new_heading(from, stride_mm);
      head_ = std::clamp(head_ + random_.between(-head_drift, head_drift), -head_range, head_range);
      place_ = ahead(from, heading_, stride_mm);
    }
    Input next = input(client, tick);
    next.report = {.position = rounded(place_),
                   .velocity_mm_s = rounded({(place_.x - from.x) * ticks_per_second,
                                             (place_.y - from.y) * ticks_per_second,
                                             (place_.z - from.z) * ticks_per_second})};
    client.send_input(next);
  }

  Random random_;
  Square square_;
  bool running_ = random_.one_in(2);
  bool crouched_ = false;
  Angle heading_ = any_heading();
  int32_t head_ = 0;
  int32_t until_decision_ = random_.between(1, decision_ticks);
  int32_t until_gesture_ = random_.between(1, gesture_ticks);
  int32_t until_outfit_ = random_.between(1, outfit_ticks);
  std::optional<uint8_t> epoch_;  // in which `place_` holds
  Tick seen_tick_ = no_tick;
  Place place_;
};

}  // namespace

std::unique_ptr<Habit> make_wanderer(uint64_t seed, const Square& square) {
  return std::make_unique<Wanderer>(seed, square);
}

}  // namespace troupe::load
