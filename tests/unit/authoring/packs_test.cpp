// What the built-in pack and the reef say, and that how they are saved never matters.
#include "tests/unit/authoring/packs.h"

#include <map>
#include <set>

#include "shared/derive/activity.h"
#include "shared/derive/pairing.h"
#include "tests/support/paths.h"

namespace troupe::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const Pack& builtin() {
  static const Pack pack = pack_of(load_builtin_content());
  return pack;
}

const Content& village() {
  return *builtin().content;
}

Pairing pair_up(std::string_view body, std::string_view item) {
  const ItemDef& def = *village().items.get(item);
  const Ref<BodyDef> wearer = village().bodies.find(body);
  return pairing(village().bodies[wearer], *def.find_look(wearer), def.slots.back());
}

std::string clip_of(const Content& content, std::string_view set, std::string_view state) {
  const AnimationSet& clips = *content.animation_sets.get(set);
  return clips.by_state[played_state(content, clips, content.states.find(state)).index].clip;
}

std::set<std::string> keys_of(const Content& content) {
  std::set<std::string> keys(content.rules.conditions.begin(), content.rules.conditions.end());
  const auto add = [&](const auto&... tables) {
    const auto add_one = [&](const auto& table) {
      for (const auto& row : table) keys.insert(row.key);
    };
    (add_one(tables), ...);
  };
  add(content.attributes, content.vitals, content.effects, content.slots, content.animation_sets,
      content.bodies, content.items, content.emotes, content.verbs, content.zones, content.fixtures,
      content.templates, content.residents, content.crowd);
  for (const BodyDef& body : content.bodies) {
    add(body.regions, body.sockets, body.choices, body.states, body.parts);
  }
  return keys;
}

TEST(BuiltinPack, IsTheContentFolder) {
  EXPECT_EQ(pack_of(load_content_folder(source_dir() / "content")).hash, builtin().hash);
}

TEST(BuiltinPack, TurnsAuthorsUnitsIntoIntegers) {
  const Rules& rules = village().rules;
  EXPECT_EQ(rules.speeds.walk_mm_s, 1200);
  EXPECT_EQ(rules.jump_ticks, 12);
  EXPECT_EQ(rules.max_head_angle, angle_from_degrees(70));
  EXPECT_EQ(rules.turn_per_tick, angle_from_degrees(27));
  EXPECT_EQ(rules.crossfade_ms, 150);
  EXPECT_EQ(village().items.get("gold_ring")->weight, 100);
  EXPECT_EQ(village().items.get("leather_tunic")->modifiers.at(0).flat, 4550);
  EXPECT_EQ(village().attributes.get("armor")->step, 10);
  EXPECT_EQ(village().effects.get("bless")->duration_ticks, 1200);
}

TEST(BuiltinPack, OrcPiecesFitTheirSockets) {
  const std::map<std::string, Milli> fits = {
      {"orc_helm", 548}, {"orc_pauldron", 510}, {"orc_bracer", 550}, {"orc_breastplate", 700},
      {"orc_pack", 880}, {"orc_belt", 1100},    {"longsword", 670},  {"hatchet", 670}};
  for (const auto& [item, fit] : fits) {
    EXPECT_EQ(pair_up("orc", item).fit, fit) << item;
    EXPECT_EQ(pair_up("orc", item).problem, FitProblem::none) << item;
    EXPECT_EQ(pair_up("orc_runt", item).fit, 450) << item;
  }
}

TEST(BuiltinPack, HasAPieceForEachProblem) {
  std::vector<std::string_view> problems;
  for (const char* item : {"orc_crown", "orc_necklace", "orc_gauntlet", "orc_bucket", "orc_hood",
                           "orc_skullcap", "orc_horned_helm"}) {
    problems.push_back(name_of(pair_up("orc", item).problem));
  }
  EXPECT_THAT(problems, ElementsAre("not_built", "no_socket", "hand_socket", "wrong_kind",
                                    "unsized", "unchecked", "clips"));
}

TEST(BuiltinPack, EveryBodyIsPlayableAndHasAClipForEveryState) {
  for (const BodyDef& body : village().bodies) {
    const TemplateDef* own = village().templates.get(body.key);
    ASSERT_NE(own, nullptr) << body.key;
    EXPECT_TRUE(own->playable);
    for (const StateDef& state : village().states) {
      EXPECT_NE(clip_of(village(), village().animation_sets[body.animation_set].key, state.key),
                "");
    }
  }
  EXPECT_EQ(clip_of(village(), "round6", "sprint_left"), "Walk");
  EXPECT_EQ(clip_of(village(), "round6", "swim_fwd"), "Walk");
  EXPECT_EQ(clip_of(village(), "round6", "sit_driver"), "Sit");
  EXPECT_EQ(clip_of(village(), "orc", "sit_driver"), "Idle");
  EXPECT_EQ(clip_of(village(), "human", "climb"), "Walk_Loop");
}

TEST(BuiltinPack, LoopingBelongsToTheState) {
  for (const char* key : {"run_left", "emote_dance", "sit_driver", "idle_torch", "chop"}) {
    EXPECT_TRUE(village().states.get(key)->loop) << key;
  }
  for (const char* key : {"die", "emote_no", "emote_lie_down_enter", "attack", "jump_start"}) {
    EXPECT_FALSE(village().states.get(key)->loop) << key;
  }
}

TEST(BuiltinPack, TheSquareIsOpenAndItsFixturesNear) {
  const ZoneDef& zone = *village().zones.get("village");
  for (int32_t x = -15'000; x <= 15'000; x += 500) {
    for (int32_t z = -15'000; z <= 15'000; z += 500) {
      ASSERT_EQ(zone.terrain_at({x, 0, z}), Terrain::ground) << x << " " << z;
    }
  }
  ASSERT_EQ(village().fixtures.size(), 8);
  for (const FixtureDef& fixture : village().fixtures) {
    const Vec3& at = fixture.position;
    EXPECT_LE(at.x * at.x + at.z * at.z, 10'000 * 10'000) << fixture.key;
  }
}

TEST(BuiltinPack, WarnsInOneLineForEachSetOrBody) {
  const std::vector<std::string> warnings = lines_of(load_builtin_content().warnings);
  EXPECT_EQ(warnings.size(), village().animation_sets.size() + 2);
  EXPECT_THAT(warnings, testing::Contains(HasSubstr("clips (orc_horned_helm)")));
  EXPECT_THAT(warnings, testing::Contains(HasSubstr("Sit (sit_driver, sit_passenger)")));
}

TEST(Reef, SharesNoKeyWithTheVillage) {
  const Pack reef = pack_of(load_content_folder(source_dir() / "tests/packs/reef"));
  const std::set<std::string> taken = keys_of(village());
  std::vector<std::string> shared;
  for (const std::string& key : keys_of(*reef.content)) {
    if (taken.contains(key)) shared.push_back(key);
  }
  EXPECT_THAT(shared, IsEmpty());
  EXPECT_EQ(clip_of(*reef.content, "crab", "sprint_left"), "Scuttle");
  EXPECT_EQ(reef.content->rules.speeds.run_mm_s, 2500);
  EXPECT_EQ(reef.content->rules.speeds.swim_mm_s, 2000);
}

TEST(Saving, LineEndsMarksNamesAndOrderLeaveTheHash) {
  const TempDir folder;
  int number = 99;
  for (const SourceFile& file : builtin_files()) {
    std::string text = "\xef\xbb\xbf";
    for (const char letter : file.text) text += letter == '\n' ? "\r\n" : std::string(1, letter);
    text.resize(text.size() - 2);
    write_file(folder / fmt::format("мой пак/{} 装备.TOML", number--), text);
  }
  write_file(folder / "._hidden.toml", "\xff not TOML");
  write_file(folder / "notes.txt", "not TOML");
  std::filesystem::create_directory_symlink(folder.path(), folder / "loop");
  EXPECT_EQ(pack_of(load_content_folder(folder.path())).hash, builtin().hash);
}

TEST(Saving, SpellingOfNumbersAndTablesLeavesTheHash) {
  const Pack inline_tables = pack_of(tiny_with(R"(
    item."меч" = { name = "Меч", weight = 1, max_stack = 5, requires = { power = 2 } }
    item.axe = { weight = 0.5 })"));
  const Pack spread_out = pack_of(load_content({{"z.toml", R"(
    [item."меч".requires]
    power = 2.0
    [item.axe]
    weight = 5e-1)"},
                                                tiny_pack,
                                                {"a.toml", R"(
    [item."меч"]
    max_stack = 5.0
    weight = 1.0
    name = 'Меч')"}}));
  EXPECT_EQ(inline_tables.hash, spread_out.hash);
  EXPECT_NE(inline_tables.hash, pack_of(tiny_with("")).hash);
}

TEST(Saving, DecomposedAccentsAndBareCarriageReturnsLeaveTheHash) {
  EXPECT_EQ(pack_of(tiny_with("[item.a]\rname = 'Cafe\u0301'\r")).hash,
            pack_of(tiny_with("[item.a]\nname = 'Caf\u00e9'\n")).hash);
}

TEST(Format, ASetTakesTheModelsSpellingOfAClip) {
  const Pack pack = pack_of(tiny_with(R"(
    body.blob.clips = [{ name = "Rest", seconds = 2 }, { name = "Roll", seconds = 1 }]
    animation_set.blob.clips.walk_fwd = "Roll_Loop")"));
  EXPECT_EQ(clip_of(*pack.content, "blob", "run_bwd"), "Roll");
}

TEST(Format, APackOverridesTheDefaults) {
  const Pack pack = pack_of(tiny_with(R"(
    defaults.zone.view_radius = 12
    state.run = { native_speed = 4, fallback = "idle" }
    state.run_bwd.native_speed = 2
    animation_set.blob.clips.walk_fwd = "Roll")"));
  const Content& content = *pack.content;
  const auto native = [&](std::string_view state) {
    return content.animation_sets.rows[0].by_state[content.states.find(state).index].native_mm_s;
  };
  EXPECT_EQ(content.zones.rows[0].view_radius_mm, 12'000);
  EXPECT_EQ(native("walk_left"), 975);
  EXPECT_EQ(native("run_left"), 4000);
  EXPECT_EQ(native("run_bwd"), 2000);
  EXPECT_EQ(clip_of(content, "blob", "sprint_fwd"), "Rest");
}

TEST(Format, AliasesLeadToTheNewKey) {
  const Pack pack = pack_of(tiny_with("alias.zone.hall = 'room'\nalias.slot.hat = 'top'"));
  EXPECT_EQ(pack.content->current_key(AliasKind::slot, "hat"), "top");
  EXPECT_EQ(pack.content->current_key(AliasKind::zone, "hall"), "room");
}

}  // namespace
}  // namespace troupe::test
