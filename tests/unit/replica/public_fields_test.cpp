// Follows every public field from the server's state to each place that must show it. The fields
// come from the list in shared/presence/fields.h, which cannot lack a member and still compile.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <map>
#include <set>

#include "client_stub/c/views.h"
#include "shared/frames/state_hash.h"
#include "shared/presence/fields.h"
#include "shared/text/state_json.h"
#include "tests/support/paths.h"
#include "tests/unit/replica/fake_server.h"

namespace troupe::test {
namespace {

using Json = nlohmann::ordered_json;

// Each field at a value that is not its usual one, with any other fields that it needs to show.
// The first frame is of tick 101.
const std::map<std::string, std::string> samples = {
    {"name", R"({"name": "Bea"})"},
    {"entity", R"({"entity": 70000})"},
    {"corpse", R"({"corpse": true})"},
    {"body", R"({"body": "orc"})"},
    {"state", R"({"state": "decayed", "body": "orc"})"},
    {"looks", R"({"looks": {"hair": "buns"}})"},
    {"colors", R"({"colors": {"Head": [1, 2, 3]}, "body": "round6"})"},
    {"scale", R"({"scale": 1.1, "body": "round6"})"},
    {"worn", R"({"worn": [{"item": "robe", "slot": "robe"}]})"},
    {"position", R"({"position": [1, 2, 3]})"},
    {"heading", R"({"heading": 90})"},
    {"speed", R"({"speed": 1.5})"},
    {"climb", R"({"climb": -2})"},
    {"yaw", R"({"yaw": 90, "target_yaw": 45})"},
    {"target_yaw", R"({"target_yaw": 90})"},
    {"stance", R"({"stance": "prone"})"},
    {"previous_stance", R"({"previous_stance": "crouch", "stance_tick": 101})"},
    {"stance_tick", R"({"stance_tick": 101, "stance": "crouch"})"},
    {"carrying", R"({"carrying": {"zone": "village", "key": "crate"}})"},
    {"seat", R"({"seat": {"zone": "village", "key": "bench_1"}})"},
    {"head", R"({"head": -30})"},
    {"head_yaw", R"({"head_yaw": 30})"},
    {"swimming", R"({"swimming": true})"},
    {"guard", R"({"guard": true})"},
    {"jump_tick", R"({"jump_tick": 100})"},
    {"death_tick", R"({"death_tick": 100})"},
    {"action", R"({"action": {"kind": "emote", "key": "yes", "start": 100, "end": 140}})"},
    {"event_seq", R"({"event_seq": 7})"},
    {"vitals", R"({"vitals": {"hits": 87}})"},
    {"effects", R"({"effects": ["poison", "haste"]})"},
    {"tags", R"({"tags": ["stunned"]})"},
    {"properties", R"({"properties": {"guild": "Reeds"}})"},
    {"piece_properties", R"({"piece_properties": {"0": {"maker": "Wayland"}},
                             "worn": [{"item": "keep_sword", "slot": "main_hand"}]})"},
    {"riding", R"({"riding": {"mount": 70001, "body": "wagon", "seat": "bench"}})"},
    {"speed_percent", R"({"speed_percent": 150})"},
};

// What a view leaves out on purpose. A climb shows as a change of position, and the sequence
// number comes with each event. A look is asked for by its entity, and a mount's pace is only
// for prediction.
const std::map<std::string, std::set<std::string>> left_out_of = {
    {"look", {"climb", "event_seq", "entity"}},
    {"scene", {"climb", "event_seq", "speed_percent"}},
};

// Only a pack of version 2 can set an extension.
const Pack& pack_for(PublicField field) {
  static const Pack keep = keep_pack();
  return (field.part & part::version_1) != 0 ? builtin_pack() : keep;
}

// A client that has joined, on any pack, and has been sent this character and these things.
struct Watcher {
  Watcher(const Pack& played, const PublicState& state, std::vector<const Thing*> things = {})
      : loaded(played), server{.ann = state, .things = std::move(things)} {
    ClientOptions options = ann_options();
    options.pack = loaded;
    server.client = Client(std::move(options));
    server.admit();
    server.say(msg::Welcome{.boot_id = 1, .content_hash = loaded.hash});
    server.say(SheetUpdate{.tick = server.tick, .whole = true, .sheet = demo_sheet()});
    send(state);
  }

  void send(const PublicState& state) {
    const ReplicatedCharacter character{&state};
    server.replicator.begin_tick(++server.tick, loaded, loaded.content->zones.find("world"),
                                 {&character, 1}, server.things);
    Bytes bytes;
    server.replicator.write_frame(server.viewer, {.self = state.entity, .force = true}, bytes);
    server.client.receive(bytes, server.now_ms);
  }

  const Pack& loaded;
  FakeServer server;
};

// Two states that differ in one field.
struct FieldPair {
  PublicField field;
  PublicState without;
  PublicState with;
};

std::vector<FieldPair> field_pairs() {
  std::vector<FieldPair> pairs;
  for_each_field([&](PublicField field, auto /*kind*/) { pairs.push_back({field}); });
  for (auto& [field, without, with] : pairs) {
    if (!samples.contains(field.name)) ADD_FAILURE() << field.name << " has no sample";
    Json others = Json::parse(samples.at(field.name));
    const Json value = others.at(field.name);
    others.erase(field.name);
    Json json = {{"name", "Ann"}, {"entity", first_dynamic_entity}, {"body", "human"}};
    const Content& content = *pack_for(field).content;
    // The living never lack them.
    if (!content.public_vitals.empty()) json["vitals"] = {{"hits", 100}};
    json.update(others);
    without = must(state_from_json(content, json));
    json[field.name] = value;
    with = must(state_from_json(content, json));
  }
  return pairs;
}

// One of the C API's views, for a client that has been sent this character and thing.
Json c_view(const std::string& view, const Pack& played, const PublicState& state,
            const Thing& thing = {{9}}) {
  Watcher watcher(played, state, {&thing});
  c_api::Session session(ann_options());
  session.client() = std::move(watcher.server.client);
  const Json arguments = view == "look" ? Json{{"entity", state.entity.value}} : Json::object();
  return Json::parse(must(c_api::read_view(session, view, arguments.dump().c_str())));
}

TEST(PublicFields, EachComesBackFromJson) {
  for (const auto& [field, without, with] : field_pairs()) {
    EXPECT_FALSE(with == without) << field.name;
    const Content& content = *pack_for(field).content;
    EXPECT_TRUE(must(state_from_json(content, state_json(content, with))) == with) << field.name;
  }
}

TEST(PublicFields, EachReachesAReplicaAndItsHistoryOnEntryAndAsAChange) {
  for (const auto& [field, without, with] : field_pairs()) {
    Watcher watcher(pack_for(field), with);
    const Replica& replica = watcher.server.client.replica();
    const std::vector<PublicState> sent = {with, without, with, with};
    for (const PublicState& state : std::span(sent).subspan(1)) watcher.send(state);
    Tick tick = replica.oldest_tick();
    for (const PublicState& state : sent) {
      EXPECT_TRUE(replica.state_at(state.entity, tick++) == state) << field.name;
    }
  }
}

TEST(PublicFields, EachIsInTheHash) {
  for (const auto& [field, without, with] : field_pairs()) {
    EXPECT_NE(hash_of(with), hash_of(without)) << field.name;
  }
}

TEST(PublicFields, TheHashTellsExtensionsApartByTheirValuesAndTheirPlaces) {
  const auto text = [](uint8_t piece, const char* value) {
    return std::vector<PublicProperty>{{piece, {0}, {PropertyType::text, 0, value}}};
  };
  const std::vector<Status> statuses = {
      {},
      {.vitals = {0}},
      {.vitals = {1}},
      {.effects = {{0}}},
      {.effects = {{1}}},
      {.tags = {{0}}},
      {.tags = {{1}}},
      {.properties = text(0, "a")},
      {.properties = text(0, "b")},
      {.piece_properties = text(0, "a")},
      {.piece_properties = text(1, "a")},
  };
  std::set<uint64_t> hashes;
  for (const Status& status : statuses) hashes.insert(hash_of(PublicState{.status = status}));
  EXPECT_EQ(hashes.size(), statuses.size());
}

// A released client checks these hashes, and the numbers are what its code gives.
TEST(PublicFields, ExtensionsAtTheirDefaultsLeaveTheHashOfVersion1) {
  const PublicState state{.entity = {70'000},
                          .name = "Ann",
                          .figure = {.body = {1}, .worn = {{{2}, {3}}}},
                          .motion = {.position = {1, 2, 3}},
                          .event_seq = 7};
  EXPECT_EQ(hash_of(state), 0x80affaeb2e6f24cbU);
  FrameHead head{.tick = 101, .zone = {1}, .self = state.entity};
  EXPECT_EQ(view_hash(head, 5), 0xdcd0a011U);
  ++head.speed_percent;
  EXPECT_NE(view_hash(head, 5), 0xdcd0a011U);
}

// The scene is made from the rows of troupe_client_characters, so it stands for those too.
TEST(PublicFields, EachShowsInTheViewsOfTheCApi) {
  for (const auto& [field, without, with] : field_pairs()) {
    for (const auto& [view, left_out] : left_out_of) {
      const Pack& played = pack_for(field);
      EXPECT_EQ(c_view(view, played, with) != c_view(view, played, without),
                !left_out.contains(field.name))
          << field.name << " in the view " << view;
    }
  }
}

TEST(PublicFields, EachOfAThingIsInTheHashAndTheView) {
  const Thing usual{{9}, {}, {5}, "log", 1};
  std::array<Thing, member_count<Thing>()> others;
  others.fill(usual);
  others[0].entity = {10};
  others[1].position.y = 1;
  others[2].item = {6};
  others[3].key = "crate";
  others[4].count = 2;
  const PublicState ann = FakeServer().ann;
  for (const Thing& other : others) {
    SCOPED_TRACE(&other - others.data());
    EXPECT_NE(hash_of(other), hash_of(usual));
    EXPECT_NE(c_view("things", builtin_pack(), ann, other),
              c_view("things", builtin_pack(), ann, usual));
  }
}

// The JavaScript package passes these views on as they are, or fills the same type from the rows,
// which the TypeScript compiler then checks.
TEST(PublicFields, TypeScriptDeclaresAllThatTheViewsShow) {
  const std::string types = read_file(source_dir() / "client_stub/js/src/types.ts");
  const auto expect_declared = [&](const Json& view, const std::vector<std::string>& interfaces) {
    std::string declared;
    for (const std::string& name : interfaces) {
      const size_t start = types.find("export interface " + name + " ");
      declared += types.substr(start, types.find("\n}", start) - start);
    }
    for (const auto& entry : view.items()) {
      EXPECT_TRUE(testing::Value(declared, testing::ContainsRegex(" " + entry.key() + "\\??: ")))
          << interfaces.front() << " lacks " << entry.key();
    }
  };
  for (const FieldPair& pair : field_pairs()) {
    const Json look = c_view("look", pack_for(pair.field), pair.with);
    expect_declared(look, {"Look"});
    expect_declared(look["state"], {"Presence", "PublicFacts", "Look"});
    expect_declared(look["appearance"], {"Appearance"});
    for (const Json& piece : look["appearance"]["attachments"])
      expect_declared(piece, {"Attachment"});
    expect_declared(look["activity"], {"Activity", "Animation", "Layer"});
    expect_declared(c_view("scene", pack_for(pair.field), pair.with).at(0),
                    {"Character", "Presence", "Animation", "Layer"});
    if (HasFailure()) return;
  }
  expect_declared(c_view("things", builtin_pack(), FakeServer().ann).at(0), {"Thing"});
}

}  // namespace
}  // namespace troupe::test
