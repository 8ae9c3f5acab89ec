#include "client_stub/c/scene.h"

#include "shared/core/hash.h"
#include "shared/derive/activity.h"
#include "shared/derive/appearance.h"

namespace troupe::c_api {
namespace {

// Every view that derivation gives is of a whole string or literal, so a NUL follows it.
const char* c_text(std::string_view text) {
  return text.empty() ? "" : text.data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
}

double from_milli(int64_t value) {
  return static_cast<double>(value) / milli_one;
}

double degrees(int32_t angle) {
  return angle * 360.0 / full_turn;
}

void write_metres(const Vec3& position_mm, double* to) {
  to[0] = from_milli(position_mm.x);
  to[1] = from_milli(position_mm.y);
  to[2] = from_milli(position_mm.z);
}

void write_rotation(const std::array<int32_t, 4>& millionths, double* to) {
  for (const int32_t part : millionths) *to++ = part / 1e6;
}

uint32_t flag_if(bool condition, uint32_t flag) {
  return condition ? flag : 0;
}

PlacementId placement_of(const Client& client) {
  return {client.counters().joins, client.replica().epoch()};
}

// Of keys and not of rows, which new content can move. The vitals are left out: they change often,
// and the row has them.
uint64_t facts_key(const Content& content, const Status& status) {
  const auto& [vitals, effects, tags, properties, piece_properties, speed_percent] = status;
  if (effects.empty() && tags.empty() && properties.empty() && piece_properties.empty()) return 0;
  Fnv1a hash;
  hash.number(effects.size(), 2).number(tags.size(), 2).number(properties.size(), 2);
  for (const Ref<EffectDef> effect : effects) hash.text(content.effects[effect].key);
  for (const Ref<TagDef> tag : tags) hash.text(content.tags[tag].key);
  for (const auto* list : {&properties, &piece_properties}) {
    for (const auto& [piece, property, value] : *list) {
      hash.number(piece, 1).text(content.properties[property].key);
      hash.number(static_cast<uint64_t>(value.number), 8).text(value.text);
    }
  }
  return hash.value();
}

// `state` is `seen` as it is at `time_ms`. The row points into `seen`, which lasts.
troupe_character character_row(const Content& content, const PublicState& seen,
                               const PublicState& state, int64_t time_ms) {
  const Tick tick = divide_floor(time_ms, tick_ms);
  const Appearance look = appearance(content, seen.figure);
  const Activity doing = activity(content, state, tick);
  const Pose& pose = state.pose;
  const auto seconds = [](Tick ticks, int64_t more_ms = 0) {
    return ticks == no_tick ? -1 : from_milli(ticks * tick_ms + more_ms);
  };
  const int64_t into_tick_ms = time_ms - tick * tick_ms;
  const UpperLayer& upper = doing.upper;
  troupe_character row{
      .entity = seen.entity.value,
      .appearance_key = look.key,
      .seat = pose.seat.value,
      .carrying = pose.carrying.value,
      .yaw = degrees(state.motion.yaw),
      .heading = degrees(state.motion.heading),
      .speed = from_milli(state.motion.speed_mm_s),
      .head_pitch = degrees(doing.head),
      .head_yaw = degrees(doing.head_yaw),
      .scale = from_milli(look.scale),
      .rate = from_milli(doing.rate),
      .elapsed = seconds(doing.elapsed_ticks, into_tick_ms),
      .crossfade = from_milli(doing.crossfade_ms),
      .name = seen.name.c_str(),
      .body = look.body->key.c_str(),
      .stance = c_text(name_of(pose.stance)),
      .posture = doing.posture.empty() ? "upright" : c_text(doing.posture),
      .state = content.states[doing.state].key.c_str(),
      .clip = c_text(doing.clip),
      .facing = c_text(facing_names.at(static_cast<size_t>(doing.facing))),
      .flags = flag_if(seen.corpse, TROUPE_IS_CORPSE) | flag_if(pose.dead(), TROUPE_IS_DEAD) |
               flag_if(pose.airborne(), TROUPE_IS_AIRBORNE) |
               flag_if(pose.swimming, TROUPE_IS_SWIMMING) |
               flag_if(pose.guard, TROUPE_IS_GUARDING) | flag_if(doing.loop, TROUPE_IS_LOOPING) |
               flag_if(doing.stowed, TROUPE_IS_STOWED) |
               flag_if(upper.loop, TROUPE_IS_UPPER_LOOPING),
      .facts_key = facts_key(content, seen.status),
      .vital_percents = seen.status.vitals.data(),
      .vital_count = static_cast<uint32_t>(seen.status.vitals.size()),
      .mount = pose.riding.mount.value,
      .length = seconds(doing.length_ticks),
      .fade = from_milli(doing.fade_ms),
      .upper_elapsed = seconds(upper.elapsed_ticks, into_tick_ms),
      .upper_length = seconds(upper.length_ticks),
      .upper_fade = from_milli(upper.fade_ms),
      .upper_state = upper.state ? content.states[upper.state].key.c_str() : "",
      .upper_clip = c_text(upper.clip),
  };
  write_metres(state.motion.position, row.position);
  return row;
}

}  // namespace

bool has_reported_movement(const Replica& replica) {
  return replica.content()->zones[replica.zone()].movement == MovementMode::reported;
}

void Scene::set_controls(const PlayerControls& controls) {
  if (controls_ != controls) released_ = false;
  controls_ = controls;
}

void Scene::release_controls() {
  released_ = true;
  earlier_corrections_ = corrections();
  predictor_ = {};
  prediction_.reset();
}

bool Scene::report(Client& client, const Report& report, int64_t now_ms) {
  if (client.status() != ClientStatus::playing) return false;
  const std::optional<Vec3> placed =
      reporter_.update(client, controls_.value_or(PlayerControls{}), report, now_ms);
  reported_position_ = placed.value_or(report.position);
  return placed.has_value();
}

void Scene::update(Client& client, int64_t now_ms) {
  snapped_ = false;
  if (client.status() != ClientStatus::playing) return;
  time_ms_ = clock_.update(client, now_ms);
  snapped_ = placement_ != placement_of(client);
  placement_ = placement_of(client);
  content_ = client.replica().content();
  const bool reported = has_reported_movement(client.replica());
  if (snapped_ || !reported) reported_position_.reset();
  prediction_.reset();
  if (controls_ && !released_ && !reported) {
    prediction_ = predictor_.update(client, *controls_, now_ms);
  }
}

// Nothing if the player is drawn as the others are.
std::optional<Prediction> Scene::own_moment(const Client& client, const PublicState& own) const {
  const Replica& replica = client.replica();
  Prediction confirmed{{own.motion, own.pose}, replica.tick() * tick_ms};
  if (placement_ != placement_of(client) || content_ != replica.content()) return confirmed;
  if (!has_reported_movement(replica)) {
    return prediction_ || !snapped_ ? prediction_ : std::optional(confirmed);
  }
  if (reported_position_) confirmed.moment.motion.position = *reported_position_;
  confirmed.time_ms = std::max(confirmed.time_ms, time_ms_.value_or(0));
  return confirmed;
}

// The player, and a mount that it steers, are ahead of the rest.
Prediction Scene::drawn(const Client& client, const PublicState& seen) const {
  const Replica& replica = client.replica();
  const PublicState& self = *replica.find(replica.self());
  if (&seen == &self || seen.entity == self.pose.riding.mount) {
    const std::optional<Prediction> own = own_moment(client, self);
    if (own && &seen == &self) return *own;
    if (own && own->mount) return {*own->mount, own->time_ms};
  }
  const int64_t time_ms = time_ms_.value_or(replica.tick() * tick_ms);
  return {interpolate(replica, seen.entity, time_ms).value_or(Moment{seen.motion, seen.pose}),
          time_ms};
}

const std::vector<troupe_character>& Scene::characters(const Client& client) {
  const Replica& replica = client.replica();
  rows_.clear();
  if (replica.characters().empty()) return rows_;  // there may be no content yet
  const Content& content = *replica.content();
  for (size_t index = 0; index < content.public_vitals.size(); ++index)
    vital_keys_.at(index) = content.vitals[content.public_vitals[index]].key.c_str();
  for (const PublicState* seen : replica.characters()) {
    const bool self = seen->entity == replica.self();
    const Prediction shown = drawn(client, *seen);
    scratch_ = *seen;
    scratch_.motion = shown.moment.motion;
    scratch_.pose = shown.moment.pose;
    // Wherever its mount is drawn, a rider is on it.
    const Riding& riding = scratch_.pose.riding;
    if (const PublicState* mount = riding ? replica.find(riding.mount) : nullptr)
      scratch_.motion = carried_by(drawn(client, *mount).moment.motion, riding.def(content));
    rows_.push_back(character_row(content, *seen, scratch_, shown.time_ms));
    rows_.back().vital_keys = vital_keys_.data();
    if (self) rows_.back().flags |= TROUPE_IS_SELF | flag_if(snapped_, TROUPE_IS_SNAPPED);
  }
  return rows_;
}

std::vector<troupe_region> region_rows(const Content& content, const Figure& figure) {
  std::vector<troupe_region> rows;
  const Appearance look = appearance(content, figure);
  for (const RegionLook& drawn : look.regions) {
    rows.push_back({.region = drawn.region->key.c_str(),
                    .asset = c_text(drawn.asset),
                    .item = drawn.item != nullptr ? drawn.item->key.c_str() : "",
                    .condition = c_text(drawn.condition),
                    .dye = {drawn.dye[0], drawn.dye[1], drawn.dye[2]},
                    .palette = drawn.palette});
  }
  return rows;
}

std::vector<troupe_attachment> attachment_rows(const Content& content, const Figure& figure) {
  static const Socket no_socket;
  static const StowSocket nowhere;
  std::vector<troupe_attachment> rows;
  const Appearance look = appearance(content, figure);
  for (const Attachment& piece : look.attachments) {
    const Socket& socket = piece.socket != nullptr ? *piece.socket : no_socket;
    const StowSocket& stowed = socket.stowed ? *socket.stowed : nowhere;
    troupe_attachment row{.fit = from_milli(piece.fit),
                          .slot = content.slots[piece.slot].key.c_str(),
                          .item = piece.item->key.c_str(),
                          .mesh = piece.look->asset.c_str(),
                          .socket = socket.key.c_str(),
                          .bone = socket.bone.c_str(),
                          .condition = c_text(piece.condition),
                          .problem = c_text(name_of(piece.problem)),
                          .dye = {piece.dye[0], piece.dye[1], piece.dye[2]},
                          .loose = piece.loose,
                          .stowed_socket = stowed.key.c_str(),
                          .stowed_bone = stowed.bone.c_str()};
    write_metres(piece.origin, row.origin);
    write_rotation(socket.rotation_millionths, row.rotation);
    write_metres(stowed.origin, row.stowed_origin);
    write_rotation(stowed.rotation_millionths, row.stowed_rotation);
    rows.push_back(row);
  }
  return rows;
}

}  // namespace troupe::c_api
