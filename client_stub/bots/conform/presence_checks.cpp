#include <algorithm>

#include "client_stub/bots/conform/scene.h"
#include "shared/core/geometry.h"

namespace troupe::bots {
namespace {

void require_agreement(Scene& scene, Client& witness, Client& actor, Tick tick) {
  const PublicState own = scene.seen_at(actor, actor, tick);
  require(scene.seen_at(witness, actor, tick) == own, "{} and {} differ about {} at tick {}.",
          own.name, witness.sheet().name, own.name, tick);
}

void agree_at_tick(Scene& scene) {
  Client& actor = scene.enter(Role::actor);
  Client& witness = scene.enter_beside(Role::witness, actor);
  const Motion before = own_state(actor).motion;
  const Tick first = scene.must(actor, cmd::Head{.pitch = 2048}).tick;
  Tick last = first;
  bool moved = false;
  // Round a square, so that it ends near where it began.
  for (const int degrees : {30, 120, 210, 300}) {
    const Angle heading = angle_from_degrees(degrees);
    last = scene.must(actor, cmd::Walk{{heading, heading, Gait::walk, full_speed}}).tick;
    scene.until("three ticks", [&] { return actor.replica().tick() >= last + 3; });
    moved = moved || own_state(actor).motion.position != before.position;
  }
  last = scene.must(actor, cmd::Stop{}).tick;
  require(moved, "A walk in each of four directions did not move the character.");
  scene.catch_up(witness);
  const Tick oldest = std::max(actor.replica().oldest_tick(), witness.replica().oldest_tick());
  for (Tick tick = std::max(first, oldest); tick <= last; ++tick) {
    require_agreement(scene, witness, actor, tick);
  }
}

void late_joiner(Scene& scene) {
  Client& actor = scene.enter(Role::actor);
  const Table<EmoteDef>& emotes = content_of(actor).emotes;
  const auto held = std::find_if(emotes.begin(), emotes.end(),
                                 [](const EmoteDef& emote) { return emote.duration_ticks == 0; });
  const Pose before = own_state(actor).pose;
  if (held == emotes.end() || before.swimming) {
    scene.must(actor, cmd::SetStance{Stance::crouch});
  } else {
    scene.must(actor, cmd::Emote{held->key});
  }
  require(own_state(actor).pose != before, "The command was accepted, but changed nothing.");

  Client& latecomer = scene.enter_beside(Role::latecomer, actor);
  require_agreement(scene, latecomer, actor, latecomer.replica().tick());
  for (const SeenEvent& event : latecomer.replica().take_events()) {
    require(event.entity != actor.replica().self(), "The latecomer was sent an old {} event.",
            event.kind);
  }
  scene.must(actor, cmd::SetStance{Stance::stand});
}

std::vector<ActionEvent> take_events_of(Client& witness, EntityId entity) {
  std::vector<ActionEvent> events;
  for (const SeenEvent& seen : witness.replica().take_events()) {
    if (seen.entity == entity) events.push_back(seen.event);
  }
  return events;
}

void events_in_order(Scene& scene) {
  Client& actor = scene.enter(Role::actor);
  Client& witness = scene.enter_beside(Role::witness, actor);
  const uint32_t seq_before = own_state(actor).event_seq;
  // Sent together, so that several fall in one tick.
  const std::vector stances = {Stance::crouch, Stance::prone,  Stance::stand,
                               Stance::prone,  Stance::crouch, Stance::stand};
  uint64_t last = 0;
  for (const Stance stance : stances) last = Flock::send(actor, cmd::SetStance{stance});
  scene.await_reply(actor, last);
  scene.catch_up(witness);

  const std::vector<ActionEvent> seen = take_events_of(witness, actor.replica().self());
  require(seen.size() == stances.size(), "{} changes of stance gave {} events.", stances.size(),
          seen.size());
  for (size_t index = 0; index < seen.size(); ++index) {
    const ActionEvent& event = seen[index];
    require(event.kind == EventKind::stance && event.key == static_cast<uint16_t>(stances[index]) &&
                event.seq == static_cast<uint32_t>(seq_before + index + 1),
            "Event {} of {} is not the one that was due.", index + 1, seen.size());
  }
  require(take_events_of(actor, actor.replica().self()) == seen,
          "The owner got other events than the observer.");
}

FixtureDef nearest_free_seat(const Client& client) {
  const Content& content = content_of(client);
  const auto characters = client.replica().characters();
  const auto away = [&](const FixtureDef& fixture) {
    return ground_distance_squared(own_state(client).motion.position, fixture.position);
  };
  const FixtureDef* nearest = nullptr;
  for (const FixtureDef& fixture : content.fixtures) {
    if (fixture.kind != FixtureKind::seat || fixture.zone != client.replica().zone()) continue;
    const EntityId seat = content.find_fixture(fixture.zone, fixture.key);
    const bool taken = std::any_of(characters.begin(), characters.end(),
                                   [&](const PublicState* who) { return who->pose.seat == seat; });
    if (!taken && (nearest == nullptr || away(fixture) < away(*nearest))) nearest = &fixture;
  }
  if (nearest == nullptr) throw Skipped("The zone has no free seat.");
  return *nearest;
}

void seat_taken(Scene& scene) {
  Client& actor = scene.enter(Role::actor);
  const FixtureDef seat = nearest_free_seat(actor);
  Client& witness = scene.enter(Role::witness);
  for (Client* client : {&actor, &witness}) {
    scene.walk_near(*client, seat.position, content_of(actor).rules.reach_mm);
  }
  const Reply sat = scene.ask(actor, cmd::Sit{seat.key});
  if (sat.refusal && sat.refusal->code == Error::seat_taken) throw Skipped(sat.refusal->message);
  require(!sat.refusal, "`sit` was refused: {}", describe(sat.refusal));
  scene.require_refusal(witness, cmd::Sit{seat.key}, Error::seat_taken);
  scene.require_refusal(actor, cmd::Jump{}, Error::wrong_posture);

  const EntityId sitter = actor.replica().self();
  scene.must(actor, cmd::Quit{});
  scene.catch_up(witness);
  require(witness.replica().find(sitter) == nullptr, "A character that quit is still in view.");
  scene.must(witness, cmd::Sit{seat.key});
}

void state_hash(Scene& scene) {
  Client& actor = scene.enter(Role::actor);
  const Client& witness = scene.enter_beside(Role::witness, actor);
  const ReplicaCounters& counters = witness.replica().counters();
  const uint64_t wanted = counters.hashes_checked + 2;
  const Tick deadline = witness.replica().tick() + 5 * Tick{ticks_per_second};
  for (Angle yaw = 0; counters.hashes_checked < wanted; yaw += full_turn / 3) {
    require(witness.replica().tick() < deadline, "Fewer than 2 state hashes came in 5 s.");
    scene.must(actor, cmd::Face{yaw});
    scene.run_for(tick_ms);
  }
  require(counters.mismatches == 0, "{} state hashes did not match.", counters.mismatches);
}

}  // namespace

std::vector<Check> presence_checks() {
  return {
      {"agree_at_tick", "Owner and observer agree at every tick of a walk", agree_at_tick},
      {"late_joiner", "A latecomer gets the same state, and no old event", late_joiner},
      {"events_in_order", "Events of one tick each come once, in order", events_in_order},
      {"seat_taken", "A seat holds one, and is free once its sitter quits", seat_taken},
      {"state_hash", "Frames carry state hashes, and they match", state_hash},
  };
}

}  // namespace troupe::bots
