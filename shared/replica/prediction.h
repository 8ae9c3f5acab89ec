#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "shared/replica/client.h"
#include "shared/replica/smooth_clock.h"

// Moving the client's own character without waiting for the server.
namespace troupe {

// What the player is doing with the controls now.
struct PlayerControls {
  Intent intent;
  SignedAngle head = 0;
  SignedAngle head_yaw = 0;

  bool operator==(const PlayerControls&) const = default;
};

// Which placement of the character an input belongs to. It changes with a join or a teleport.
struct PlacementId {
  uint64_t joins = 0;
  uint8_t epoch = 0;

  bool operator==(const PlacementId&) const = default;
};

struct Prediction {
  Moment moment;
  int64_t time_ms = 0;          // the server's time that it is for, to derive the activity with
  bool snapped = false;         // the character was placed anew, so a camera should cut
  std::optional<Moment> mount;  // if the character steers one
};

// For `simulated` movement. It runs far enough ahead of the server for its inputs to arrive in
// time, and replays those not yet confirmed with the server's own step.
class Predictor {
 public:
  // Once a render frame. It sends at most one Input a tick, and only when the controls have
  // changed. Nothing unless the client is playing.
  std::optional<Prediction> update(Client& client, const PlayerControls& controls, int64_t now_ms);

  // How often the server's position was not the predicted one, teleports aside.
  uint64_t corrections() const { return corrections_; }

 private:
  struct SentInput {
    Tick tick = 0;
    PlayerControls controls;
  };

  // One that is drawn from when it was asked for, and not from when the server confirms it.
  struct OwnJump {
    uint64_t seq = 0;
    int64_t start_ms = 0;
    Tick server_tick = no_tick;
  };

  void restart(const Replica& replica);
  void reconcile(const Replica& replica);
  void close_tick(Client& client, const PlayerControls& controls, Tick tick);
  void draft_open_tick(Client& client, const PlayerControls& controls);
  void draw_own_jump(const Client& client, int64_t time_ms, Pose& pose);
  void weigh(const Client& client);
  Moment replay(const Replica& replica, const PlayerControls& controls, int64_t time_ms);

  SmoothClock clock_;
  PlacementId placement_;
  PlayerControls held_;             // by the server, at the confirmed tick
  std::vector<SentInput> pending_;  // sent, and not yet applied by then
  bool must_send_ = false;          // the server may have let go of the controls
  Tick closed_tick_ = no_tick;      // the last whose input is settled
  std::optional<SentInput> draft_;

  uint64_t seen_jump_seq_ = 0;
  std::optional<OwnJump> jump_;

  Tick path_start_ = no_tick;
  std::vector<Vec3> path_;  // predicted, a tick each, up to the closed tick
  uint64_t corrections_ = 0;

  int64_t last_time_ms_ = 0;
  Vec3 last_position_;  // at that time, before smoothing
  Vec3 error_;          // added to what is drawn, and fading

  const Content* weighed_content_ = nullptr;
  uint64_t weighed_revision_ = 0;
  bool overloaded_ = false;
};

// For `reported` movement, where the game's own physics moves the character.
class Reporter {
 public:
  // Once a render frame. It sends at most one Input a tick, and none while nothing moves. After a
  // join, teleport or correction it sends nothing and gives the position that the game must take.
  std::optional<Vec3> update(Client& client, const PlayerControls& controls, const Report& report,
                             int64_t now_ms);

 private:
  SmoothClock clock_;
  PlacementId placement_;
  std::optional<Input> sent_;
};

}  // namespace troupe
