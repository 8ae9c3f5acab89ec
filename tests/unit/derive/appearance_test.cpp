#include <set>

#include "server/authoring/load.h"
#include "shared/command/figure_of.h"
#include "shared/presence/figure.h"
#include "tests/unit/derive/staging.h"

namespace troupe::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Names = std::vector<std::string>;

const RegionLook& region(const Appearance& look, std::string_view key) {
  return look.regions[look.body->regions.find(key).index];
}

// The item's key, or else the mesh.
std::string_view shows(const Appearance& look, std::string_view key) {
  const RegionLook& drawn = region(look, key);
  return drawn.item != nullptr ? drawn.item->key : drawn.asset;
}

Names hidden(const Appearance& look) {
  Names keys;
  for (const ItemDef* item : look.hidden) keys.push_back(item->key);
  return keys;
}

Names changes(const Appearance& before, const Appearance& after) {
  const AppearanceChange change = appearance_change(before, after);
  Names names;
  if (change.body) names.emplace_back("*");
  for (const auto ref : change.regions) names.push_back("region " + after.body->regions[ref].key);
  for (const auto ref : change.slots) names.push_back("slot " + pack().slots[ref].key);
  return names;
}

Attachment piece(const std::string& body, const std::string& item) {
  const Appearance look = look_of(body, {item});
  if (look.attachments.size() != 1) throw std::runtime_error(item + " is not one attachment");
  return look.attachments[0];
}

uint64_t key_with(const Looks& looks, const Names& items = {}) {
  Figure figure = bare_figure(pack(), looks);
  figure.worn = dressed(looks.body, items).worn;
  return appearance(pack(), figure).key;
}

size_t distinct_looks(const Content& content, const std::string& body_key) {
  Figure figure = bare_figure(content, {.body = body_key});
  const auto& choices = content.bodies[figure.body].choices.rows;
  std::set<uint64_t> keys;
  for (size_t digit = 0; digit < choices.size();) {
    keys.insert(appearance(content, figure).key);
    for (digit = 0; digit < choices.size(); ++digit) {
      if (++figure.options[digit] < choices[digit].options.size()) break;
      figure.options[digit] = 0;
    }
  }
  return keys.size();
}

TEST(Regions, ABareHumanShowsSkinAndHair) {
  const Appearance look = look_of("human");
  EXPECT_EQ(shows(look, "body"), "Body");
  EXPECT_EQ(shows(look, "legs"), "Legs");
  EXPECT_EQ(shows(look, "feet"), "Feet");
  EXPECT_EQ(shows(look, "arms"), "Arms");
  EXPECT_EQ(region(look, "head").fill, RegionFill::choice);
  EXPECT_EQ(region(look, "acc").fill, RegionFill::nothing);
}

TEST(Regions, EachDrawsItsOutermostLayerAndHidesTheRest) {
  const std::map<std::string, Names> outside_in = {
      {"body", {"robe", "tunic", "leather_tunic", "shirt"}},
      {"legs", {"skirt", "leather_leggings", "long_pants"}},
      {"arms", {"leather_sleeves", "leather_gloves"}}};
  for (auto [key, layers] : outside_in) {
    while (!layers.empty()) {
      const Appearance look = look_of("human", layers);
      EXPECT_EQ(shows(look, key), layers.front());
      layers.erase(layers.begin());
      EXPECT_THAT(hidden(look), testing::UnorderedElementsAreArray(layers));
    }
  }
}

TEST(Regions, BareFeetMeetClothedLegsAtTheCalves) {
  EXPECT_EQ(shows(look_of("human", {"skirt"}), "feet"), "Feet_Calves");
  EXPECT_EQ(shows(look_of("human", {"skirt", "boots"}), "feet"), "boots");
}

TEST(Regions, AnItemsOwnDyeReplacesItsDefinitions) {
  Figure figure = dressed("human", {"robe"});
  EXPECT_EQ(region(appearance(pack(), figure), "body").palette, 1);
  EXPECT_NE(region(appearance(pack(), figure), "body").dye, undyed);
  figure.worn[0].dyed = true;
  EXPECT_EQ(region(appearance(pack(), figure), "body").dye, undyed);
}

TEST(Regions, TheDemoCharacterIsARanger) {
  const Appearance look = appearance(pack(), figure_of(pack(), demo_sheet()));
  for (const RegionLook& drawn : look.regions) EXPECT_EQ(drawn.asset, "ranger");
  EXPECT_THAT(hidden(look), ElementsAre("leather_gloves", "long_pants", "shirt"));
  ASSERT_EQ(look.attachments.size(), 1);
  EXPECT_EQ(look.attachments[0].item->key, "hatchet");
  EXPECT_TRUE(look.attachments[0].socket->hand);
}

TEST(Key, IgnoresWhatIsNotDrawn) {
  const uint64_t key = look_of("human", {"robe"}).key;
  EXPECT_EQ(look_of("human", {"robe", "gold_ring", "shirt", "chainmail_tunic:worn"}).key, key);
  EXPECT_EQ(look_of("human", {"shirt"}).key, look_of("human", {"shirt", "apron"}).key);
  const Looks buns{.body = "human", .choices = {{"hair", "buns"}}};
  EXPECT_EQ(key_with(buns, {"leather_cap"}), look_of("human", {"leather_cap"}).key);
  EXPECT_NE(key_with(buns), look_of("human").key);
}

TEST(Key, IsSharedByDifferentItemsThatLookAlike) {
  EXPECT_EQ(look_of("human", {"leather_sleeves"}).key, look_of("human", {"leather_gloves"}).key);
  EXPECT_EQ(look_of("round6", {"beanie", "bowler"}).key,
            look_of("round6", {"bowler", "beanie"}).key);
}

TEST(Key, ChangesWithEverythingThatIsDrawn) {
  const std::vector<uint64_t> keys = {
      look_of("human").key,
      look_of("human", {"shirt"}).key,
      look_of("human", {"shirt:worn"}).key,
      look_of("human", {"long_pants"}).key,
      look_of("human", {"tunic"}).key,
      look_of("human", {"robe"}).key,
      look_of("human", {"leather_tunic"}).key,
      look_of("human", {"torch"}).key,
      look_of("human", {"lantern"}).key,
      key_with({.body = "human", .choices = {{"skin", "dark"}}}),
      look_of("orc").key,
      look_of("orc_runt").key,
      look_of("orc", {}, "decayed").key,
      look_of("orc", {"orc_pauldron@pauldron.L"}).key,
      look_of("orc", {"orc_pauldron@pauldron.R"}).key,
      look_of("orc", {"orc_pauldron@pauldron.L"}, "declining").key,
      look_of("round6").key,
      look_of("round6", {"jeans"}).key,
      look_of("round6", {"beanie"}).key,
      look_of("round6", {"beanie", "beanie"}).key,
      key_with({.body = "round6", .scale = 1100}),
      key_with({.body = "round6", .colors = {{"Head", {1, 2, 3}}}}),
  };
  EXPECT_EQ(std::set(keys.begin(), keys.end()).size(), keys.size());
}

TEST(Key, SurvivesContentThatRenumbersEveryTable) {
  auto files = builtin_files();
  files.push_back(
      {"more.toml",
       "[item.aaa]\nname = 'A'\nweight = 1\nslot = 'aaa'\n"
       "[body.aaa]\nname = 'A'\nskeleton = 'a'\nanimation_set = 'orc'\nslots = ['aaa']\n"});
  const LoadedContent loaded = load_content(files);
  ASSERT_TRUE(loaded.pack) << describe(loaded.errors.at(0));
  const Content& more = *loaded.pack->content;
  const LookOptions options{.body = "human", .wear = {"robe", "torch"}};
  const Figure figure = must(staged_state(more, options)).figure;
  ASSERT_NE(figure, dressed(options.body, options.wear));
  EXPECT_EQ(appearance(more, figure).key, look_of(options.body, options.wear).key);
}

TEST(Change, NamesOnlyWhatHasToBeSwapped) {
  const Appearance robed = look_of("human", {"robe", "torch"});
  EXPECT_THAT(changes(robed, look_of("human", {"robe", "torch", "shirt"})), IsEmpty());
  EXPECT_THAT(changes(robed, look_of("human", {"shirt", "torch"})), ElementsAre("region body"));
  EXPECT_THAT(changes(robed, look_of("human", {"robe"})), ElementsAre("slot off_hand"));
  EXPECT_THAT(changes(robed, look_of("human", {"robe", "torch", "skirt", "leather_cap"})),
              ElementsAre("region feet", "region head", "region legs"));
  EXPECT_THAT(changes(look_of("round6", {"beanie"}), look_of("round6", {"beanie", "jeans"})),
              ElementsAre("slot pants"));
  EXPECT_THAT(changes(look_of("orc", {"orc_helm"}), look_of("orc", {"orc_helm"}, "decayed")),
              ElementsAre("*", "slot skull"));
  EXPECT_THAT(changes(look_of("round6", {"top_hat"}), look_of("quadruped", {"top_hat"})),
              ElementsAre("*", "slot hat"));
}

TEST(Sockets, FitIsTheSocketsMeasureOverThePieces) {
  const std::map<std::string, Milli> fits = {{"orc_helm", 548},
                                             {"orc_pauldron@pauldron.L", 510},
                                             {"orc_pauldron@pauldron.R", 510},
                                             {"orc_bracer@bracer.L", 550},
                                             {"orc_bracer@bracer.R", 550},
                                             {"orc_breastplate", 700},
                                             {"orc_pack", 880},
                                             {"orc_belt", 1100},
                                             {"longsword", 670}};
  for (const auto& [item, fit] : fits) {
    EXPECT_EQ(piece("orc", item).fit, fit) << item;
    EXPECT_EQ(piece("orc", item).problem, FitProblem::none) << item;
    EXPECT_EQ(piece("orc_runt", item).fit, pack().bodies.get("orc_runt")->fit) << item;
  }
  EXPECT_EQ(piece("orc", "orc_hood").fit, pack().bodies.get("orc")->fit);
}

TEST(Sockets, FitRoundsHalfUp) {
  const Attachment helm = piece("orc", "orc_helm");
  ItemLook look = *helm.look;
  look.drawn_for_mm = 2000;  // 137 / 2000 is 0.0685
  EXPECT_EQ(pairing(*pack().bodies.get("orc"), look, helm.slot).fit, 69);
}

TEST(Sockets, TheFirstProblemThatAppliesIsGiven) {
  BodyDef orc = *pack().bodies.get("orc");
  Socket& socket = edit(orc.sockets, "skull");
  const Ref<SlotDef> skull = std::exchange(socket.slot, pack().slots.find("ring"));
  socket.hand = true;
  ItemLook look{.kind = LookKind::piece, .piece_kind = "bucket", .built = false};
  const auto problem = [&] { return name_of(pairing(orc, look, skull).problem); };

  EXPECT_EQ(problem(), "not_built");
  look.built = true;
  EXPECT_EQ(problem(), "no_socket");
  socket.slot = skull;
  EXPECT_EQ(problem(), "hand_socket");
  look.held = true;
  EXPECT_EQ(problem(), "wrong_kind");
  look.piece_kind = "helm";
  EXPECT_EQ(problem(), "unsized");
  look.drawn_for_mm = 250;
  look.tests = {{orc.sockets.find("hip"), true}};
  EXPECT_EQ(problem(), "unchecked");
  look.tests.push_back({orc.sockets.find("skull"), false});
  EXPECT_EQ(problem(), "clips");
  look.tests.back().passed = true;
  EXPECT_EQ(problem(), "");
}

TEST(Sockets, APieceWithAProblemIsStillDrawn) {
  const std::map<std::string, std::string> problems = {
      {"orc_crown", "not_built"},      {"orc_necklace", "no_socket"},
      {"orc_helm@ring", "no_socket"},  {"orc_helm@main_hand", "hand_socket"},
      {"orc_gauntlet", "hand_socket"}, {"orc_helm@hip", "wrong_kind"},
      {"orc_bucket", "wrong_kind"},    {"orc_hood", "unsized"},
      {"orc_skullcap", "unchecked"},   {"orc_horned_helm", "clips"}};
  for (const auto& [item, problem] : problems) {
    EXPECT_EQ(name_of(piece("orc", item).problem), problem) << item;
  }
}

TEST(Sockets, ThePiecesKindChoosesTheNudge) {
  EXPECT_EQ(piece("orc", "orc_helm").origin, (Vec3{0, 100, 10}));
  EXPECT_EQ(piece("orc", "orc_bucket").origin, (Vec3{0, 130, 10}));
  EXPECT_EQ(piece("orc", "orc_belt@skull").origin, (Vec3{0, 90, 10}));
}

TEST(Sockets, ALookChoosesAmongItsSlotsSockets) {
  EXPECT_EQ(piece("round6", "medal").socket->key, "front");
  EXPECT_EQ(piece("round6", "cape").socket->key, "back");
  EXPECT_EQ(piece("round6", "medal@hat").socket->key, "hat");
}

const Names orc_outfit = {"orc_helm",   "orc_pauldron",    "orc_pauldron", "orc_bracer",
                          "orc_bracer", "orc_breastplate", "orc_pack",     "orc_belt"};

TEST(BodyStates, LoosenOneSlotAndStoop) {
  const auto loose = [](const std::string& state) {
    const Appearance look = look_of("orc", orc_outfit, state);
    return std::count_if(look.attachments.begin(), look.attachments.end(),
                         [](const Attachment& worn) { return worn.loose; });
  };
  EXPECT_EQ(loose("peak"), 0);
  EXPECT_EQ(loose("declining"), 1);
  EXPECT_EQ(loose("decayed"), 1);
  EXPECT_TRUE(look_of("orc", {"orc_belt@skull"}, "decayed").attachments[0].loose);
  EXPECT_EQ(look_of("orc", {}, "declining").posture, "");
  EXPECT_EQ(look_of("orc", {}, "decayed").posture, "stooped");
}

TEST(BodyStates, TheDecayedOrcStartsWithoutPauldrons) {
  const Appearance look = appearance(pack(), figure_of(pack(), sheet_from("orc_decayed")));
  ASSERT_FALSE(look.attachments.empty());
  for (const Attachment& worn : look.attachments) EXPECT_NE(worn.item->key, "orc_pauldron");
}

TEST(Conditions, EightSlotsInThreeConditionsGive6561Keys) {
  Figure figure = dressed("orc", orc_outfit);
  std::set<uint64_t> keys;
  for (int combination = 0; combination < 6561; ++combination) {
    int digits = combination;
    for (WornPiece& worn : figure.worn) {
      worn.condition = static_cast<uint8_t>(digits % 3);
      digits /= 3;
    }
    keys.insert(appearance(pack(), figure).key);
  }
  EXPECT_EQ(keys.size(), 6561);
}

TEST(Choices, TheColonistHas243LooksAnd324WithOneMoreOption) {
  EXPECT_EQ(distinct_looks(pack(), "colonist"), 243);
  Content more = pack();
  edit(edit(more.bodies, "colonist").choices, "hair").options.push_back({"mohawk", "Hair_Mohawk"});
  EXPECT_EQ(distinct_looks(more, "colonist"), 324);
}

TEST(Choices, ASeedPicksTheSameLookEverywhereAndSeedsReachThemAll) {
  const auto options = [](uint64_t seed) {
    return must(staged_state(pack(), {.body = "colonist", .seed = seed})).figure.options;
  };
  EXPECT_THAT(options(0), ElementsAre(2, 0, 2, 2, 2));
  EXPECT_THAT(options(7), ElementsAre(1, 2, 2, 2, 0));
  EXPECT_THAT(options(UINT64_MAX), ElementsAre(0, 2, 1, 2, 0));
  std::set<std::vector<uint8_t>> looks;
  for (uint64_t seed = 0; seed < 3000; ++seed) looks.insert(options(seed));
  EXPECT_EQ(looks.size(), 243);
}

TEST(Features, ScaleIsHeldToItsRangeAndScalesTheCollider) {
  const auto collider_mm = [](const std::string& body, Milli scale) {
    return appearance(pack(), bare_figure(pack(), {.body = body, .scale = scale}))
        .collider_height_mm;
  };
  EXPECT_EQ(collider_mm("round6", 1100), 2200);
  EXPECT_EQ(collider_mm("round6", 5000), 2400);
  EXPECT_EQ(collider_mm("quadruped", 5000), 1200);
}

TEST(Features, ClothingIsAnOrderedListOfTexturesForEachPart) {
  const Appearance look = look_of("round6", {"logo_tshirt", "plaid_shirt", "jeans"});
  const auto on = [&](std::string_view part) {
    Names textures;
    for (const WornTexture& worn : look.textures) {
      if (worn.covers(look.body->parts.find(part))) textures.push_back(worn.item->key);
    }
    return textures;
  };
  EXPECT_THAT(on("Torso"), ElementsAre("jeans", "plaid_shirt", "logo_tshirt"));
  EXPECT_THAT(on("ArmLeft"), ElementsAre("plaid_shirt"));
  EXPECT_THAT(on("LegRight"), ElementsAre("jeans"));
  EXPECT_THAT(on("Head"), IsEmpty());
}

}  // namespace
}  // namespace troupe::test
