#include "shared/replica/prediction.h"

#include <algorithm>
#include <array>
#include <utility>

#include "shared/core/geometry.h"
#include "shared/replica/interpolation.h"
#include "shared/sheet/stats.h"

namespace troupe {
namespace {

// An input names a tick that closed up to a tick ago; the rest is margin.
constexpr int64_t extra_lead_ms = tick_ms + tick_ms / 2;
constexpr int64_t max_lead_ms = (max_input_lead_ticks - 4) * tick_ms;
// With no word from the server for longer, the character stops where it is.
constexpr Tick max_replay_ticks = max_input_lead_ticks + ticks_per_second;
constexpr int64_t fade_ms = 100;
constexpr int64_t max_smoothed_mm = 2000;

constexpr auto axes = std::to_array({&Vec3::x, &Vec3::y, &Vec3::z});

PlacementId placement_of(const Client& client) {
  return {client.counters().joins, client.replica().epoch()};
}

int64_t leading_time_ms(const Client& client, int64_t now_ms) {
  return client.server_time_ms(now_ms) +
         std::min(client.rtt_ms() + client.jitter_ms() + extra_lead_ms, max_lead_ms);
}

const PublicState& own_state(const Replica& replica) {
  const PublicState* own = replica.find(replica.self());
  TROUPE_ASSERT(own != nullptr);  // a replica refuses any frame that leaves it out
  return *own;
}

// Whom the player's controls move: its character, or the mount that it steers.
const PublicState& moved_state(const Replica& replica) {
  const PublicState& own = own_state(replica);
  const Riding& riding = own.pose.riding;
  const PublicState* mount =
      riding && riding.def(*replica.content()).steers ? replica.find(riding.mount) : nullptr;
  return mount != nullptr ? *mount : own;
}

Input input_for(const Client& client, const PlayerControls& controls, Tick tick) {
  return {.tick = tick,
          .epoch = client.replica().epoch(),
          .intent = controls.intent,
          .head = controls.head,
          .head_yaw = controls.head_yaw};
}

void step(const Replica& replica, const PlayerControls& controls, bool overloaded, Tick tick,
          Moment& moment) {
  const Content& content = *replica.content();
  Pose& pose = moment.pose;
  Pace pace{overloaded, replica.speed_percent()};
  if (const PublicState& moved = moved_state(replica); moved.entity != replica.self()) {
    pace = {false, pace.speed_percent == 0 ? 0 : moved.status.speed_percent.value_or(0)};
  } else if (!pose.dead()) {
    aim_head(content.rules, controls.head, controls.head_yaw, pose);
  }
  if (pose.airborne() && tick - pose.jump_tick >= content.rules.jump_ticks)
    pose.jump_tick = no_tick;
  steer(content.rules, content.zones[replica.zone()], controls.intent, pace, moment.motion, pose);
}

// What was predicted is the mount, which carries its driver.
void seat_driver(const Replica& replica, const PlayerControls& controls, Prediction& prediction) {
  const Content& content = *replica.content();
  Pose pose = own_state(replica).pose;
  aim_head(content.rules, controls.head, controls.head_yaw, pose);
  prediction.mount = prediction.moment;
  prediction.moment = {carried_by(prediction.mount->motion, pose.riding.def(content)), pose};
}

}  // namespace

std::optional<Prediction> Predictor::update(Client& client, const PlayerControls& controls,
                                            int64_t now_ms) {
  if (client.status() != ClientStatus::playing) return std::nullopt;
  const Replica& replica = client.replica();
  const int64_t time_ms = clock_.follow(now_ms, leading_time_ms(client, now_ms));
  const bool snapped = placement_ != placement_of(client);
  placement_ = placement_of(client);
  if (client.draft_input(std::nullopt) && draft_) pending_.push_back(*draft_);
  if (snapped) restart(replica);
  weigh(client);
  reconcile(replica);
  close_tick(client, controls, divide_floor(time_ms, tick_ms));
  draft_open_tick(client, controls);

  // Whatever has changed our idea of where the last frame was is faded in, not jumped to.
  const Vec3 revised = replay(replica, controls, last_time_ms_).motion.position;
  const int64_t elapsed_ms = time_ms - last_time_ms_;
  for (const auto axis : axes) error_.*axis += last_position_.*axis - revised.*axis;
  if (snapped || elapsed_ms < 0 || distance_mm({}, error_) > max_smoothed_mm) error_ = {};

  Prediction prediction{replay(replica, controls, time_ms), time_ms, snapped};
  last_time_ms_ = time_ms;
  last_position_ = prediction.moment.motion.position;
  const int64_t kept_ms = std::clamp<int64_t>(fade_ms - elapsed_ms, 0, fade_ms);
  for (const auto axis : axes) {
    error_.*axis = static_cast<int32_t>(error_.*axis * kept_ms / fade_ms);
    prediction.moment.motion.position.*axis += error_.*axis;
  }
  if (moved_state(replica).entity != replica.self()) seat_driver(replica, controls, prediction);
  draw_own_jump(client, time_ms, prediction.moment.pose);
  return prediction;
}

void Predictor::restart(const Replica& replica) {
  const PublicState& own = own_state(replica);
  held_ = {.intent = {.facing = own.motion.target_yaw},
           .head = own.pose.head,
           .head_yaw = own.pose.head_yaw};
  pending_.clear();
  path_.clear();
  jump_.reset();
  must_send_ = true;
}

void Predictor::weigh(const Client& client) {
  const Content* content = client.replica().content().get();
  if (content == weighed_content_ && client.sheet_revision() == weighed_revision_) return;
  weighed_content_ = content;
  weighed_revision_ = client.sheet_revision();
  overloaded_ = evaluate(*content, client.sheet()).overloaded;
}

void Predictor::reconcile(const Replica& replica) {
  while (!pending_.empty()) {
    const SentInput& oldest = pending_.front();
    if (oldest.tick <= replica.last_input_tick()) {
      held_ = oldest.controls;
    } else if (oldest.tick < replica.tick() - max_input_lead_ticks ||
               pending_.size() > static_cast<size_t>(2 * max_replay_ticks)) {
      must_send_ = true;  // it was refused or lost
    } else {
      break;
    }
    pending_.erase(pending_.begin());
  }
  const Tick index = replica.tick() - path_start_;
  if (index < 0 || index >= static_cast<Tick>(path_.size())) return;
  // A passenger goes where it is taken.
  const PublicState& moved = moved_state(replica);
  if (moved.pose.riding || path_[static_cast<size_t>(index)] == moved.motion.position) return;
  ++corrections_;
  // A command such as `sit` makes the server drop an intent that the player still holds.
  if (pending_.empty() && held_.intent.speed_mm_s > 0) must_send_ = true;
}

void Predictor::close_tick(Client& client, const PlayerControls& controls, Tick tick) {
  if (tick == closed_tick_) return;
  // If the server's clock has slipped back, this input replaces those for later ticks.
  while (!pending_.empty() && pending_.back().tick >= tick) {
    pending_.pop_back();
    must_send_ = true;
  }
  closed_tick_ = tick;
  const PlayerControls& latest = pending_.empty() ? held_ : pending_.back().controls;
  if (!std::exchange(must_send_, false) && controls == latest) return;
  TROUPE_ASSERT(pending_.empty() || pending_.back().tick < tick);  // `replay` walks them in order
  pending_.push_back({tick, controls});
  client.send_input(input_for(client, controls, tick));
}

// What a command may do depends on whether the character moves. So a start or a stop must reach the
// server before a command that came after it, though its tick has not closed.
void Predictor::draft_open_tick(Client& client, const PlayerControls& controls) {
  draft_.reset();
  if (!pending_.empty() && pending_.back().tick > closed_tick_) return;
  const PlayerControls& latest = pending_.empty() ? held_ : pending_.back().controls;
  if ((controls.intent.speed_mm_s > 0) == (latest.intent.speed_mm_s > 0)) return;
  draft_ = {closed_tick_ + 1, controls};
  client.draft_input(input_for(client, controls, draft_->tick));
}

void Predictor::draw_own_jump(const Client& client, int64_t time_ms, Pose& pose) {
  const Rules& rules = client.replica().content()->rules;
  const replica::JumpRequest& asked = client.last_jump();
  const auto is_airborne = [&] {
    return jump_ && time_ms - jump_->start_ms < int64_t{rules.jump_ticks} * tick_ms;
  };
  if (jump_ && jump_->seq == asked.seq) jump_->server_tick = asked.tick;
  // The server's own showing of it would draw it a second time.
  if (jump_ && pose.jump_tick == jump_->server_tick) pose.jump_tick = no_tick;
  const bool can_jump = client.replica().speed_percent() > 0 && !pose.dead() && !pose.seated() &&
                        pose.stance == Stance::stand;
  if (std::exchange(seen_jump_seq_, asked.seq) != asked.seq && asked.tick == no_tick && can_jump &&
      !pose.swimming && !pose.airborne() && !is_airborne()) {
    jump_ = {asked.seq, time_ms};
  }
  if (jump_ && (!can_jump || (jump_->seq == asked.seq && asked.refused))) jump_.reset();
  if (!jump_) return;

  const Tick start = divide_floor(jump_->start_ms, tick_ms);
  const Tick landed = start + rules.jump_ticks;
  // A jump ends any action, so only one that the server began after it still stands.
  const bool acts = pose.action.kind != ActionKind::none && pose.action.kind != ActionKind::land &&
                    jump_->server_tick != no_tick && pose.action.start >= jump_->server_tick;
  if (is_airborne()) {
    pose.jump_tick = start;
    pose.swimming = false;
    if (!acts) pose.action = {};
  } else if (time_ms >= (landed + rules.land_ticks) * tick_ms) {
    if (jump_->server_tick != no_tick &&
        client.replica().tick() > jump_->server_tick + rules.jump_ticks)
      jump_.reset();
  } else if (!acts && !pose.airborne()) {
    pose.action = {ActionKind::land, no_index, Phase::main, landed, landed + rules.land_ticks};
  }
}

// The tick that is still open takes the controls as they are now, so they show at once.
Moment Predictor::replay(const Replica& replica, const PlayerControls& controls, int64_t time_ms) {
  const Tick confirmed = replica.tick();
  time_ms = std::clamp(time_ms, confirmed * tick_ms, (confirmed + max_replay_ticks) * tick_ms);
  const PublicState& moved = moved_state(replica);
  Moment to{moved.motion, moved.pose};
  Moment from = to;
  path_start_ = confirmed + 1;
  path_.clear();
  const PlayerControls* applied = &held_;
  auto next = pending_.begin();
  for (Tick tick = confirmed + 1; tick <= time_ms / tick_ms + 1; ++tick) {
    for (; next != pending_.end() && next->tick <= tick; ++next) applied = &next->controls;
    from = to;
    step(replica, tick > closed_tick_ ? controls : *applied, overloaded_, tick, to);
    if (tick <= closed_tick_) path_.push_back(to.motion.position);
  }
  // The activity follows the step under way, so a walk starts with the movement.
  const Moment between = blend(from, to, static_cast<int32_t>(time_ms % tick_ms));
  to.motion.position = between.motion.position;
  to.motion.yaw = between.motion.yaw;
  return to;
}

std::optional<Vec3> Reporter::update(Client& client, const PlayerControls& controls,
                                     const Report& report, int64_t now_ms) {
  if (client.status() != ClientStatus::playing) return std::nullopt;
  const Tick tick = divide_floor(clock_.follow(now_ms, leading_time_ms(client, now_ms)), tick_ms);
  if (placement_ != placement_of(client)) {
    placement_ = placement_of(client);
    sent_.reset();
    return own_state(client.replica()).motion.position;
  }
  Input input = input_for(client, controls, sent_ ? sent_->tick : tick);
  input.report = report;
  const bool at_rest = input == sent_ && report.velocity_mm_s == Vec3{};
  const bool too_soon = sent_ && sent_->tick == tick;
  // As in Predictor::draft_open_tick.
  const bool stops =
      too_soon && report.velocity_mm_s == Vec3{} && sent_->report->velocity_mm_s != Vec3{};
  input.tick = tick + 1;
  client.draft_input(stops ? std::optional(input) : std::nullopt);
  if (at_rest || too_soon) return std::nullopt;
  input.tick = tick;
  client.send_input(input);
  sent_ = input;
  return std::nullopt;
}

}  // namespace troupe
