#include <gmock/gmock.h>

#include "shared/core/geometry.h"
#include "shared/frames/frame.h"
#include "tests/unit/replication/stage.h"

namespace troupe::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<ViewChangeKind> kinds_of(const std::vector<ViewChange>& changes) {
  std::vector<ViewChangeKind> kinds;
  kinds.reserve(changes.size());
  for (const ViewChange& change : changes) kinds.push_back(change.kind);
  return kinds;
}

// Bob watches Ann, who stands 5 m away.
struct Replication : testing::Test, Stage {
  Actor& ann = add({5'000, 0, 0});
  Actor& bob = add({});
  Watcher& watcher = watch(bob);
  Replica& replica = watcher.replica;
  EntityId ann_id = ann.state.entity;

  void SetUp() override {
    run(1);
    replica.take_changes();
  }
};

TEST_F(Replication, EntersAtTheRadiusAndLeavesAMetreBeyondIt) {
  for (const auto& [x, seen] :
       {std::pair{31'000, true}, {31'001, false}, {30'001, false}, {30'000, true}}) {
    ann.state.motion.position.x = x;
    run(1);
    EXPECT_EQ(replica.find(ann_id) != nullptr, seen) << x;
  }
}

TEST_F(Replication, AStillViewerLosesOneWhoLeavesByAStepOrAJump) {
  for (const int32_t away : {31'001, 32'000, 32'001, 90'000}) {
    for (const int32_t x : {30'000, 31'000, away}) {
      ann.state.motion.position.x = x;
      run(3);
      EXPECT_EQ(replica.find(ann_id) != nullptr, x != away) << x;
    }
  }
}

TEST_F(Replication, AnObserverWhoReturnsSeesTheNewHelmAndNoOldEvent) {
  bob.state.motion.position.x = -90'000;
  run(1);
  put_on(ann.state.figure, "plate_helm");
  emit(ann, EventKind::jump);
  run(1);
  bob.state.motion.position.x = 0;
  emit(ann, EventKind::land);
  run(1);
  EXPECT_EQ(*replica.find(ann_id), ann.state);
  const std::vector<SeenEvent> events = replica.take_events();
  ASSERT_EQ(events.size(), 1);
  EXPECT_EQ(events[0].kind, "land");
  EXPECT_EQ(events[0].event.seq, 2);
}

TEST_F(Replication, AStraightWalkCostsNoMoreThanStandingStill) {
  ann.state.motion.speed_mm_s = 1'200;
  run(1);
  watcher.bytes = 0;
  int frames = 0;
  for (int done = 0; done < 60; ++done) {
    run(1);
    frames += watcher.last_packet_bytes > 0 ? 1 : 0;
  }
  EXPECT_EQ(frames, 60 / (max_silent_ticks + 1));
  EXPECT_EQ(watcher.bytes, 10 * 3 + 3 * 4);  // empty frames, and three hashes
  EXPECT_EQ(*replica.find(ann_id), ann.state);
}

TEST_F(Replication, ChangesArriveOnceAfterALongIdleAndAcrossEveryWrap) {
  tick = (Tick{1} << 32) - 35'000;
  ann.state.event_seq = 0xffff'ffff;
  watcher.request.epoch = 255;
  run(70'000);
  ++watcher.request.epoch;
  emit(ann, EventKind::jump);
  ann.state.pose.jump_tick = tick + 1;
  run(13);
  EXPECT_EQ(*replica.find(ann_id), ann.state);
  EXPECT_EQ(replica.epoch(), 0);
  const std::vector<SeenEvent> events = replica.take_events();
  ASSERT_EQ(events.size(), 1);
  EXPECT_EQ(events[0].event, (ActionEvent{EventKind::jump, no_index, 0, tick - 12}));
  EXPECT_GE(replica.counters().hashes_checked, 3'500);
  EXPECT_EQ(replica.counters().mismatches, 0);
}

TEST_F(Replication, ManyEventsOfOneTickArriveInOrderEvenInASnapshot) {
  for (const bool snapshot : {false, true}) {
    for (size_t count = 0; count < 300; ++count) {
      emit(ann, EventKind::emote, static_cast<uint16_t>(count % pack().emotes.size()));
    }
    const std::vector<ActionEvent> sent = ann.events;
    if (snapshot) watcher.viewer.restart();
    run(1);
    std::vector<ActionEvent> heard;
    for (const SeenEvent& seen : replica.take_events()) heard.push_back(seen.event);
    EXPECT_EQ(heard, sent);
  }
}

TEST_F(Replication, OnlyWhatIsDrawnDifferentlyRaisesANotice) {
  put_on(ann.state.figure, "robe");
  run(1);
  const std::vector<ViewChange> changes = replica.take_changes();
  ASSERT_THAT(kinds_of(changes), ElementsAre(ViewChangeKind::redrawn));
  EXPECT_THAT(changes[0].regions, ElementsAre("body"));
  put_on(ann.state.figure, "chainmail_tunic");
  run(1);
  EXPECT_EQ(replica.find(ann_id)->figure, ann.state.figure);
  EXPECT_THAT(replica.take_changes(), IsEmpty());
  put_on(ann.state.figure, "torch");
  run(1);
  EXPECT_THAT(replica.take_changes().at(0).slots, ElementsAre("off_hand"));
}

TEST_F(Replication, HistoryCoversThoseWhoLeftAndSurvivesASnapshot) {
  ann.state.motion.speed_mm_s = 1'200;
  run(3);
  const PublicState then = ann.state;
  const Tick when = tick;
  watcher.viewer.restart();
  run(1);
  EXPECT_THAT(replica.take_changes(), IsEmpty());
  actors.erase(ann_id.value);
  watcher.request.force = true;
  run(199);
  EXPECT_EQ(replica.state_at(ann_id, when), then);
  EXPECT_EQ(replica.characters_at(when).size(), 2);
  EXPECT_EQ(replica.state_at(ann_id, when + 2), std::nullopt);
  run(1);
  EXPECT_EQ(replica.state_at(ann_id, when), std::nullopt);
}

TEST_F(Replication, HistoryDoesNotGuessAtTicksMissedWhileDisconnected) {
  const Tick last_heard = tick;
  tick += 3;
  watcher.viewer = Viewer();
  run(1);
  EXPECT_EQ(replica.state_at(ann_id, last_heard), ann.state);
  EXPECT_EQ(replica.state_at(ann_id, last_heard + 1), std::nullopt);
}

TEST_F(Replication, AnotherZoneIsASnapshot) {
  bob.zone = pack().zones.find("village");
  run(1);
  EXPECT_EQ(replica.zone(), bob.zone);
  EXPECT_EQ(replica.counters().snapshots, 2);
  EXPECT_THAT(kinds_of(replica.take_changes()), ElementsAre(ViewChangeKind::left));
}

TEST_F(Replication, ThoseWhoChangeZoneTogetherStayInViewAndLoseNoEvent) {
  ann.state.motion.position.x = 30'500;  // too far to enter a view, but not to stay in it
  run(3);
  const PublicState then = ann.state;
  const Tick silent = tick;
  ann.zone = bob.zone = pack().zones.find("twitch");
  emit(ann, EventKind::jump);
  watcher.request.congested = true;
  run(1);
  EXPECT_EQ(replica.zone(), bob.zone);
  EXPECT_THAT(replica.take_changes(), IsEmpty());
  EXPECT_EQ(replica.take_events().size(), 1);
  EXPECT_EQ(replica.state_at(ann_id, silent), then);  // so the snapshot was seamless
}

TEST_F(Replication, AViewerThatIsHandedToAnotherInstanceOfItsZoneGetsASnapshot) {
  // There Bob will have the index that he has here, and the one that Ann has here is Cy's.
  const PublicState cy{.entity = {next_entity}, .name = "Cy", .figure = figure};
  const ReplicatedCharacter there[] = {{&cy}, {&bob.state}};
  Replicator instance;
  instance.begin_tick(tick, loaded, zone, std::span(there).first(1), {});
  instance.begin_tick(++tick, loaded, zone, there, {});
  Bytes packet;
  instance.write_frame(watcher.viewer, watcher.request, packet);
  std::span<const uint8_t> input = packet;
  must(replica.apply(must(PacketReader(max_server_packet_bytes).next(input)).value().payload));
  EXPECT_EQ(replica.find(ann_id), nullptr);
  EXPECT_NE(replica.find("Cy"), nullptr);
}

TEST_F(Replication, AZoneThatWasUnwatchedShowsWhatChangedMeanwhile) {
  things[1] = {.entity = {1}, .key = "log"};
  run(1);
  bob.zone = pack().zones.find("village");
  things[1].count = 2;
  put_on(ann.state.figure, "plate_helm");
  run(1);
  bob.zone = zone;
  run(ticks_per_second);
  EXPECT_EQ(*replica.find(ann_id), ann.state);
  EXPECT_EQ(*replica.things()[0], things[1]);
  EXPECT_EQ(replica.counters().mismatches, 0);
}

TEST_F(Replication, AJoinOf500IsPacedNearestFirstAndASnapshotOfThemIsNot) {
  for (int32_t place = 0; place < 498; ++place) add({0, 0, 29'000 - 50 * place});
  Watcher& late = watch(bob);
  late.request.congested = true;
  run(3);
  EXPECT_EQ(late.replica.characters().size(), 1);
  late.request.congested = false;
  for (int frames = 0; late.replica.characters().size() < 500; ++frames) {
    ASSERT_LT(frames, 20);
    run(1);
    EXPECT_LT(late.last_packet_bytes, 2'200);
  }
  int64_t furthest_mm = 0;
  for (const ViewChange& change : late.replica.take_changes()) {
    const int64_t mm = ground_distance_mm({}, late.replica.find(change.entity)->motion.position);
    ASSERT_GE(mm, furthest_mm);
    furthest_mm = mm;
  }

  const auto reloaded = std::make_shared<const Content>(pack());
  loaded = {.content = reloaded, .hash = 1};
  for (Watcher& each : watchers) each.replica.set_content(reloaded);
  EXPECT_EQ(late.replica.content(), shared_pack());
  late.request.congested = true;
  for (auto& entry : actors) emit(entry.second, EventKind::hit);
  run(1);
  EXPECT_EQ(late.replica.content(), reloaded);
  EXPECT_EQ(late.replica.take_events().size(), 500);
  EXPECT_THAT(late.replica.take_changes(), IsEmpty());
}

TEST_F(Replication, ThingsComeChangeAndGo) {
  for (uint64_t entity = 1; entity <= 2'000; ++entity) {
    things[entity] = {{entity}, {static_cast<int32_t>(entity), 0, 0}, {entity << 50}, "log", 3};
  }
  run(30);
  ASSERT_EQ(replica.things().size(), 2'000);
  replica.take_changes();
  things[7].count = 60'000;
  things.erase(8);
  run(1);
  EXPECT_EQ(*replica.things()[6], things[7]);
  EXPECT_THAT(kinds_of(replica.take_changes()),
              ElementsAre(ViewChangeKind::thing_changed, ViewChangeKind::thing_left));
}

TEST_F(Replication, UntakenEventsAreBoundedAndCounted) {
  Replica& small = watch(bob, {.max_events = 2}).replica;
  for (int count = 0; count < 5; ++count) emit(ann, EventKind::hit);
  run(1);
  EXPECT_EQ(small.take_events().at(0).event.seq, 4);
  EXPECT_EQ(small.counters().events_dropped, 3);
}

}  // namespace
}  // namespace troupe::test
