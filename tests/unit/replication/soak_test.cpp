#include <gtest/gtest.h>

#include "shared/core/geometry.h"
#include "shared/core/random.h"
#include "tests/unit/replication/stage.h"

namespace troupe::test {
namespace {

Vec3 somewhere(Random& random, int32_t half_side_mm) {
  return {random.between(-half_side_mm, half_side_mm), 0,
          random.between(-half_side_mm, half_side_mm)};
}

uint16_t any_emote(Random& random) {
  return static_cast<uint16_t>(random.below(pack().emotes.size()));
}

void change_motion(Random& random, Motion& motion) {
  const auto any_angle = [&] { return static_cast<Angle>(random.next() << random.below(8)); };
  if (random.one_in(3)) motion.heading = any_angle();
  if (random.one_in(3)) motion.target_yaw = random.one_in(2) ? motion.heading : any_angle();
  if (random.one_in(3)) motion.speed_mm_s = random.one_in(2) ? 3'500 : random.between(0, 9'000);
  if (random.one_in(3)) motion.climb_mm_s = random.between(-50, 50) * random.between(19, 20);
  if (random.one_in(5)) motion.yaw = random.one_in(2) ? motion.target_yaw : any_angle();
  if (random.one_in(5)) motion.position.z += random.between(-3, 3);
  if (random.one_in(9)) motion.position = somewhere(random, 45'000);
}

void change_pose(Random& random, Tick now, Pose& pose) {
  const auto any_tick = [&] { return random.one_in(3) ? no_tick : now - random.below(90); };
  const auto any_head = [&] { return static_cast<SignedAngle>(random.next() << random.below(8)); };
  if (random.one_in(4)) pose.stance = static_cast<Stance>(random.below(3));
  if (random.one_in(4)) pose.previous_stance = static_cast<Stance>(random.below(3));
  for (Tick* field : {&pose.stance_tick, &pose.jump_tick, &pose.death_tick}) {
    if (random.one_in(6)) *field = any_tick();
  }
  for (EntityId* field : {&pose.carrying, &pose.seat}) {
    if (random.one_in(9)) field->value = random.next() >> random.below(64);
  }
  if (random.one_in(4)) pose.head = any_head();
  if (random.one_in(9)) pose.head_yaw = any_head();
  if (random.one_in(9)) pose.swimming = !pose.swimming;
  if (random.one_in(9)) pose.guard = !pose.guard;
  if (random.one_in(9)) pose.action = {};
  if (random.one_in(4)) {
    pose.action = {ActionKind::emote, any_emote(random), static_cast<Phase>(random.below(3)),
                   any_tick(), any_tick()};
  }
}

void change_figure(Random& random, Figure& figure) {
  static const std::vector<Figure> figures = [] {
    std::vector<Figure> all;
    for (const auto& def : pack().templates) all.push_back(figure_of(pack(), sheet_from(def.key)));
    return all;
  }();
  if (figure.worn.empty() || random.one_in(3)) {
    figure = figures[random.below(figures.size())];
    if (!figure.colors.empty()) figure.colors.back()[1] = static_cast<uint8_t>(random.next());
    figure.scale += random.below(2);
    return;
  }
  const auto piece = figure.worn.begin() + random.below(figure.worn.size());
  piece->dyed = true;
  piece->dye[0] = static_cast<uint8_t>(random.next());
  piece->condition = static_cast<uint8_t>(random.below(pack().rules.conditions.size()));
  if (random.one_in(2)) figure.worn.erase(piece);
}

void change_world(Random& random, uint32_t calm, Stage& stage) {
  stage.move_all();
  for (auto& [entity, actor] : stage.actors) {
    if (random.one_in(calm)) change_motion(random, actor.state.motion);
    if (random.one_in(calm)) change_pose(random, stage.tick, actor.state.pose);
    if (random.one_in(5 * calm)) change_figure(random, actor.state.figure);
    if (random.one_in(20 * calm)) actor.state.name = "Åsa" + std::to_string(random.below(9));
    if (random.one_in(20 * calm)) actor.state.corpse = !actor.state.corpse;
    if (random.one_in(5 * calm)) actor.hidden = !actor.hidden;
    if (random.one_in(20 * calm)) actor.state.event_seq = static_cast<uint32_t>(random.next());
    if (random.one_in(20 * calm))
      actor.zone = pack().zones.find(random.one_in(2) ? "twitch" : "world");
    while (random.one_in(2 * calm)) stage.emit(actor, EventKind::emote, any_emote(random));
  }
  if (random.one_in(calm)) stage.add(somewhere(random, 45'000));
  const uint64_t leaver = stage.next_entity - 1 - random.below(10);
  if (random.one_in(calm)) stage.actors.erase(leaver);
  const uint64_t thing = 1 + random.below(20);
  if (random.one_in(calm)) stage.things.erase(thing);
  if (random.one_in(calm)) {
    stage.things[thing] = {{thing},
                           somewhere(random, 45'000),
                           {random.next() >> 1},
                           random.one_in(2) ? "log" : "crate",
                           random.between(1, 60'000)};
  }
  for (Watcher& watcher : stage.watchers) {
    if (random.one_in(20 * calm)) watcher.viewer.restart();
    if (random.one_in(10 * calm)) ++watcher.request.epoch;
    if (random.one_in(3 * calm)) watcher.request.last_input_tick = stage.tick - random.below(5);
  }
}

// What one watcher should hold, worked out the slow and simple way.
struct Model {
  std::map<Tick, std::vector<PublicState>> characters;
  std::vector<Thing> things;
  std::multimap<uint64_t, ActionEvent> events;

  template <class T>
  static bool sees(const Actor& self, const std::vector<T>& before, EntityId entity,
                   const Vec3& position) {
    const bool saw = std::any_of(before.begin(), before.end(),
                                 [&](const T& value) { return value.entity == entity; });
    const int64_t reach_mm = pack().zones[self.zone].view_radius_mm + (saw ? 1'000 : 0);
    return ground_distance_squared(self.state.motion.position, position) <= reach_mm * reach_mm;
  }

  void look(const Stage& stage, const Actor& self) {
    for (const auto& [entity, actor] : stage.actors) {
      if (actor.zone != self.zone || (actor.hidden && &actor != &self)) continue;
      if (!sees(self, characters[stage.tick], {entity}, actor.state.motion.position)) continue;
      characters[stage.tick + 1].push_back(actor.state);
      for (const ActionEvent& event : actor.events) events.emplace(entity, event);
    }
    const std::vector<Thing> before = std::exchange(things, {});
    for (const auto& [entity, thing] : stage.things) {
      if (self.zone == stage.zone && sees(self, before, {entity}, thing.position)) {
        things.push_back(thing);
      }
    }
  }
};

void expect_same(Random& random, Tick first_tick, Model& model, const Watcher& watcher) {
  const Replica& replica = watcher.replica;
  ASSERT_EQ(replica.characters_at(replica.tick()), model.characters[replica.tick()]);
  const Tick past = std::max(first_tick, replica.tick() - random.below(random.one_in(2) ? 7 : 201));
  ASSERT_EQ(replica.characters_at(past), model.characters[past]) << past;
  std::vector<Thing> things;
  for (const Thing* thing : replica.things()) things.push_back(*thing);
  ASSERT_EQ(things, model.things);
  ASSERT_EQ(replica.epoch(), watcher.request.epoch);
  ASSERT_EQ(replica.last_input_tick(), watcher.request.last_input_tick);
}

TEST(Soak, EveryViewerEqualsTheTruthAtEveryTick) {
  for (const uint32_t calm : {2, 5, 20, 100, 400}) {
    SCOPED_TRACE(calm);
    Random random(calm);
    Stage stage;
    const Tick first_tick = stage.tick + 1;
    std::vector<Model> models(3);
    for (size_t count = 0; count < models.size(); ++count) {
      stage.watch(stage.add(somewhere(random, 20'000)));
    }
    for (int count = 0; count < 25; ++count) stage.add(somewhere(random, 45'000));
    for (int step = 0; step < 400; ++step) {
      change_world(random, calm, stage);
      for (size_t index = 0; index < models.size(); ++index) {
        models[index].look(stage, stage.actors.at(stage.watchers[index].request.self.value));
      }
      stage.publish();
      for (size_t index = 0; index < models.size(); ++index) {
        ASSERT_NO_FATAL_FAILURE(
            expect_same(random, first_tick, models[index], stage.watchers[index]));
      }
    }
    for (size_t index = 0; index < models.size(); ++index) {
      Replica& replica = stage.watchers[index].replica;
      std::multimap<uint64_t, ActionEvent> heard;
      for (const SeenEvent& seen : replica.take_events())
        heard.emplace(seen.entity.value, seen.event);
      EXPECT_EQ(heard, models[index].events);
      EXPECT_GE(replica.counters().hashes_checked, 20);
      EXPECT_EQ(replica.counters().mismatches, 0);
    }
  }
}

}  // namespace
}  // namespace troupe::test
