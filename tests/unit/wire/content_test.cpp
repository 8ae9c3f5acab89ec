#include "server/authoring/load.h"
#include "shared/core/hash.h"
#include "shared/core/random.h"
#include "shared/wire/content_codec.h"
#include "tests/support/matchers.h"
#include "tests/support/village/village.h"

namespace troupe::test {
namespace {

template <class Def>
Def& row(Table<Def>& table, std::string_view key) {
  return table.rows.at(table.find(key).index);
}

template <class Def>
Ref<Def> past_end(const Table<Def>& table) {
  return {static_cast<uint16_t>(table.size())};
}

// Decodes the built-in pack after an edit of `c`, and expects a refusal with these words.
#define EXPECT_REFUSED(edit, words)                                                       \
  {                                                                                       \
    Content c = pack();                                                                   \
    edit;                                                                                 \
    EXPECT_THAT(decode_content(encode_content(c)), IsRefused(Error::bad_request, words)); \
  }

TEST(CompiledContent, TheBuiltInPackComesBackByteForByte) {
  const Pack loaded = load_builtin_content().pack.value();
  EXPECT_TRUE(encode_content(*must(decode_content(*loaded.compiled)).content) == *loaded.compiled);
  EXPECT_EQ(loaded.whole_hash, Fnv1a().bytes(encode_content(*loaded.content)).value());
  EXPECT_EQ(loaded.hash, Fnv1a().bytes(*loaded.compiled).value());
  EXPECT_EQ(loaded.content->evaluation_order.size(), loaded.content->attributes.size());
}

TEST(CompiledContent, KeepsWhatTheBuiltInPackDoesNotUse) {
  Content edited = pack();
  edited.aliases = {{AliasKind::item, "axe", "hatchet"}, {AliasKind::zone, "a", "village"}};
  Socket& socket = row(row(edited.bodies, "orc").sockets, "skull");
  socket.rotation_millionths = {1, -2, 3, -4};
  socket.nudges = {{"crown", {5, 6, -7}}};
  row(edited.templates, "demo").items[0].dye = Dye{1, 2, 3};
  row(edited.zones, "village").movement = MovementMode::reported;
  const Bytes compiled = encode_content(edited);
  const Pack decoded = must(decode_content(compiled));
  EXPECT_TRUE(encode_content(*decoded.content) == compiled);
  EXPECT_EQ(decoded.content->current_key(AliasKind::item, "axe"), "hatchet");
  EXPECT_EQ(decoded.content->bodies.get("orc")->sockets.get("skull")->rotation_millionths,
            socket.rotation_millionths);
}

TEST(CompiledContent, LeavesOutWhatLinkingFillsIn) {
  Content unlinked = pack();
  unlinked.evaluation_order.clear();
  for (ZoneDef& zone : unlinked.zones.rows) zone.tiles.clear();
  EXPECT_TRUE(encode_content(unlinked) == encode_content(pack()));
}

TEST(CompiledContent, ChecksReferences) {
  EXPECT_REFUSED(row(c.items, "shirt").slots = {past_end(c.slots)},
                 "In the content, items[shirt].slots points past the last row.");
  EXPECT_REFUSED(row(c.items, "shirt").use = past_end(c.verbs), "items[shirt].use");
  EXPECT_REFUSED(row(c.items, "shirt").looks[0].body = {}, "looks[0].body is missing");
  EXPECT_REFUSED(row(c.items, "shirt").looks[0].socket = {200}, "looks[0].socket");
  EXPECT_REFUSED(row(c.vitals, "hits").maximum = {}, "vitals[hits].maximum is missing");
  EXPECT_REFUSED(row(c.bodies, "orc").default_state = {}, "bodies[orc].default_state");
  EXPECT_REFUSED(row(row(c.bodies, "human").regions, "feet").beside = {16}, "regions[feet].beside");
  EXPECT_REFUSED(row(c.emotes, "lie_down").exit_state = {}, "emotes[lie_down].exit_state");
  EXPECT_REFUSED(for (FixtureDef& def : c.fixtures) def.state = {}, "state is missing");
  EXPECT_REFUSED(for (FixtureDef& def : c.fixtures) def.verb = {}, "verb is missing");
  EXPECT_REFUSED(row(c.templates, "demo").items[1].inside = 1, "[demo].items[1].inside");
  EXPECT_REFUSED(row(c.templates, "demo").looks.body = "gone", "rules.default_template");
  EXPECT_REFUSED(c.rules.default_template = {}, "rules.default_template is missing");
}

TEST(CompiledContent, ChecksKeysAndTheirOrder) {
  EXPECT_REFUSED(std::swap(c.items.rows[0], c.items.rows[1]), "items is out of order");
  EXPECT_REFUSED(c.slots.rows[1] = c.slots.rows[0], "slots is out of order or repeats");
  EXPECT_REFUSED(c.fixtures.push_back(c.fixtures[0]), "fixtures is out of order");
  EXPECT_REFUSED(c.aliases.resize(2, {AliasKind::item, "a", "b"}), "aliases is out of order");
  EXPECT_REFUSED(c.slots.rows[0].key = "", "slots[0].key is empty");
  EXPECT_REFUSED(c.slots.rows[0].key.resize(65, 'x'), "65 bytes; the limit is 64");
  EXPECT_REFUSED(row(c.items, "shirt").name = "\xff", "items[shirt].name is not UTF-8");
}

TEST(CompiledContent, ChecksNumbersAndSizes) {
  EXPECT_REFUSED(row(c.attributes, "str").kind = AttributeKind{3}, "attributes[str].kind is 3");
  EXPECT_REFUSED(row(c.attributes, "str").step = 0, "attributes[str].step");
  EXPECT_REFUSED(row(c.vitals, "hits").regen_period_ticks = 0, "regen_period_ticks is 0");
  EXPECT_REFUSED(row(c.items, "log").weight = max_amount + 1, "items[log].weight");
  EXPECT_REFUSED(row(c.items, "log").max_stack = 0, "items[log].max_stack");
  EXPECT_REFUSED(row(c.effects, "bless").modifiers[0].percent = 10'001, "modifiers[0].percent");
  EXPECT_REFUSED(row(c.bodies, "human").min_scale = 1'000'000, "bodies[human].max_scale");
  EXPECT_REFUSED(row(c.bodies, "human").regions.rows.resize(17), "17 entries; the limit is 16");
  EXPECT_REFUSED(row(c.bodies, "human").choices.rows[0].options.clear(), "options is empty");
  EXPECT_REFUSED(c.animation_sets.rows[0].by_state.pop_back(), "by_state");
  EXPECT_REFUSED(c.rules.conditions.clear(), "rules.conditions is empty");
  EXPECT_REFUSED(c.rules.max_rate = c.rules.min_rate - 1, "rules.max_rate");
  EXPECT_REFUSED(c.rules.speeds.run_mm_s = max_speed_mm_s + 1, "rules.speeds.run_mm_s");
}

TEST(CompiledContent, HasTheRangesThatAPackHas) {
  EXPECT_REFUSED(row(c.items, "log").max_stack = 1'000'001, "is 1000001, outside 1 to 1000000");
  EXPECT_REFUSED(c.rules.max_container_depth = 25, "is 25, outside 1 to 24");
  // 0 stands for a key that was left out, but only where one may be.
  EXPECT_REFUSED(row(c.emotes, "dance").duration_ticks = -1, "duration_ticks is -1");
  EXPECT_REFUSED(row(c.verbs, "bless").duration_ticks = 0, "duration_ticks is 0");
}

TEST(CompiledContent, RefusesAFormulaThatCouldNotBeComputed) {
  const auto formula = [](std::vector<FormulaStep> steps) { return Formula{"", std::move(steps)}; };
  const FormulaStep one{FormulaOp::number, 1000};
  EXPECT_REFUSED(row(c.verbs, "punch").damage_formula = formula({}), "do not make a formula");
  EXPECT_REFUSED(row(c.verbs, "punch").damage_formula = formula({one, one}), "do not make");
  EXPECT_REFUSED(row(c.verbs, "punch").damage_formula = formula({one, {FormulaOp::add}}),
                 "do not make");
  EXPECT_REFUSED(row(c.verbs, "punch").damage_formula = formula({{FormulaOp::attribute}}),
                 "do not make");
  std::vector<FormulaStep> deep(max_formula_depth + 1, one);
  deep.resize(2 * deep.size() - 1, {FormulaOp::add});
  EXPECT_REFUSED(row(c.verbs, "punch").damage_formula = formula(deep), "do not make");
  EXPECT_REFUSED(row(c.attributes, "armor").formula =
                     formula({{FormulaOp::attribute, 0, c.attributes.find("armor")}}),
                 "cycle");
}

TEST(CompiledContent, ClientsAreNotSentTheServersHalf) {
  const Pack keep =
      keep_pack("[property.visits.data]\nnote = 'hush'\n[alias.property]\ncalls = 'visits'");
  const std::string bytes(keep.compiled->begin(), keep.compiled->end());
  for (const char* secret : {"suspect", "serial", "visits", "hush", "calls", "gather oak"})
    EXPECT_EQ(bytes.find(secret), std::string::npos) << secret;
  const Bytes whole = encode_content(*keep.content);
  EXPECT_NE(std::string(whole.begin(), whole.end()).find("gather oak"), std::string::npos);
  EXPECT_EQ(must(decode_content(*keep.compiled)).content->properties.size(),
            keep.content->properties.size());
  EXPECT_EQ(keep_pack().hash, keep.hash);
  EXPECT_NE(keep_pack().whole_hash, keep.whole_hash);
}

// Adds zones of the largest size, each wholly covered by that many areas.
void add_zones(Content& content, int count, size_t areas) {
  constexpr TileRect whole{0, 0, max_zone_side_tiles, max_zone_side_tiles};
  for (int index = 0; index < count; ++index) {
    content.zones.rows.push_back({.key = fmt::format("zz{}", index),
                                  .bounds = whole,
                                  .areas = std::vector(areas, TerrainArea{Terrain::water, whole}),
                                  .view_radius_mm = 1000});
  }
}

TEST(CompiledContent, BoundsTheWorkOfLinkingZones) {
  EXPECT_REFUSED(c.zones.rows[0].bounds.max_x = 5000, "width");
  EXPECT_REFUSED(c.zones.rows[0].bounds.max_z = INT32_MIN, "bounds.max_z");
  EXPECT_REFUSED(add_zones(c, 9, 1), "tiles in all zones");
  EXPECT_REFUSED(add_zones(c, 1, 65), "tiles in all areas");
  Content open_ground = pack();
  add_zones(open_ground, 9, 0);
  EXPECT_THAT(decode_content(encode_content(open_ground)), IsOk());
}

TEST(CompiledContent, PassesOnWhatLinkingRefuses) {
  EXPECT_REFUSED(row(c.attributes, "max_hits").terms[0].attribute = c.attributes.find("max_hits"),
                 "cycle");
}

TEST(CompiledContent, RefusesOtherBytes) {
  EXPECT_THAT(decode_content({}), IsRefused(Error::bad_request, "not compiled content"));
  EXPECT_THAT(decode_content(Bytes(max_compiled_content_bytes + 1)), IsRefused(Error::too_large));
  const Bytes compiled = encode_content(pack());
  for (size_t size = 0; size < compiled.size() - 8; size += 509) {
    EXPECT_THAT(decode_content(Bytes(compiled.data(), compiled.data() + size)),
                IsRefused(Error::bad_request));
  }
}

TEST(CompiledContent, AFlippedBitGivesARefusalOrValidContent) {
  const Bytes compiled = encode_content(pack());
  Random random(1);
  int refused = 0;
  for (int round = 0; round < 150; ++round) {
    Bytes damaged = compiled;
    const size_t bit = random.below(damaged.size() * 8);
    damaged[bit / 8] ^= static_cast<uint8_t>(1 << bit % 8);
    if (const Result<Pack> decoded = decode_content(damaged)) {
      EXPECT_THAT(decode_content(encode_content(*decoded->content)), IsOk()) << bit;
    } else {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace troupe::test
