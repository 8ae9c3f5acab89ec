// The calls of a render loop: controls and reports in, rows out.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>

#include "client_stub/c/boundary.h"
#include "client_stub/c/session.h"

using namespace troupe;
using namespace troupe::c_api;

namespace {

// The sizes of the rows in API version 1. They stay as they are when members are added.
constexpr size_t first_character_size = offsetof(troupe_character, flags) + sizeof(uint32_t);
constexpr size_t first_region_size = offsetof(troupe_region, palette) + 1;
constexpr size_t first_attachment_size = offsetof(troupe_attachment, loose) + 1;
constexpr size_t max_row_size = 4096;

// Any finite number that is not absurd. Angles wrap, and speeds are capped.
constexpr double max_magnitude = 1e9;
constexpr double max_metres = max_coordinate_mm / 1000.0;

static_assert(static_cast<int>(Gait::walk) == TROUPE_GAIT_WALK &&
              static_cast<int>(Gait::run) == TROUPE_GAIT_RUN &&
              static_cast<int>(Gait::sprint) == TROUPE_GAIT_SPRINT);

Milli to_milli(double value) {
  return std::llround(value * milli_one);
}

Angle to_angle(double degrees) {
  return angle_from_millidegrees(to_milli(degrees));
}

int32_t to_speed(double metres_per_second) {
  return static_cast<int32_t>(
      std::clamp<Milli>(to_milli(metres_per_second), -max_speed_mm_s, max_speed_mm_s));
}

// A caller's row may be shorter or longer than ours, by the version of its header.
template <class Row>
Result<int32_t> fill(const std::vector<Row>& from, size_t first_size, Row* rows, size_t capacity,
                     size_t row_size) {
  TROUPE_TRY(check_buffer(rows, capacity, "rows"));
  if (row_size < first_size || row_size > max_row_size) {
    return refuse(Error::bad_request, "`row_size` is {}, but a row has {} bytes.", row_size,
                  sizeof(Row));
  }
  for (size_t index = 0; index < std::min(from.size(), capacity); ++index) {
    char* to = reinterpret_cast<char*>(rows) + index * row_size;
    std::memset(to, 0, row_size);
    std::memcpy(to, &from[index], std::min(row_size, sizeof(Row)));
  }
  return static_cast<int32_t>(from.size());
}

// Fills the rows that `make` gives for one character's figure.
template <class Row, class Make>
int32_t fill_for(troupe_client client, uint64_t entity, const Make& make, size_t first_size,
                 Row* rows, size_t capacity, size_t row_size) {
  return with_session(client, [&](Session& session) -> Result<int32_t> {
    const Replica& replica = session.client().replica();
    const PublicState* state = replica.find(EntityId{entity});
    if (state == nullptr) return refuse(Error::not_found, "Entity {} is not in view.", entity);
    return fill(make(*replica.content(), state->figure), first_size, rows, capacity, row_size);
  });
}

}  // namespace

int32_t troupe_client_set_controls(troupe_client client, double heading, double facing,
                                   int32_t gait, double speed, double head_pitch, double head_yaw) {
  return with_session(client, [&](Session& session) -> Result<int32_t> {
    TROUPE_TRY(check_range(heading, "heading", -max_magnitude, max_magnitude));
    TROUPE_TRY(check_range(facing, "facing", -max_magnitude, max_magnitude));
    TROUPE_TRY(check_range(gait, "gait", TROUPE_GAIT_WALK, TROUPE_GAIT_SPRINT));
    TROUPE_TRY(check_range(speed, "speed", 0, max_magnitude));
    TROUPE_TRY(check_range(head_pitch, "head_pitch", -max_magnitude, max_magnitude));
    TROUPE_TRY(check_range(head_yaw, "head_yaw", -max_magnitude, max_magnitude));
    session.scene.set_controls({
        .intent = {to_angle(heading), to_angle(facing), static_cast<Gait>(gait), to_speed(speed)},
        .head = static_cast<SignedAngle>(to_angle(head_pitch)),
        .head_yaw = static_cast<SignedAngle>(to_angle(head_yaw)),
    });
    return TROUPE_OK;
  });
}

int32_t troupe_client_report(troupe_client client, double x, double y, double z, double velocity_x,
                             double velocity_y, double velocity_z, uint32_t flags) {
  return with_session(client, [&](Session& session) -> Result<int32_t> {
    for (const double part : {x, y, z}) {
      TROUPE_TRY(check_range(part, "position", -max_metres, max_metres));
    }
    for (const double part : {velocity_x, velocity_y, velocity_z}) {
      TROUPE_TRY(check_range(part, "velocity", -max_magnitude, max_magnitude));
    }
    TROUPE_TRY(check_range(flags, "flags", 0, TROUPE_REPORT_AIRBORNE | TROUPE_REPORT_SWIMMING));
    TROUPE_TRY(session.require_world());
    if (!has_reported_movement(session.client().replica())) {
      return refuse(Error::bad_request,
                    "This zone's movement is simulated, so it takes no report.");
    }
    const auto mm = [](double metres) { return static_cast<int32_t>(to_milli(metres)); };
    const Report report{
        .position = {mm(x), mm(y), mm(z)},
        .velocity_mm_s = {to_speed(velocity_x), to_speed(velocity_y), to_speed(velocity_z)},
        .airborne = (flags & TROUPE_REPORT_AIRBORNE) != 0,
        .swimming = (flags & TROUPE_REPORT_SWIMMING) != 0,
    };
    return session.scene.report(session.client(), report, session.now_ms()) ? 1 : 0;
  });
}

int32_t troupe_client_characters(troupe_client client, troupe_character* rows, size_t capacity,
                                 size_t row_size) {
  return with_session(client, [&](Session& session) {
    return fill(session.scene.characters(session.client()), first_character_size, rows, capacity,
                row_size);
  });
}

int32_t troupe_client_regions(troupe_client client, uint64_t entity, troupe_region* rows,
                              size_t capacity, size_t row_size) {
  return fill_for(client, entity, region_rows, first_region_size, rows, capacity, row_size);
}

int32_t troupe_client_attachments(troupe_client client, uint64_t entity, troupe_attachment* rows,
                                  size_t capacity, size_t row_size) {
  return fill_for(client, entity, attachment_rows, first_attachment_size, rows, capacity, row_size);
}
