// Each way that a pack can be wrong, and what its author is told.
#include "tests/support/paths.h"
#include "tests/unit/authoring/packs.h"

namespace troupe::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

// One mistake gives one error, on the last line of the text.
void expect_error(const std::string& text, const std::string& words) {
  const LoadedContent loaded = tiny_with(text);
  const std::string place =
      fmt::format("more.toml:{}: ", std::count(text.begin(), text.end(), '\n') + 1);
  EXPECT_FALSE(loaded.pack) << text;
  EXPECT_THAT(lines_of(loaded.errors), ElementsAre(AllOf(StartsWith(place), HasSubstr(words))))
      << text;
}

std::string repeated(int count, std::string_view pattern) {
  std::string text;
  for (int index = 0; index < count; ++index) text += fmt::format(fmt::runtime(pattern), index);
  return text;
}

TEST(Errors, MisspeltKeysAndReferencesGetASuggestion) {
  expect_error("[item.a]\nweigth = 1", R"(Unknown key "weigth". Did you mean "weight"?)");
  expect_error("[itme.a]", R"(Did you mean "item"?)");
  expect_error("[item.a]\nflavour = 1", "Known here: blocks, bound, container");
  expect_error("[item.a]\nslot = 'gme'", R"(There is no slot "gme". Did you mean "gem"?)");
  expect_error("template.start.worn = ['a']\nitem.a.slot = 'gme'", R"(There is no slot "gme")");
  expect_error("item.a.requires = { Power = 1 }", R"(Did you mean "power"?)");
  expect_error("item.a.modifiers = [{ attribute = 'power', flat = 1, pecrent = 2 }]",
               "\"percent\"?");
  expect_error("rules.speeds.wlak = 1", R"(Did you mean "walk"?)");
  expect_error("defaults.zone.view_raduis = 1", R"(Did you mean "view_radius"?)");
  expect_error("animation_set.blob.clips.walk = 'W'", R"(Did you mean "walk_fwd"?)");
  expect_error("zone.room.movement = 'reportd'", R"(Did you mean "reported"?)");
  expect_error("verb.dig = { kind = 'gather', tool = 'spade' }", "no item that serves as");
  expect_error("verb.bake = { kind = 'craft', station = 'oven' }", "no station");
  expect_error("alias.item.old = 'new'", R"(There is no item "new")");
  expect_error("alias.slot.top = 'gem'", "still exists");
}

TEST(Errors, WrongTypesAreNeverReadAsDefaults) {
  expect_error("item.a.weight = '1'", "Expected a number, not text in quotes");
  expect_error("item.a.name = 5", "Expected text in quotes, not a number");
  expect_error("item.a.name = 2020-01-01", "not a date");
  expect_error("item.a.modifiers = { attribute = 'power' }", "Expected a list, not a table");
  expect_error("item.a = 5", "Expected a table");
  expect_error("[[item]]", "Expected a table, not a list");
  expect_error("zone.room.pvp = 1", "Expected true or false");
  expect_error("zone.room.spawn = [1]", "Expected [x, z] or [x, y, z]");
  expect_error("item.a.max_stack = 2.5", "Expected a whole number, not 2.5");
  expect_error("body.blob.part.Skin = { bone = 'b', color = '#12345z' }", "#rrggbb");
  expect_error("effect.e = {}", R"("duration" is missing)");
}

TEST(Errors, NumbersAreBounded) {
  for (const char* number : {"-1", "nan", "inf", "-inf", "1e300", "9223372036854775807"}) {
    expect_error(fmt::format("item.a.weight = {}", number), "Must be from 0 to 1000000, not");
  }
  expect_error("rules.speeds.run = 101", "to 100 m/s, not 101");
  expect_error("effect.e.duration = 0", "from 0.05");
  expect_error("item.a.modifiers = [{ attribute = 'power', percent = 10001 }]", "to 10000");
  expect_error("template.start.base.power = 126", "to 125, not 126");
  expect_error("template.start.base.power = 1.5", "steps of 1");
  expect_error("body.blob.socket.gem = { bone = 'b', rotation = [0, 0, 0, 0] }", "length 1");
}

TEST(Errors, SizesAreBounded) {
  expect_error("body.blob.choice.c.options = [" + repeated(256, "'o{}', ") + "]", "limit is 255");
  expect_error(
      "body.blob.choice = { " + repeated(16, "c{}.options = ['a'], ") + "z.options = ['a'] }",
      "Has 17 entries; the limit is 16");
  expect_error("[body.b]\nanimation_set = 'blob'\nsocket.hat.bone = 'h'\nslots = { hat = 33 }",
               "33 items in all; the limit is 32");
  expect_error("template.start.zone = 'room'\nzone.z.bounds = { from = [0, 0], to = [4097, 1] }",
               "limit is 4096");
  expect_error(repeated(100'000, "k{}.") + "z = 1", "more than 16 dots");
  expect_error("a = " + repeated(100'000, "["), "nested");
  EXPECT_THAT(lines_of(tiny_with(std::string((16 << 20) + 1, '#')).errors),
              ElementsAre(AllOf(StartsWith("more.toml: "), HasSubstr("limit is 16 MiB"))));
  EXPECT_EQ(tiny_with(repeated(2000, "item.i{}.weight = -1\n")).errors.back().message,
            "Stopped after 1000 errors.");
}

TEST(Errors, KeysMustSurviveACommandLine) {
  for (const char* key : {"a b", "a,b", "a;b", "a@b", "a:b", "a'b", "a\\\"b"}) {
    expect_error(fmt::format("[item.\"{}\"]", key), "may not hold");
  }
  expect_error("[item.123]", "all digits");
  expect_error("[item.\"a\\u001b\"]", "a\\u001b");
  expect_error("[item." + std::string(65, 'k') + "]", "1 to 64 bytes");
  expect_error("[item.меч]", "Outside straight quotes");
  EXPECT_TRUE(tiny_with("[item.\"ring.L\"]").pack);
}

TEST(Errors, AValueDefinedTwiceNamesBothPlaces) {
  expect_error("\n[attribute.power]\nkind = 'stat'", "defined twice: here and at base.toml:7");
}

TEST(Errors, AllAreReportedAtOnceEvenPastBadSyntax) {
  const LoadedContent loaded = tiny_with(
      "[item.a]\nweight = = 1\n"
      "[item.b]\nweight = -1\n"
      "[item.c]\nname = '\xff'\n"
      "[item.d]\ntools = ['x',\n"
      "[item.e]\nslot = 'nowhere'\n"
      "[template.start]\ncarried = ['a', 'c', 'd']\n");
  std::vector<int> lines;
  lines.reserve(loaded.errors.size());
  for (const Diagnostic& error : loaded.errors) lines.push_back(error.line);
  EXPECT_THAT(lines, ElementsAre(2, 4, 6, 9, 10))
      << testing::PrintToString(lines_of(loaded.errors));
}

TEST(Errors, FormulasMustSettle) {
  expect_error("attribute.a = { kind = 'derived', formula = { a = 1 } }", "a depends on itself.");
  expect_error(
      "attribute.b = { kind = 'derived', formula = { a = 1 } }\n"
      "attribute.a = { kind = 'derived', formula = { b = 1 } }",
      "cycle: a depends on itself through b.");
  const std::string formulas =
      "attribute.outer = { kind = 'derived', formula = { inner = 1 } }\n"
      "attribute.inner = { kind = 'derived', formula = { power = -1 } }";
  EXPECT_TRUE(tiny_with(formulas).pack);
  expect_error("item.a.requires.outer = 1\n" + formulas, "negative under what the item a requires");
}

TEST(Errors, LooksMustSuitTheSlot) {
  expect_error("item.a.slot = 'top'", "needs a part");
  expect_error("item.a = { slot = 'top', look.blob.piece = 'P' }", "needs a \"part\"");
  expect_error("item.a = { slot = 'gem', look.blob.part = 'P' }", "No region of blob draws");
  expect_error("item.a = { slot = 'gem', look.blob.texture = 'T' }", "no texture layer");
  expect_error("item.a = { slot = 'top', look.blob = { part = 'P', skeleton = 'other' } }",
               "one skeleton");
  expect_error("body.blob.choice.c.options = [{ key = 'a', mesh = 'M', skeleton = 'other' }]",
               "one skeleton");
  expect_error("body.blob.joints = ['Spine']\nbody.blob.socket.gem.bone = 'Spin'", "\"Spine\"?");
  expect_error(
      "body.blob.clips = [{ name = 'Rest' }, { name = 'Roll' }]\n"
      "animation_set.blob.clips.walk_fwd = 'Rol'",
      R"(has no clip "Rol". Did you mean "Roll"?)");
}

TEST(Errors, TemplatesMustInstantiate) {
  const std::string ring = "item.ring = { slot = 'gem', requires = { power = 5 } }\n";
  const LoadedContent dormant = tiny_with(ring + "template.start.worn = ['ring']");
  EXPECT_TRUE(dormant.pack);
  EXPECT_THAT(lines_of(dormant.warnings), Contains(HasSubstr("needs power 5; you have 0")));
  expect_error(ring + "template.start.worn = ['ring', 'ring']", "no free slot");
  expect_error(ring + "template.start.carried = [{ item = 'ring', count = 2 }]", "from 1 to 1");
  expect_error(ring + "template.start.carried = [{ item = 'ring', contents = [] }]", "container");
  expect_error(
      "item.box.container.max_items = 1\nrules.default_template = 'start'\n"
      "template.t = { body = 'blob', carried = [{ item = 'box', contents = ['box', 'box'] }] }",
      "template.t: ");
  expect_error(
      "zone.room.areas = [{ terrain = 'wall', from = [1, 1], to = [2, 2] }]\n"
      "zone.room.spawn = [1.5, 1.5]",
      "in a wall");
  expect_error("zone.room.fixture.f = { kind = 'prop', position = [9, 0] }", "outside the zone");
}

TEST(Errors, ResidentsNeedANameAndARoutineThatWork) {
  const std::string ann = "[resident.a]\ntemplate = 'start'\nname = 'Ann'\n";
  expect_error(ann + "routine = ['fly']", "no command \"fly\"");
  expect_error(ann + "routine = ['wait 5; emote wave']", "no emote \"wave\"");
  expect_error(ann + "routine = ['sit throne']", "no seat \"throne\"");
  expect_error(ann + "routine = ['sheet']", "only prints");
  expect_error(ann + "[resident.b]\ntemplate = 'start'\nname = 'ANN'", "the name of a");
  expect_error("[resident.a]\ntemplate = 'start'\nname = '7'", "resident.a.name");
  expect_error("[crowd.a]\ntemplate = 'start'\nname = 'A name of twenty-one x'", "will follow it");
}

TEST(Errors, AFolderThatIsNoPackSaysWhy) {
  const TempDir folder;
  const auto errors = [](const std::filesystem::path& path) {
    return lines_of(load_content_folder(path).errors);
  };
  EXPECT_THAT(errors(folder / "absent"), ElementsAre(HasSubstr("absent: Cannot be read")));
  EXPECT_THAT(errors(folder.path()), ElementsAre(HasSubstr("holds no *.toml file")));
  write_file(folder / "empty.toml", "");
  EXPECT_THAT(errors(folder.path()), ElementsAre(HasSubstr("no [template.KEY]")));
  EXPECT_THAT(errors(folder / "empty.toml"), ElementsAre(HasSubstr("it is a file")));
  write_file(folder / "wide.toml", std::string("\xff\xfe#\0", 4));
  EXPECT_THAT(errors(folder.path()), Contains(HasSubstr("wide.toml:1: The file is UTF-16")));
}

// Whatever one line is replaced with, loading ends in a pack or in an error that has a place.
TEST(Errors, NoDamageToALineGoesUnplaced) {
  const std::string whole = read_file(source_dir() / "tests/packs/reef/reef.toml");
  for (size_t at = whole.find(" = "); at != std::string::npos; at = whole.find(" = ", at + 1)) {
    for (const char* value : {"0", "'x'", "[]", "{}"}) {
      const size_t end = whole.find_first_of(",}\n", at);
      const std::string text = whole.substr(0, at + 3) + value + whole.substr(end);
      const LoadedContent loaded = load_content({{"reef.toml", text}});
      EXPECT_EQ(loaded.pack.has_value(), loaded.errors.empty());
      for (const Diagnostic& error : loaded.errors) EXPECT_GT(error.line, 0) << describe(error);
    }
  }
}

TEST(Warnings, SayWhenDamageCanDoNothing) {
  const std::string club = R"([item.club]
weight = 1
slot = "gem"
damage = 3
tools = ["blunt"]
[verb.swing]
kind = "attack"
state = "attack"
duration = 1
)";
  const auto is_idle =
      testing::Contains(HasSubstr("more.toml:4: item.club.damage: It does nothing"));
  EXPECT_THAT(lines_of(tiny_with(club).warnings), is_idle);
  EXPECT_THAT(lines_of(tiny_with(club + "tool = \"blunt\"").warnings), testing::Not(is_idle));
}

TEST(Errors, StopHintingLongBeforeThatCouldTakeLong) {
  std::string toml;
  for (int number = 0; number < 200; ++number) {
    toml += fmt::format(
        "[attribute.skill_{0}]\nkind = \"skill\"\n[item.i{0}]\nweight = 1\n"
        "requires = {{ skil_{0} = 1 }}\n",
        number);
  }
  const std::vector<std::string> errors = lines_of(tiny_with(toml).errors);
  EXPECT_EQ(errors.size(), 200U);
  EXPECT_THAT(errors, testing::Contains(HasSubstr("Did you mean")).Times(50));
}

}  // namespace
}  // namespace troupe::test
