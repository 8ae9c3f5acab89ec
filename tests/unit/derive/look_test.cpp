// The JSON views, states as JSON, the conformance vectors and `troupe look`.
#include <nlohmann/json.hpp>

#include <cstdlib>
#include <set>

#include "shared/text/look_json.h"
#include "shared/text/state_json.h"
#include "tests/support/paths.h"
#include "tests/unit/derive/staging.h"
#include "tests/vectors/random_state.h"

namespace troupe::test {
namespace {

using Json = nlohmann::ordered_json;
using testing::HasSubstr;

Result<PublicState> read_state(std::string_view text) {
  return state_from_json(pack(), Json::parse(text));
}

TEST(LookJson, ShowsMetresDegreesAndKeys) {
  const Json look = look_json(pack(), must(read_state(R"({
      "name": "Ann", "body": "human", "position": [1.5, 0, 2], "yaw": 90, "heading": 90,
      "speed": 3.5, "head": -30,
      "worn": [{"item": "leather_tunic", "slot": "body"}, {"item": "shirt", "slot": "shirt"},
               {"item": "skirt", "slot": "skirt"}]})")),
                              0);
  EXPECT_EQ(look["name"], "Ann");
  EXPECT_THAT(look["state"].dump(),
              HasSubstr(R"({"position":[1.5,0,2],"yaw":90,"stance":"stand","carrying":false,)"
                        R"("seat":null,"head":-30,"head_yaw":0,"speed":3.5,)"));
  const Json& regions = look["appearance"]["regions"];
  EXPECT_EQ(regions["body"].dump(),
            R"({"item":"leather_tunic","part":"ranger","palette":0,"dye":[100,100,100]})");
  EXPECT_EQ(regions["feet"].dump(), R"({"bare":"Feet_Calves"})");
  EXPECT_EQ(regions["head"].dump(), R"({"hair":"long"})");
  EXPECT_EQ(regions["acc"].dump(), "null");
  EXPECT_EQ(look["appearance"]["hidden"].dump(), R"(["shirt"])");
  EXPECT_THAT(look["activity"].dump(),
              HasSubstr(R"({"state":"run_fwd","clip":"Jog_Fwd_Loop","rate":0.653,"loop":true,)"
                        R"("elapsed":null,)"));
}

TEST(LookJson, AYawJustShortOfATurnIsZero) {
  const PublicState state{.figure = dressed("human"), .motion = {.yaw = 65535}};
  EXPECT_EQ(look_json(pack(), state, 0)["state"]["yaw"], 0);
}

TEST(LookJson, ShowsEvents) {
  const ActionEvent yes{EventKind::emote, pack().emotes.find("yes").index, 7, 800};
  EXPECT_EQ(event_json(pack(), "Ann", yes).dump(),
            R"({"who":"Ann","kind":"emote","key":"yes","seq":7,"tick":800})");
  EXPECT_EQ(event_json(pack(), "Ann", {.kind = EventKind::jump})["key"], nullptr);
}

TEST(StateJson, RandomStatesComeBackExactly) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const PublicState state = random_state(pack(), 1000, random);
    const std::string text = state_json(pack(), state).dump();
    ASSERT_TRUE(must(read_state(text)) == state) << text;
  }
}

TEST(StateJson, BadInputIsRefusedByField) {
  const std::map<std::string, std::string> faults = {
      {R"("sped": 1)", "state.sped is not a known field."},
      {R"("speed": -1)", "state.speed must be a number from 0 to 100."},
      {R"("speed": "1")", "state.speed must be a number"},
      {R"("position": [1e300, 0, 0])", "state.position[0] must be a number"},
      {R"("position": [0, 0])", "state.position must be a list of 3."},
      {R"("stance": "kneel")", R"(state.stance is "kneel", not one of stand, crouch, prone.)"},
      {R"("guard": 1)", "state.guard must be true or false."},
      {R"("jump_tick": 18446744073709551615)", "state.jump_tick must be a whole number"},
      {R"("looks": {"tail": "long"})", "state.looks.tail is not a known field."},
      {R"("looks": [])", "state.looks must be an object."},
      {R"("state": "decayed")", R"(state.state is "decayed")"},
      {R"("scale": 2)", "state.scale must be a number from 1 to 1."},
      {R"("worn": [{"item": "shirt"}])", "state.worn[0].slot is missing."},
      {R"("worn": [{"item": "orc_helm", "slot": "head"}])", "has no look for the body human."},
      {R"("worn": [{"item": "robe", "slot": "skull"}])", "is no slot of the body human."},
      {R"("worn": [{"item": "robe", "slot": "robe", "dye": [0, 0, 256]}])", "dye[2] must be"},
      {R"("worn": [{"item": "robe", "slot": "robe"}, {"item": "robe", "slot": "robe"}])",
       "state.worn[1].slot is full"},
      {R"("seat": {"zone": "village", "key": "crate"})", "which is no seat"},
      {R"("action": {"kind": "emote", "key": "wave", "start": 1})", R"(key is "wave")"},
      {R"("action": {"kind": "hit", "start": 5, "end": 4})", "state.action.end must be"}};
  for (const auto& [field, fault] : faults) {
    EXPECT_THAT(read_state(R"({"body": "human", )" + field + "}"),
                IsRefused(Error::bad_request, fault));
  }
  EXPECT_THAT(read_state("{}"), IsRefused(Error::bad_request, "state.body is missing."));
  EXPECT_THAT(read_state("[3]"), IsRefused(Error::bad_request, "state must be an object."));
}

// A line for each field, and for each entry of a field that is too long for one.
std::string outline(const Json& json, const std::string& indent = "") {
  std::string flat = json.dump();
  if (!json.is_structured() || indent.size() + flat.size() <= 100 || indent.size() > 6) return flat;
  std::string text;
  for (const auto& entry : json.items()) {
    text += (text.empty() ? "\n" : ",\n") + indent + "  ";
    if (json.is_object()) text += Json(entry.key()).dump() + ": ";
    text += outline(entry.value(), indent + "  ");
  }
  return fmt::format("{}{}\n{}{}", flat.front(), text, indent, flat.back());
}

TEST(Vectors, HoldTheLibraryOnEveryBody) {
  std::set<std::string> bodies;
  for (const auto& file : std::filesystem::directory_iterator(source_dir() / "tests/vectors")) {
    if (file.path().extension() != ".json") continue;
    Json vectors = Json::parse(read_file(file));
    for (Json& vector : vectors) {
      const PublicState state = must(state_from_json(pack(), vector["state"]));
      const Json look = look_json(pack(), state, vector["tick"]);
      for (const char* output : {"appearance", "activity"}) {
        EXPECT_EQ(look[output], vector[output]) << vector["about"];
        vector[output] = look[output];
      }
      bodies.insert(pack().bodies[state.figure.body].key);
    }
    if (std::getenv("TROUPE_UPDATE_VECTORS") != nullptr) write_file(file, outline(vectors) + "\n");
  }
  EXPECT_EQ(bodies.size(), pack().bodies.size());
}

Result<PublicState> stage(const LookOptions& options) {
  return staged_state(pack(), options);
}

TEST(LookTool, SuggestsWhatWasMeant) {
  EXPECT_THAT(stage({.body = "humen"}), IsRefused(Error::not_found, "human"));
  EXPECT_THAT(stage({.body = "orc", .wear = {"orc_hlem"}}),
              IsRefused(Error::not_found, "orc_helm"));
  EXPECT_THAT(stage({.body = "orc", .wear = {"orc_helm@skul"}}),
              IsRefused(Error::wrong_slot, "skull"));
  EXPECT_THAT(stage({.body = "orc", .wear = {"orc_helm:new"}}),
              IsRefused(Error::not_found, "pristine"));
  EXPECT_THAT(stage({.body = "orc", .state = "decayd"}), IsRefused(Error::not_found, "decayed"));
  EXPECT_THAT(stage({.body = "orc", .direction = "up"}), IsRefused(Error::bad_request, "fwd_left"));
  EXPECT_THAT(stage({.body = "orc", .stance = "crouh"}), IsRefused(Error::bad_request, "crouch"));
  for (const double speed : {-1.0, 101.0, std::nan("")}) {
    EXPECT_THAT(stage({.body = "orc", .speed_m_s = speed}),
                IsRefused(Error::bad_request, "0 to 100"));
  }
}

TEST(LookTool, RefusesWhatTheBodyCannotWear) {
  EXPECT_THAT(stage({.body = "human", .wear = {"orc_helm"}}), IsRefused(Error::wrong_body, "orc"));
  EXPECT_THAT(stage({.body = "quadruped", .wear = {"beanie"}}), IsRefused(Error::wrong_body));
  EXPECT_THAT(stage({.body = "round6", .wear = {"gold_ring"}}), IsRefused(Error::wrong_body));
  EXPECT_THAT(stage({.body = "orc", .wear = {"gold_ring"}}), IsOk());
  EXPECT_THAT(stage({.body = "human", .wear = {"log"}}), IsRefused(Error::wrong_slot));
  EXPECT_THAT(stage({.body = "human", .wear = {"plate_helm"}}), IsOk());
}

TEST(LookTool, Round6TakesFiveHatsAndNoSixth) {
  std::vector<std::string> hats = {"top_hat", "straw_hat", "party_hat", "beanie", "bowler"};
  EXPECT_EQ(look_of("round6", hats).attachments.size(), 5);
  hats.emplace_back("paper_crown");
  EXPECT_THAT(stage({.body = "round6", .wear = hats}), IsRefused(Error::slot_full, "holds 5"));
}

TEST(LookTool, PrintsATable) {
  const std::string table = look_table(pack(), must(stage({.body = "orc",
                                                           .wear = {"orc_helm:worn"},
                                                           .state = "decayed",
                                                           .speed_m_s = 8,
                                                           .direction = "left"})));
  EXPECT_THAT(table, HasSubstr("orc, decayed, stooped"));
  EXPECT_THAT(table, HasSubstr("sprint_left\nClip      Run at rate 1.493, looping, from run_fwd"));
  EXPECT_THAT(table, HasSubstr("skull  orc_helm  Orc_Helm  Head  0.548  -        loose, worn"));
}

TEST(LookTool, PrintsJsonAndGivesAnExitCode) {
  testing::internal::CaptureStdout();
  const int code = run_look({.body = "orc", .wear = {"orc_helm"}, .json = true});
  const Json printed = Json::parse(testing::internal::GetCapturedStdout());
  EXPECT_EQ(code, exit_ok);
  EXPECT_THAT(
      printed["appearance"]["attachments"].dump(),
      HasSubstr(R"({"slot":"skull","item":"orc_helm","fit":0.548,"loose":false,"problem":null,)"));
  EXPECT_EQ(printed["activity"]["state"], "idle");
  EXPECT_EQ(run_look({.body = "nobody"}), exit_failed);
  EXPECT_EQ(run_look({.body = "orc", .stance = "flying"}), exit_usage);
}

}  // namespace
}  // namespace troupe::test
