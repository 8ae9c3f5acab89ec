#include <nlohmann/json.hpp>

#include <array>
#include <cstdlib>

#include "server/authoring/load.h"
#include "server/models/clip_guess.h"
#include "server/models/imported_body.h"
#include "shared/derive/activity.h"
#include "shared/presence/figure.h"
#include "shared/sheet/creation.h"
#include "tests/support/matchers.h"
#include "tests/support/paths.h"

namespace troupe::test {
namespace {

using Json = nlohmann::ordered_json;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

std::map<std::string, std::string> guessed(const std::vector<std::string>& names) {
  std::vector<ModelClip> clips;
  clips.reserve(names.size());
  for (const std::string& name : names) clips.push_back({name});
  return guess_states(clips);
}

TEST(ClipGuess, ReadsEveryNamingHabit) {
  const std::map<std::string, std::vector<std::string>> habits = {
      {"walk_fwd",
       {"Walk", "WALK", "walking", "Armature|Walk", "Walk_Loop", "walk-forward", "WalkFwd",
        "fox_walk.001", "Run|Walk|BaseLayer", "01 Walk Cycle"}},
      {"run_fwd", {"Running", "Jog_Fwd_Loop", "Gallop"}},
      {"walk_bwd", {"Walking_Backwards", "walk_b"}},
      {"run_fwd_left", {"Jog_Fwd_L_Loop", "RunForwardLeft"}},
      {"walk_right", {"Strafe Right"}},
      {"crouch_fwd", {"Crouch_Fwd_Loop", "CrouchWalk"}},
      {"crouch_idle", {"Crouch_Idle_Loop", "crouching"}},
      {"prone_fwd", {"Crawling"}},
      {"swim_fwd", {"Swimming"}},
      {"swim_idle", {"Swim_Idle_Loop"}},
      {"die", {"Death01", "Dying"}},
      {"sit", {"Sitting", "Sitting_Idle_Loop"}},
      {"pick_up", {"pick-up", "PickUp_Table"}},
      {"turn_left", {"Turn90_L"}}};
  for (const auto& [state, names] : habits) {
    for (const std::string& name : names)
      EXPECT_THAT(guessed({name}), ElementsAre(Pair(state, name)));
  }
}

TEST(ClipGuess, PrefersThePlainestName) {
  const auto states = guessed({"Pistol_Idle", "Walk_Formal", "Sitting_Enter", "Idle", "Walk"});
  EXPECT_THAT(states, ElementsAre(Pair("idle", "Idle"), Pair("walk_fwd", "Walk")));
}

TEST(ClipGuess, TakesNoHandOrTakeForADirection) {
  EXPECT_THAT(guessed({"Run_swordRight", "Run", "Walk_Left_Hand"}),
              ElementsAre(Pair("run_fwd", "Run"), Pair("walk_fwd", "Walk_Left_Hand")));
  EXPECT_THAT(guessed({"Walking_A", "Walking_B", "Walking_C"}),
              ElementsAre(Pair("walk_fwd", "Walking_A")));
  EXPECT_THAT(guessed({"Sword_Run_Right"}), ElementsAre(Pair("run_right", "Sword_Run_Right")));
}

TEST(ClipGuess, PrefersABlowToAStanceAndKnowsExportersWords) {
  EXPECT_THAT(guessed({"Idle_Attack", "Punch", "Walk_Holding", "Walk|mixamo.com|Layer0"}),
              ElementsAre(Pair("attack", "Punch"), Pair("carry_move", "Walk_Holding"),
                          Pair("walk_fwd", "Walk|mixamo.com|Layer0")));
}

// Two parts, on two bones under a root.
Json small_model() {
  return Json::parse(R"({
    "asset": {"version": "2.0"},
    "nodes": [
      {"name": "Armature", "children": [1], "extras": {
        "FBLXC.Version": 1, "FBLXC.Parts": "Head, Torso", "FBLXC.Bones": "HeadBone,TorsoBone",
        "FBLXC.MinScale": 0.8, "FBLXC.MaxScale": "1.25", "FBLXC.UnitHeigth": 2.1,
        "FBLXC.ColorParts": "Head", "FBLXC.Author": "Ann\n[item.x]",
        "FBLXC.Accessories": "Hat,Face,Tool",
        "FBLXC.Accessory.Hat.Parent": "Head", "FBLXC.Accessory.Hat.Amount": 5,
        "FBLXC.Accessory.Hat.Origin": "0, 0.45, -0.1", "FBLXC.Accessory.Hat.Quat": [0, 0, 1, 0],
        "FBLXC.Accessory.Face.Parent": "Head", "FBLXC.Accessory.Tool.Parent": "Torso",
        "FBLXC.Texture.Shirt": "Torso", "FBLXC.Texture.Face": "Head"}},
      {"name": "Root", "children": [2, 3]}, {"name": "HeadBone"}, {"name": "TorsoBone"}],
    "skins": [{"joints": [1, 2, 3]}],
    "buffers": [{"byteLength": 8, "uri": "data:application/octet-stream;base64,AAAAAAAAwD8="}],
    "bufferViews": [{"buffer": 0, "byteLength": 8}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR"}],
    "images": [{"uri": "absent.png"}],
    "animations": [{"name": "Idle", "channels": [], "samplers": [{"input": 0, "output": 0}]},
                   {"name": "Walk", "channels": [], "samplers": [{"input": 0, "output": 0}]}]})");
}

std::string as_glb(const Json& model) {
  const auto word = [](size_t value) {
    std::string bytes;
    for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(value >> shift);
    return bytes;
  };
  std::string json = model.dump();
  json.resize((json.size() + 3) / 4 * 4, ' ');
  return "glTF" + word(2) + word(20 + json.size()) + word(json.size()) + "JSON" + json;
}

// The built-in pack with the body added. Throws unless a character can be made from its template.
std::shared_ptr<const Content> playable(const ImportedBody& body) {
  auto files = builtin_files();
  files.push_back({"imported.toml", body_toml(body)});
  const LoadedContent loaded = load_content(files);
  if (!loaded.pack)
    throw std::runtime_error(describe(loaded.errors.at(0)) + "\n" + body_toml(body));
  IdCounter ids;
  const Sheet sheet =
      must(create_sheet(*loaded.pack->content, "Ann", {.template_key = body.key}, ids));
  EXPECT_EQ(sheet.looks.body, body.key);
  return loaded.pack->content;
}

std::string clip_at(const Content& content, const std::string& body, int32_t speed_mm_s) {
  const PublicState state{.figure = bare_figure(content, {.body = body}),
                          .motion = {.speed_mm_s = speed_mm_s}};
  return std::string(activity(content, state, 0).clip);
}

class Import : public testing::Test {
 protected:
  Result<ImportedBody> from_bytes(const std::string& bytes) {
    write_file(folder / "model/body.gltf", bytes);
    return import_body(folder / "model/body.gltf", "robot");
  }
  Result<ImportedBody> imported() { return from_bytes(model.dump()); }
  Json& extras() { return model["nodes"][0]["extras"]; }

  TempDir folder;
  Json model = small_model();
};

TEST_F(Import, ReportsJointsClipsStatesAndSlots) {
  for (const std::string& bytes : {model.dump(), "\xef\xbb\xbf" + model.dump(2), as_glb(model)}) {
    EXPECT_THAT(
        body_json(must(from_bytes(bytes))).dump(),
        HasSubstr(
            R"("joints":3,"clips":[{"name":"Idle","seconds":1.5},{"name":"Walk","seconds":1.5}],)"
            R"("states":{"idle":"Idle","walk_fwd":"Walk"},)"
            R"("slots":{"face":1,"hat":5,"shirt":1,"tool":1})"));
  }
}

TEST_F(Import, FblxcPropertiesBecomeAPlayableBody) {
  const auto content = playable(must(imported()));
  const BodyDef& body = *content->bodies.get("robot");
  EXPECT_EQ(body.height_mm, 2100);
  EXPECT_EQ(body.min_scale, 800);
  EXPECT_EQ(body.max_scale, 1250);
  EXPECT_EQ(body.parts.get("Torso")->bone, "TorsoBone");
  EXPECT_FALSE(body.parts.get("Torso")->colorable);
  EXPECT_TRUE(body.parts.get("Head")->colorable);
  const Socket& hat = *body.sockets.get("hat");
  EXPECT_EQ(hat.bone, "HeadBone");
  EXPECT_EQ(hat.origin, (Vec3{0, 450, -100}));
  EXPECT_THAT(hat.rotation_millionths, ElementsAre(0, 0, 1'000'000, 0));
  EXPECT_EQ(body.find_slot(hat.slot)->capacity, 5);
  EXPECT_TRUE(body.sockets.get("tool")->hand);
  EXPECT_EQ(body.texture_layers.size(), 2);
  EXPECT_EQ(clip_at(*content, "robot", 3500), "Walk");
}

TEST_F(Import, ItsJointsAndClipsLetTheCheckCatchASlip) {
  for (const auto& [right, wrong] : {std::pair{"walk_fwd = \"Walk\"", "walk_fwd = \"Wlak\""},
                                     std::pair{"bone = \"TorsoBone\"", "bone = \"TorsoBnoe\""}}) {
    std::string toml = body_toml(must(imported()));
    toml.replace(toml.find(right), std::string_view(right).size(), wrong);
    auto files = builtin_files();
    files.push_back({"imported.toml", toml});
    EXPECT_THAT(describe(load_content(files).errors.at(0)), HasSubstr("Did you mean"));
  }
}

TEST_F(Import, AClipWhoseNameNoPackCanHoldIsLeftOut) {
  model["animations"][1]["name"] = "Walk\n";
  const ImportedBody body = must(imported());
  EXPECT_THAT(body.notes, testing::Contains(HasSubstr("left out")));
  EXPECT_EQ(clip_at(*playable(body), "robot", 1200), "Idle");
}

TEST_F(Import, MeasuresTheSkinnedRestPoseWhateverTheArmaturesScaleAndRotation) {
  // Two vertices 0.02 apart along z, each on the first joint, and then two times.
  const std::array<float, 18> numbers = {0, 0, 0, 0, 0, 0.02F, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1};
  write_file(folder / "model/a+b c.bin",
             std::string(reinterpret_cast<const char*>(numbers.data()), sizeof numbers));
  model.merge_patch(Json::parse(R"({
    "buffers": [{"byteLength": 72, "uri": "a+b%20c.bin"}],
    "bufferViews": [{"buffer": 0, "byteLength": 72}],
    "accessors": [
      {"bufferView": 0, "byteOffset": 64, "componentType": 5126, "count": 2, "type": "SCALAR"},
      {"bufferView": 0, "componentType": 5126, "count": 2, "type": "VEC3"},
      {"bufferView": 0, "byteOffset": 24, "componentType": 5126, "count": 2, "type": "VEC4"},
      {"bufferView": 0, "byteOffset": 56, "componentType": 5121, "count": 2, "type": "VEC4"}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 1, "WEIGHTS_0": 2, "JOINTS_0": 3}}]}]})"));
  model["nodes"][0] = Json::parse(
      R"({"children": [1], "scale": [90, 90, 90], "rotation": [-0.7071068, 0, 0, 0.7071068]})");
  model["nodes"].push_back({{"mesh", 0}, {"skin", 0}, {"scale", {5, 5, 5}}});
  model["nodes"].push_back({{"mesh", 0}, {"translation", {0, 10, 0}}});
  EXPECT_EQ(must(imported()).height_mm, 1800);
}

TEST_F(Import, AcceptsEitherSpellingOfTheHeight) {
  extras().erase("FBLXC.UnitHeigth");
  extras()["FBLXC.UnitHeight"] = 1.7;
  EXPECT_EQ(must(imported()).height_mm, 1700);
}

TEST_F(Import, NamesEveryMissingPropertyAtOnce) {
  extras() = {{"FBLXC.Author", "Ann"}};
  for (const std::string name :
       {"Version", "Parts", "Bones", "MinScale", "MaxScale", "UnitHeigth"}) {
    EXPECT_THAT(imported(), IsRefused(Error::bad_request, "FBLXC." + name + " is required."));
  }
}

TEST_F(Import, NamesThePropertyThatIsWrong) {
  const std::vector<std::tuple<std::string, Json, std::string>> faults = {
      {"Version", 2, "only 1 can be read"},
      {"Bones", "HeadBone", "lists 1 names and FBLXC.Parts 2"},
      {"Bones", "HeadBone,Tail", R"("Tail", which is no joint)"},
      {"Parts", "Head,Root", "no bone may be named like a part"},
      {"Parts", "Head,Head", R"("Head" twice)"},
      {"Parts", "Head,Upper Body", R"("Upper Body" may not hold ' ')"},
      {"MinScale", 2, "is 2, above FBLXC.MaxScale, 1.25"},
      {"MaxScale", "nan", "must be a number"},
      {"UnitHeigth", 0, "must be a number from 0.001 to 100"},
      {"ColorParts", "Tail", "not in FBLXC.Parts"},
      {"Accessories", "Hat,Wings", R"("Wings", which is not)"},
      {"Accessories", "Back", "FBLXC.Accessory.Back.Parent is required"},
      {"Accessory.Hat.Parent", "HeadBone", "not in FBLXC.Parts"},
      {"Accessory.Hat.Origin", "1,2", "must be 3 numbers"},
      {"Accessory.Hat.Quat", "0,0,0,0", "is zero"},
      {"Accessory.Hat.Amount", 1.5, "whole number"},
      {"Accessory.Hat.Amount", 32, "35 worn items, and the limit is 32"},
      {"Texture.Pants", "Legs", "not in FBLXC.Parts"}};
  for (const auto& [name, value, fault] : faults) {
    model = small_model();
    extras()["FBLXC." + name] = value;
    EXPECT_THAT(imported(), IsRefused(Error::bad_request, fault)) << name;
  }
}

TEST_F(Import, NeedsOneRootBone) {
  model["skins"][0]["joints"] = {2, 3};
  EXPECT_THAT(imported(), IsRefused(Error::bad_request, "one root bone"));
}

TEST_F(Import, NamesStayTextInTheToml) {
  const std::string clip = "Walk \"\\ ]\u00e9 # = '";
  model["animations"][1]["name"] = clip;
  model["animations"].push_back(model["animations"][1]);
  model["animations"][2]["name"] = "x\n[item.x]";
  const auto content = playable(must(imported()));
  EXPECT_EQ(clip_at(*content, "robot", 1200), clip);
  EXPECT_EQ(content->items.get("x"), nullptr);
}

TEST_F(Import, EveryKeyThatItAcceptsLoads) {
  must(imported());
  for (const std::string key : {"fox.red-2", "\u72d0", "a]#=[b"}) {
    EXPECT_NE(playable(must(import_body(folder / "model/body.gltf", key)))->bodies.get(key),
              nullptr);
  }
  const auto with_key = [&](const char* key) {
    return import_body(folder / "model/body.gltf", key);
  };
  EXPECT_THAT(with_key(""), IsRefused(Error::bad_request, "this one has 0"));
  EXPECT_THAT(with_key("42"), IsRefused(Error::bad_request, "all digits"));
  EXPECT_THAT(with_key("red fox"), IsRefused(Error::bad_request, "\"red fox\""));
  EXPECT_THAT(with_key("a@b"), IsRefused(Error::bad_request, "\"a@b\""));
}

TEST_F(Import, AModelWithoutLikelyClipsIsStillPlayable) {
  model["nodes"][0].erase("extras");
  model["animations"][0]["name"] = "Take 001";
  model["animations"][1]["name"] = "Run";
  const auto content = playable(must(imported()));
  EXPECT_EQ(clip_at(*content, "robot", 0), "Take 001");
  EXPECT_EQ(clip_at(*content, "robot", 1200), "Run");
  model.erase("animations");
  playable(must(imported()));
  EXPECT_THAT(must(imported()).notes, Contains(HasSubstr("The model has no clips, so")));
}

TEST_F(Import, RefusesAFileCutAnywhere) {
  for (const std::string& bytes : {model.dump(), as_glb(model)}) {
    for (size_t size = 4; size < bytes.size(); size += 13) {
      ASSERT_THAT(from_bytes(bytes.substr(0, size)), IsRefused(Error::bad_request, "truncated"))
          << size;
    }
  }
}

TEST_F(Import, RefusesWhatIsNoModel) {
  EXPECT_THAT(from_bytes(""), IsRefused(Error::bad_request, "body.gltf: it is empty"));
  EXPECT_THAT(from_bytes("\x89PNG\r\n"), IsRefused(Error::bad_request, "not a glTF file"));
  EXPECT_THAT(from_bytes(R"({"name": "x"})"), IsRefused(Error::bad_request, "not valid glTF"));
  EXPECT_THAT(from_bytes(R"({"asset": {"version": "1.0"}})"),
              IsRefused(Error::bad_request, "version 1.0"));
  EXPECT_THAT(from_bytes(R"({"asset": {"version": "2.0"}})"),
              IsRefused(Error::bad_request, "no skin"));
  EXPECT_THAT(from_bytes("{\"extras\":" + std::string(100'000, '[')),
              IsRefused(Error::bad_request, "nests"));
  EXPECT_THAT(import_body(folder / "absent.glb", "a"), IsRefused(Error::not_found, "absent.glb"));
  EXPECT_THAT(import_body(folder.path(), "a"), IsRefused(Error::bad_request, "not a file"));
  EXPECT_THAT(import_body(folder.path(), "a]\n"), IsRefused(Error::bad_request, "holds a control"));
}

TEST_F(Import, RefusesBrokenReferences) {
  const std::vector<std::tuple<std::string, Json, std::string>> faults = {
      {"/skins/0/joints/0", 99, "names node 99"},
      {"/nodes/1/children/0", -1, "node -1 is missing"},
      {"/nodes/2/children", Json::array({0}), "form a loop"},
      {"/animations/0/samplers/0/input", 7, "missing accessor"},
      {"/accessors/0/count", 3, "outside its buffer"},
      {"/accessors/0/max", Json::array({1e30}), "the limit is 86400"}};
  for (const auto& [place, value, fault] : faults) {
    model = small_model();
    model[Json::json_pointer(place)] = value;
    EXPECT_THAT(imported(), IsRefused(Error::bad_request, fault)) << place;
  }
}

TEST_F(Import, ReadsBuffersOnlyFromTheModelsFolder) {
  const auto with_buffer = [&](const std::string& uri) {
    model["buffers"][0]["uri"] = uri;
    return imported();
  };
  const std::string keys(8, '\0');
  write_file(folder / "model/data/key times.bin", keys);
  write_file(folder / "model/short.bin", "1234");
  write_file(folder / "model_b/outside.bin", keys);
  std::filesystem::create_symlink(folder / "model_b/outside.bin", folder / "model/link.bin");
  EXPECT_THAT(with_buffer("data/key%20times.bin"), IsOk());
  EXPECT_THAT(with_buffer("absent.bin"), IsRefused(Error::not_found, "absent.bin"));
  EXPECT_THAT(with_buffer("short.bin"), IsRefused(Error::bad_request, "truncated"));
  for (const std::string& uri : {std::string("../model_b/outside.bin"), std::string("link.bin"),
                                 (folder / "model_b/outside.bin").string()}) {
    EXPECT_THAT(with_buffer(uri), IsRefused(Error::bad_request, "outside the model's folder"));
  }
}

TEST_F(Import, RefusesAnOversizedFileByName) {
  write_file(folder / "huge.glb", "");
  std::filesystem::resize_file(folder / "huge.glb", max_model_bytes + 1);
  EXPECT_THAT(import_body(folder / "huge.glb", "a"),
              IsRefused(Error::too_large, "huge.glb: it has 268435457 bytes"));
}

class Samples : public testing::Test {
 protected:
  void SetUp() override {
    if (folder == nullptr) GTEST_SKIP() << "TROUPE_SAMPLE_MODELS is not set";
  }
  ImportedBody sample(const std::string& name) const {
    return must(import_body(std::filesystem::path(folder) / name, "sample"));
  }

  const char* folder = std::getenv("TROUPE_SAMPLE_MODELS");
};

int64_t duration_ms(const ImportedBody& body, const std::string& state) {
  for (const ModelClip& clip : body.model.clips) {
    if (clip.name == body.states.at(state)) return clip.duration_ms;
  }
  return 0;
}

TEST_F(Samples, TheFoxWalksAndRuns) {
  const ImportedBody fox = sample("Fox.glb");
  EXPECT_EQ(fox.model.joints.size(), 24);
  EXPECT_EQ(fox.height_mm, 790);
  const auto content = playable(fox);
  EXPECT_EQ(clip_at(*content, "sample", 0), "Survey");
  EXPECT_EQ(clip_at(*content, "sample", 1200), "Walk");
  EXPECT_EQ(clip_at(*content, "sample", 3500), "Run");
  EXPECT_EQ(clip_at(*content, "sample", 8000), "Run");
}

TEST_F(Samples, HeightsAreThoseOfTheRestPoseAndCompressionChangesNothing) {
  EXPECT_NEAR(sample("KnightCharacter.glb").height_mm, 5590, 56);
  const ImportedBody plain = sample("Trex.glb");
  EXPECT_NEAR(plain.height_mm, 14'680, 147);
  for (const char* name : {"Trex_draco.glb", "Trex_meshopt.glb"}) {
    const ImportedBody packed = sample(name);
    EXPECT_NEAR(packed.height_mm, plain.height_mm, 15) << name;
    EXPECT_EQ(packed.states, plain.states) << name;
    EXPECT_EQ(packed.model.joints.size(), plain.model.joints.size()) << name;
  }
}

TEST_F(Samples, TheSoldierHasTwoSkinsAndNoTexture) {
  const ImportedBody soldier = sample("character-soldier.glb");
  EXPECT_EQ(soldier.model.joints.size(), 7);
  EXPECT_EQ(soldier.model.clips.size(), 32);
  EXPECT_EQ(duration_ms(soldier, "walk_fwd"), 667);
  EXPECT_EQ(soldier.states.at("sit"), "sit");
  EXPECT_EQ(soldier.states.at("attack"), "attack-melee-right");
  EXPECT_EQ(clip_at(*playable(soldier), "sample", 8000), "sprint");
}

TEST_F(Samples, TheAnimationLibraryGetsTheHumansClips) {
  const ImportedBody library = sample("AnimationLibrary_Godot_Standard.gltf");
  EXPECT_EQ(library.model.joints.size(), 53);
  EXPECT_EQ(library.model.clips.size(), 46);
  EXPECT_EQ(duration_ms(library, "walk_fwd"), 1333);
  const auto content = playable(library);
  EXPECT_EQ(library.states.at("attack"), "Sword_Attack");
  for (const std::string state :
       {"idle",        "walk_fwd", "run_fwd",    "sprint_fwd", "crouch_fwd",
        "crouch_idle", "swim_fwd", "swim_idle",  "jump_start", "jump_loop",
        "jump_land",   "sit",      "sit_driver", "die",        "hit",
        "cast",        "craft",    "guard_idle", "interact",   "pick_up"}) {
    const size_t index = content->states.find(state).index;
    EXPECT_EQ(content->animation_sets.get("sample")->by_state.at(index).clip,
              content->animation_sets.get("human")->by_state.at(index).clip);
  }
}

}  // namespace
}  // namespace troupe::test
