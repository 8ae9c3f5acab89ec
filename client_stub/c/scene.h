#pragma once

#include <troupe/troupe.h>

#include <array>
#include <optional>
#include <vector>

#include "shared/replica/interpolation.h"
#include "shared/replica/prediction.h"

namespace troupe::c_api {

// Where to draw everyone: the player by prediction or by the game's reports, the rest by
// interpolation.
class Scene {
 public:
  void set_controls(const PlayerControls& controls);
  // Leaves the character to the server, until the controls change.
  void release_controls();
  // True if the character was placed anew, and the report dropped.
  bool report(Client& client, const Report& report, int64_t now_ms);
  void update(Client& client, int64_t now_ms);

  // The rows hold until the next call, and their strings until the replica changes.
  const std::vector<troupe_character>& characters(const Client& client);
  uint64_t corrections() const { return earlier_corrections_ + predictor_.corrections(); }

 private:
  std::optional<Prediction> own_moment(const Client& client, const PublicState& own) const;
  Prediction drawn(const Client& client, const PublicState& seen) const;

  std::optional<PlayerControls> controls_;
  bool released_ = false;
  Predictor predictor_;
  uint64_t earlier_corrections_ = 0;
  Reporter reporter_;
  RenderClock clock_;
  std::optional<int64_t> time_ms_;  // that the others are drawn at

  // What follows holds only for this placement and content.
  PlacementId placement_;
  std::shared_ptr<const Content> content_;
  std::optional<Prediction> prediction_;
  std::optional<Vec3> reported_position_;
  bool snapped_ = false;

  PublicState scratch_;
  std::vector<troupe_character> rows_;
  std::array<const char*, max_public_vitals> vital_keys_{};  // every row points here
};

bool has_reported_movement(const Replica& replica);
std::vector<troupe_region> region_rows(const Content& content, const Figure& figure);
std::vector<troupe_attachment> attachment_rows(const Content& content, const Figure& figure);

}  // namespace troupe::c_api
