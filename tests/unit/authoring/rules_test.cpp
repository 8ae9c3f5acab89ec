// The keys of protocol version 2, and what `troupe check` refuses among them.
#include "server/authoring/formula_parser.h"
#include "tests/support/matchers.h"
#include "tests/unit/authoring/packs.h"

namespace troupe::test {
namespace {

using authoring::FormulaUse;

const Table<AttributeDef> formula_attributes = {{{.key = "dex"}, {.key = "luck"}, {.key = "min"}}};

Result<Formula> parsed(std::string_view text, FormulaUse use = FormulaUse::two_characters) {
  return authoring::parse_formula(text, formula_attributes, use);
}

// The source has 30, 25 and 2 of the three attributes, and the target 7 of each.
std::string value_of(std::string_view text) {
  const auto source = [](Ref<AttributeDef> ref) {
    return std::array<Milli, 3>{30'000, 25'000, 2000}.at(ref.index);
  };
  return format_milli(
      compute(must(parsed(text)), {source, [](Ref<AttributeDef>) { return 7000; }}));
}

TEST(Formulas, FollowTheUsualPrecedenceToThousandths) {
  for (const auto& [text, value] :
       std::vector<std::pair<const char*, const char*>>{{"min(50, dex * luck / 100)", "7.5"},
                                                        {"1 + 2 * 3 - 4 / 8", "6.5"},
                                                        {"(1 + 2) * 3", "9"},
                                                        {"10 - 3 - 2", "5"},
                                                        {"100 / 5 / 2", "10"},
                                                        {"1 / 3", "0.333"},
                                                        {"-1 / 3", "-0.334"},
                                                        {"1 / -3", "-0.334"},
                                                        {"0.001 * 0.5", "0"},
                                                        {"dex / 0", "0"},
                                                        {"floor(2.999)", "2"},
                                                        {"floor(-0.5)", "-1"},
                                                        {"max(1, dex, luck)", "30"},
                                                        {"--dex", "30"},
                                                        {"2 * -dex", "-60"},
                                                        {"dex-target.dex", "23"},
                                                        {"min(min, 5)", "2"},
                                                        {" .5\n+\t1.2500 ", "1.75"}}) {
    EXPECT_EQ(value_of(text), value) << text;
  }
}

TEST(Formulas, SaturateAndNeverWrap) {
  const std::string most = format_milli(max_exact);
  EXPECT_EQ(value_of("9000000000000 * 9000000000000"), most);
  EXPECT_EQ(value_of("9000000000000 + 9000000000000"), most);
  EXPECT_EQ(value_of("9000000000000 / 0.001"), most);
  EXPECT_EQ(value_of("-9000000000000 * 9000000000000 - 1"), "-" + most);
  EXPECT_EQ(value_of("3000000 * 3000000"), "9000000000000");
}

TEST(Formulas, ARollIsASeededWholeNumberBetweenBothEnds) {
  const Formula roll = must(parsed("roll(3.9, -1)"));
  Random one(5);
  Random other(5);
  std::set<Milli> seen;
  for (int count = 0; count < 200; ++count) {
    const Milli value = compute(roll, {.random = &one});
    EXPECT_EQ(value, compute(roll, {.random = &other}));
    seen.insert(value);
  }
  EXPECT_THAT(seen, testing::ElementsAre(-1000, 0, 1000, 2000, 3000));
}

TEST(Formulas, AMistakeIsPointedAt) {
  std::string long_sum = "1";
  for (int count = 0; count < 128; ++count) long_sum += "+1";
  for (
      const auto& [text, words] : std::vector<std::pair<std::string, const char*>>{
          {"", "At the end of the formula: Expected a number"},
          {"dex +", "At the end"},
          {"2 * dxe",
           R"(character 5 of the formula, "dxe": There is no attribute "dxe". Did you mean "dex"?)"},
          {"dex luck", "character 5"},
          {"(dex", "closing bracket"},
          {"dex)", "closes nothing"},
          {"dex ^ 2", "Expected + - * or /"},
          {"sqrt(4)", "The functions are"},
          {"min(1)", "two values or more, not 1"},
          {"floor(1, 2)", "one value, not 2"},
          {"roll(1, 2, 3)", "two values, not 3"},
          {"1.2.3", "no number"},
          {"0.0001", "three decimals"},
          {"99999999999999999999", "at most 9007199254740"},
          {std::string(500, '(') + "1", "nest at most"},
          {long_sum, "at most 256"}}) {
    EXPECT_THAT(parsed(text), IsRefused(Error::bad_request, words)) << text;
  }
  EXPECT_THAT(parsed("roll(1, 6)", FormulaUse::one_character),
              IsRefused(Error::bad_request, "Only a verb"));
  EXPECT_THAT(parsed("target.dex", FormulaUse::one_character),
              IsRefused(Error::bad_request, "Only a verb"));
}

// The one error is on the last line of the text.
void expect_refused(const std::string& text, const std::string& words) {
  const std::string place =
      fmt::format("more.toml:{}: ", std::count(text.begin(), text.end(), '\n') + 1);
  EXPECT_THAT(
      lines_of(tiny_with(text).errors),
      testing::ElementsAre(testing::AllOf(testing::StartsWith(place), testing::HasSubstr(words))))
      << text;
}

void expect_accepted(const std::string& text) {
  EXPECT_THAT(lines_of(tiny_with(text).errors), testing::IsEmpty()) << text;
}

TEST(RuleKeys, MistakesNameTheirLine) {
  expect_refused("[attribute.a]\nkind = 'derived'\nformula = 'power +'",
                 "attribute.a.formula: At the end");
  expect_refused("[attribute.a]\nkind = 'derived'\nformula = 'min(a, 3)'", "a depends on itself");
  expect_refused("[tag.a]\nprevents = ['fly']", "not one of move, verbs");
  expect_refused("[item.a]\nneeds = ['mage']", R"(There is no tag "mage")");
  expect_refused("[item.a]\nwear = { use = 1 }", "needs a \"durability\"");
  expect_refused("[item.a]\nbound = 'always'", "pickup");
  expect_refused("[effect.a]\nduration = 1\ndamage = 1", "needs a \"period\"");
  expect_refused("[effect.a]", R"("duration" is missing)");
  expect_refused("[currency.a]\nmax = 9\n[verb.b]\nkind = 'perform'\npays = { a = 10 }",
                 "from 0 to 9");
  expect_refused("[property]\na = { on = 'zone' }", R"("type" is missing)");
  expect_refused("[property]\na = { on = 'item', type = 'int', default = 'x' }",
                 "Expected a number");
  expect_refused(
      "[property]\na = { on = 'item', type = 'text', default = '" + std::string(256, 'x') + "' }",
      "limit is 255");
  expect_refused("property.a = { on = 'item', type = 'int' }\ntemplate.start.properties.a = 1",
                 R"(is on "item")");
  expect_refused("item.a = {}\n[set.s]\nitems = ['a']\nbonuses = [{ pieces = 2 }]",
                 "only 1 different");
  expect_refused(
      "[zone.room.fixture]\nc = { kind = 'chest', position = [0, 0], container.max_items = 1001 }",
      "at most 1000");
  expect_refused("[item.a]\ndata = 3", "Expected a table");
}

TEST(RuleKeys, ARequiredAttributeMustNotFallWhenAnInputRises) {
  const std::string required =
      "item.a = { slot = 'gem', requires = { b = 1 } }\n[attribute.b]\nkind = 'derived'\nformula "
      "= ";
  for (const char* falls :
       {"'50 - power'", "'100 / power'", "'100 / (power + 1)'", "'(power - 5) * power'",
        "'max(0, -power)'", "'power * -2'", "'power / (power - 200)'"})
    expect_refused(required + falls, "could fall");
  for (const char* rises : {"'min(50, power * power / 100)'", "'power - 10'", "'0 - (5 - power)'",
                            "'floor(power / 3) * 2'", "'100 - 100 / (power + 1)'", "7"})
    expect_accepted(required + rises);
  expect_accepted("[attribute.b]\nkind = 'derived'\nformula = '50 - power'");
}

TEST(RuleKeys, ActivatingOneItemMustNeverDisqualifyAnother) {
  const std::string base =
      "tag.t = {}\ntag.u = {}\nattribute.spare.kind = 'stat'\n"
      "item.picky = { slot = 'gem', requires = { power = 1 }, needs = ['t'] }\n"
      "item.giver = { slot = 'gem', effects = ['e'] }\n";
  const std::string penalty = "modifiers = [{ attribute = 'power', percent = -1 }]";
  const std::string harmless = "modifiers = [{ attribute = 'spare', flat = -1 }]";
  expect_refused(base + "effect.e = { " + penalty + " }", "cannot lower power");
  expect_refused(base + "effect.e = { tags = ['t'], barred_by = ['u'] }", "cannot be barred");
  expect_refused(base +
                     "effect.f = { duration = 1, group = 'g', tags = ['t'] }\neffect.e = { group = "
                     "'g', rank = 1 }",
                 "cannot outrank f");
  const std::string plain = base + "effect.e = {}\n";
  expect_refused(
      plain + "set.s = { items = ['giver'], bonuses = [{ pieces = 1, " + penalty + " }] }",
      "A set's bonus");
  const std::string socketed =
      plain +
      "item.sword = { slot = 'gem', container = { accepts = ['g'], counts_as_worn = true } }\n";
  expect_refused(socketed + "item.flaw = { tags = ['g'], " + penalty + " }", "What sword accepts");

  expect_accepted(socketed + "item.flaw = { tags = ['g'], " + harmless + " }\nitem.cursed = { " +
                  penalty + " }");
  expect_accepted(base + "effect.e = { barred_by = ['u'], " + harmless +
                  " }\neffect.f = { duration = 1, " + penalty + " }");
  expect_accepted(base +
                  "effect.f = { duration = 1, group = 'g', rank = 2, tags = ['t'] }\neffect.e = { "
                  "group = 'g', rank = 1 }");
}

TEST(RuleKeys, AnyOfThemNeedsProtocol2) {
  EXPECT_EQ(pack_of(load_builtin_content()).content->least_protocol, 1);
  EXPECT_EQ(pack_of(tiny_with("verb.a = { kind = 'cast', damage = 3 }")).content->least_protocol,
            1);
  for (const char* key :
       {"rules.speed_attribute = 'power'", "attribute.power.at_creation = false",
        "attribute.a = { kind = 'derived', formula = 'power' }",
        "attribute.a = { kind = 'derived', formula = 3 }",
        "vital.a = { maximum = 'power', public = true }",
        "vital.a = { maximum = 'power', regen_amount = '1' }", "tag.a = {}", "currency.a = {}",
        "property.a = { on = 'zone', type = 'int', audience = 'server' }",
        "effect.a = { duration = 1, max_stacks = 1 }", "item.a.bound = 'equip'",
        "item.a.tags = ['x']", "item.a.durability = 1", "item.a.container.counts_as_worn = true",
        "item.a.data.x = 1", "verb.a = { kind = 'cast', damage = '3' }",
        "verb.a = { kind = 'cast', cooldown = 1 }",
        "zone.room.fixture.a = { kind = 'chest', position = [0, 0] }"}) {
    EXPECT_EQ(pack_of(tiny_with(key)).content->least_protocol, 2) << key;
  }
}

TEST(RuleKeys, DataComesThroughUntouched) {
  const Pack pack = pack_of(tiny_with(R"([item.a.data]
text = "Line one\nZoë <b>"
big = 9007199254740993
list = [1.5, true, { on = 1979-05-27 }]
[body.blob.data]
[zone.room.fixture]
"a.b" = { kind = "prop", position = [0, 0], data = { x = -1 } })"));
  EXPECT_EQ(
      pack.content->data_of("item.a"),
      R"({"big":9007199254740993,"list":[1.5,true,{"on":"1979-05-27"}],"text":"Line one\nZoë <b>"})");
  EXPECT_EQ(pack.content->data_of("body.blob"), "{}");
  EXPECT_EQ(pack.content->data_of("fixture.room a.b"), R"({"x":-1})");
}

TEST(RuleKeys, AKeyThatDoesNothingIsWarnedOf) {
  for (const auto& [text, path] : std::vector<std::pair<const char*, const char*>>{
           {"item.a.bound = 'equip'", "item.a.bound"},
           {"effect.b.duration = 1\nitem.a.effects = ['b']", "item.a.effects"},
           {"effect.a = { duration = 2, period = 1 }", "effect.a.period"},
           {"effect.a = { duration = 1, period = 2, damage = 1 }", "effect.a.period"},
           {"property.a = { on = 'zone', type = 'int', audience = 'owner' }",
            "property.a.audience"},
           {"verb.a = { kind = 'cast', cooldown_group = 'b' }", "verb.a.cooldown_group"},
           {"verb.a = { kind = 'cast', cooldown = 1, cooldown_group = 'b' }\n"
            "verb.b = { kind = 'cast', cooldown = 1 }",
            "verb.a.cooldown_group"}}) {
    EXPECT_THAT(lines_of(tiny_with(text).warnings), testing::Contains(testing::HasSubstr(path)));
  }
  EXPECT_THAT(lines_of(tiny_with("item.a.bound = 'pickup'\n"
                                 "effect.a = { duration = 2, period = 1, damage = 1 }")
                           .warnings),
              testing::Each(testing::Not(testing::HasSubstr(".a."))));
}

TEST(RuleKeys, APackWithNoCreationBudgetIsWarned) {
  const auto warned = testing::Contains(testing::HasSubstr("no creation budget for stats"));
  EXPECT_THAT(lines_of(tiny_with("").warnings), warned);
  for (const char* remedy : {"rules.creation.stats = { min = 1, max = 5, total = 5 }",
                             "attribute.power.at_creation = false"})
    EXPECT_THAT(lines_of(tiny_with(remedy).warnings), testing::Not(warned));
}

}  // namespace
}  // namespace troupe::test
