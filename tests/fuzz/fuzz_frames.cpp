// A run of frame packets. After each, refused or not, the replica must be safe to draw.
#include <nlohmann/json.hpp>

#include "server/replication/replicator.h"
#include "shared/command/figure_of.h"
#include "shared/presence/movement.h"
#include "shared/replica/replica.h"
#include "shared/text/look_json.h"
#include "shared/wire/framing.h"
#include "tests/fuzz/fuzz.h"

namespace troupe::fuzz {
namespace {

void add_every_extension(const Content& content, Status& status) {
  const PropertyValue text{PropertyType::text, 0, "Reeds"};
  status.vitals.front() = 87;
  status.effects = {content.effects.find("poison")};
  status.tags = {content.tags.find("stunned")};
  status.properties = {{0, content.properties.find("guild"), text}};
  status.piece_properties = {{1, content.properties.find("maker"), text}};
}

// Bob turns, crouches, is hit, emotes and leaves, in view of Ann and beside a log. Ann is hasted.
Bytes scene(Tick ticks) {
  const Content& content = *keep().content;
  const Ref<ZoneDef> zone = content.zone_or_default("");
  const PublicState ann{.entity = {first_dynamic_entity},
                        .name = "Ann",
                        .figure = figure_of(content, default_sheet()),
                        .status = {.vitals = {100}}};
  PublicState bob = ann;
  bob.entity = {first_dynamic_entity + 1};
  bob.name = "Bob";
  Thing log{.entity = {first_dynamic_entity + 2}, .item = {90}, .key = "log"};
  Replicator replicator;
  Viewer viewer;
  Bytes stream;
  for (Tick tick = 1; tick <= ticks; ++tick) {
    std::vector<ActionEvent> events;
    if (tick % 3 == 0) bob.motion.heading += 5000, bob.motion.speed_mm_s = 1200;
    advance(content.rules, bob.motion);
    if (tick == 4) bob.figure.worn.pop_back(), ++log.count;
    if (tick == 5) bob.pose.stance = Stance::crouch, bob.pose.stance_tick = tick;
    if (tick == 6) {
      add_every_extension(content, bob.status);
      events.push_back({EventKind::hit, no_index, ++bob.event_seq, tick, ann.entity, 13});
    }
    if (tick == 7) {
      bob.pose.action = {ActionKind::emote, 0, Phase::main, tick, tick + 9};
      events.push_back({EventKind::emote, 0, ++bob.event_seq, tick});
    }
    const ReplicatedCharacter characters[] = {{&ann, {}}, {&bob, events}};
    const Thing* const things[] = {&log};
    replicator.begin_tick(tick, keep(), zone, std::span(characters).first(tick < 25 ? 2 : 1),
                          things);
    const FrameRequest request{.self = ann.entity,
                               .last_input_tick = tick / 4,
                               .speed_percent = tick < 8 ? usual_speed_percent : 150'000};
    replicator.write_frame(viewer, request, stream);
  }
  return stream;
}

std::vector<Bytes> frames_seeds() {
  return {scene(1), scene(8), scene(40)};
}

void check_frames(std::span<const uint8_t> input) {
  const Content& content = *keep().content;
  Replica replica;
  replica.set_content(keep().content);
  PacketReader reader(max_server_packet_bytes);
  for (auto packet = reader.next(input); packet && *packet; packet = reader.next(input)) {
    if (!replica.apply((*packet)->payload)) TROUPE_ASSERT(!replica.in_sync());
    for (const PublicState* state : replica.characters()) {
      derive(content, *state, replica.tick());
      TROUPE_ASSERT(look_json(content, *state, replica.tick()).is_object());
    }
    for (const PublicState& state : replica.characters_at(replica.oldest_tick())) {
      derive(content, state, replica.oldest_tick());
    }
  }
}

const Target frames_target("frames", frames_seeds, check_frames);

}  // namespace
}  // namespace troupe::fuzz
