// The half of compiled content that the rules run on, and the checks of the whole.
// The overloads are static because argument-dependent lookup skips an anonymous namespace.
#include "shared/core/hash.h"
#include "shared/wire/content_codec.h"
#include "shared/wire/content_reader.h"

namespace troupe::flat {

// Over all zones that have areas: the memory that link() takes, and the time.
constexpr int64_t max_stored_tiles = int64_t{8} * max_zone_side_tiles * max_zone_side_tiles;
constexpr int64_t max_painted_tiles = 8 * max_stored_tiles;

static void read(ContentReader& in, const proto::Text& from, std::string& to) {
  in.text("text", from.text(), to);
}

static void read(ContentReader& in, const proto::AttributeAmount& from, AttributeAmount& to) {
  in.ref(TROUPE_FIELD(attribute));
  in.signed_amount(TROUPE_FIELD(amount));
}

static void read(ContentReader& in, const proto::AttributeDef& from, AttributeDef& to) {
  in.key(TROUPE_FIELD(key));
  in.text(TROUPE_FIELD(name));
  in.choice(TROUPE_FIELD(kind));
  to.step = from.step();
  in.require(to.step == 1 || to.step == 10 || to.step == 100 || to.step == 1000, "step",
             "is not 1, 10, 100 or 1000");
  in.amount(TROUPE_FIELD(max_base));
  in.amount(TROUPE_FIELD(max_effective));
  in.text(TROUPE_FIELD(title));
  in.signed_amount(TROUPE_FIELD(constant));
  list(in, TROUPE_FIELD(terms), to.kind == AttributeKind::derived ? max_table_rows : 0);
}

static void read(ContentReader& in, const proto::ModifierDef& from, ModifierDef& to) {
  in.ref(TROUPE_FIELD(attribute));
  in.signed_amount(TROUPE_FIELD(flat));
  in.number(TROUPE_FIELD(percent), -max_percent, max_percent);
}

static void read(ContentReader& in, const proto::EffectDef& from, EffectDef& to) {
  in.key(TROUPE_FIELD(key));
  in.text(TROUPE_FIELD(name));
  in.ticks(TROUPE_FIELD(duration_ticks));
  list(in, TROUPE_FIELD(modifiers));
}

static void read(ContentReader& in, const proto::VitalDef& from, VitalDef& to) {
  in.key(TROUPE_FIELD(key));
  in.text(TROUPE_FIELD(name));
  in.ref(TROUPE_FIELD(maximum));
  in.number(TROUPE_FIELD(regen_amount), -max_amount, max_amount);
  in.number(TROUPE_FIELD(regen_period_ticks), 1, max_duration_ticks);
}

static void read(ContentReader& in, const proto::VitalAmount& from, VitalAmount& to) {
  in.ref(TROUPE_FIELD(vital));
  in.number(TROUPE_FIELD(amount), -max_amount, max_amount);
}

static void read(ContentReader& in, const proto::ContainerLimits& from, ContainerLimits& to) {
  in.number(TROUPE_FIELD(max_items), 0, max_int);
  in.amount(TROUPE_FIELD(max_weight));
}

static void read(ContentReader& in, const proto::ItemDef& from, ItemDef& to) {
  in.key(TROUPE_FIELD(key));
  in.text(TROUPE_FIELD(name));
  in.amount(TROUPE_FIELD(weight));
  in.refs(TROUPE_FIELD(slots));
  in.refs(TROUPE_FIELD(blocks));
  list(in, TROUPE_FIELD(requirements));
  list(in, TROUPE_FIELD(modifiers));
  in.number(TROUPE_FIELD(max_stack), 1, max_int);
  child(in, TROUPE_FIELD(container));
  list(in, TROUPE_FIELD(tools));
  in.amount(TROUPE_FIELD(damage));
  in.ref_or_none(TROUPE_FIELD(idle_state));
  in.ref_or_none(TROUPE_FIELD(use));
  list(in, TROUPE_FIELD(looks));
  in.sorted("looks", to.looks,
            [](const ItemLook& a, const ItemLook& b) { return a.body < b.body; });
}

static void read(ContentReader& in, const proto::ItemAmount& from, ItemAmount& to) {
  in.ref(TROUPE_FIELD(item));
  in.number(TROUPE_FIELD(count), 1, max_int);
}

static void read(ContentReader& in, const proto::EmoteDef& from, EmoteDef& to) {
  in.key(TROUPE_FIELD(key));
  in.ref(TROUPE_FIELD(state));
  in.ticks(TROUPE_FIELD(duration_ticks));
  in.ref_or_none(TROUPE_FIELD(enter_state));
  in.ticks(TROUPE_FIELD(enter_ticks));
  in.require(to.enter_state || to.enter_ticks == 0, "enter_state", "is missing");
  in.ref_or_none(TROUPE_FIELD(exit_state));
  in.ticks(TROUPE_FIELD(exit_ticks));
  in.require(to.exit_state || to.exit_ticks == 0, "exit_state", "is missing");
}

static void read(ContentReader& in, const proto::VerbDef& from, VerbDef& to) {
  in.key(TROUPE_FIELD(key));
  in.text(TROUPE_FIELD(name));
  in.choice(TROUPE_FIELD(kind));
  in.ref(TROUPE_FIELD(state));
  in.text(TROUPE_FIELD(event));
  in.ticks(TROUPE_FIELD(duration_ticks));
  to.at_once = from.at_once();
  in.length(TROUPE_FIELD(reach_mm));
  in.text(TROUPE_FIELD(tool));
  in.text(TROUPE_FIELD(station));
  to.hostile = from.hostile();
  list(in, TROUPE_FIELD(requirements));
  list(in, TROUPE_FIELD(costs));
  list(in, TROUPE_FIELD(consumes));
  list(in, TROUPE_FIELD(gives));
  list(in, TROUPE_FIELD(restores));
  in.ref_or_none(TROUPE_FIELD(effect));
  in.amount(TROUPE_FIELD(damage));
  in.number(TROUPE_FIELD(absorb_percent), 0, 100);
}

static void read(ContentReader& in, const proto::TileRect& from, TileRect& to) {
  constexpr int32_t most = max_coordinate_mm / tile_mm;
  in.number(TROUPE_FIELD(min_x), -most, most);
  in.number(TROUPE_FIELD(min_z), -most, most);
  in.number(TROUPE_FIELD(max_x), to.min_x, most);
  in.number(TROUPE_FIELD(max_z), to.min_z, most);
}

static void read(ContentReader& in, const proto::TerrainArea& from, TerrainArea& to) {
  in.choice(TROUPE_FIELD(terrain));
  child(in, TROUPE_FIELD(tiles));
}

static void read(ContentReader& in, const proto::ZoneDef& from, ZoneDef& to) {
  in.key(TROUPE_FIELD(key));
  in.text(TROUPE_FIELD(name));
  in.choice(TROUPE_FIELD(movement));
  child(in, TROUPE_FIELD(bounds));
  in.within("bounds' width", to.bounds.max_x - to.bounds.min_x, 1, max_zone_side_tiles);
  in.within("bounds' depth", to.bounds.max_z - to.bounds.min_z, 1, max_zone_side_tiles);
  in.number(TROUPE_FIELD(min_y_mm), -max_coordinate_mm, max_coordinate_mm);
  in.number(TROUPE_FIELD(max_y_mm), to.min_y_mm, max_coordinate_mm);
  list(in, TROUPE_FIELD(areas), max_table_rows);
  in.vec3(TROUPE_FIELD(spawn));
  to.spawn_yaw = from.spawn_yaw();
  in.number(TROUPE_FIELD(view_radius_mm), 1, max_coordinate_mm);
  to.pvp = from.pvp();
  in.number(TROUPE_FIELD(max_ground_items), 0, max_int);
}

static void read(ContentReader& in, const proto::FixtureDef& from, FixtureDef& to) {
  in.key(TROUPE_FIELD(key));
  in.ref(TROUPE_FIELD(zone));
  in.choice(TROUPE_FIELD(kind));
  in.vec3(TROUPE_FIELD(position));
  to.yaw = from.yaw();
  in.text(TROUPE_FIELD(role));
  in.ref_or_none(TROUPE_FIELD(state));
  in.require(to.state || to.kind != FixtureKind::seat, "state", "is missing");
  in.ref_or_none(TROUPE_FIELD(verb));
  in.require(to.verb || to.kind != FixtureKind::node, "verb", "is missing");
}

static void read(ContentReader& in, const proto::TemplateItem& from, TemplateItem& to) {
  in.ref(TROUPE_FIELD(item));
  in.number(TROUPE_FIELD(count), 1, max_int);
  in.ref_or_none(TROUPE_FIELD(slot));
  to.inside = from.inside();
  list(in, TROUPE_FIELD(modifiers), max_instance_modifiers);
  in.color(TROUPE_FIELD(dye));
  in.key_or_empty(TROUPE_FIELD(condition));
}

static void read(ContentReader& in, const proto::TemplateDef& from, TemplateDef& to) {
  in.key(TROUPE_FIELD(key));
  child(in, TROUPE_FIELD(looks));
  to.seeded_looks = from.seeded_looks();
  to.playable = from.playable();
  in.ref(TROUPE_FIELD(zone));
  in.length(TROUPE_FIELD(scatter_mm));
  list(in, TROUPE_FIELD(base));
  list(in, TROUPE_FIELD(items), max_table_rows);
  for (size_t index = 0; index < to.items.size() && in.ok(); ++index) {
    const uint16_t inside = to.items[index].inside;
    if (!in.require(inside == no_index || inside < index, "inside", "is not an earlier entry")) {
      in.blame("items", index, {});
    }
  }
}

static void read(ContentReader& in, const proto::ResidentDef& from, ResidentDef& to) {
  in.key(TROUPE_FIELD(key));
  in.text(TROUPE_FIELD(name));
  in.ref(TROUPE_FIELD(sheet_template));
  in.ref(TROUPE_FIELD(zone));
  in.vec3(TROUPE_FIELD(position));
  to.yaw = from.yaw();
  list(in, TROUPE_FIELD(routine));
}

static void read(ContentReader& in, const proto::Alias& from, Alias& to) {
  in.choice(TROUPE_FIELD(kind));
  in.key("old_key", from.old_key(), to.from);
  in.key("new_key", from.new_key(), to.to);
}

static void read(ContentReader& in, const proto::PointBudget& from, PointBudget& to) {
  in.amount(TROUPE_FIELD(min_each));
  in.number(TROUPE_FIELD(max_each), to.min_each, max_amount);
  in.amount(TROUPE_FIELD(total));
}

static void read(ContentReader& in, const proto::Speeds& from, Speeds& to) {
  in.speed(TROUPE_FIELD(walk_mm_s));
  in.speed(TROUPE_FIELD(run_mm_s));
  in.speed(TROUPE_FIELD(sprint_mm_s));
  in.speed(TROUPE_FIELD(swim_mm_s));
  in.speed(TROUPE_FIELD(crouch_mm_s));
  in.speed(TROUPE_FIELD(prone_mm_s));
}

static void read(ContentReader& in, const proto::Rules& from, Rules& to) {
  in.ref(TROUPE_FIELD(default_template));
  in.ref_or_none(TROUPE_FIELD(carry_attribute));
  in.ref_or_none(TROUPE_FIELD(armor_attribute));
  in.ref_or_none(TROUPE_FIELD(life_vital));
  child(in, TROUPE_FIELD(creation_stats));
  child(in, TROUPE_FIELD(creation_skills));
  child(in, TROUPE_FIELD(root_container));
  in.number(TROUPE_FIELD(max_container_depth), 0, max_int);
  list(in, TROUPE_FIELD(conditions), max_options);
  in.require(!to.conditions.empty(), "conditions", "is empty");
  in.distinct("conditions", to.conditions);
  in.ticks(TROUPE_FIELD(ground_decay_ticks));
  in.length(TROUPE_FIELD(reach_mm));
  in.length(TROUPE_FIELD(trade_reach_mm));
  child(in, TROUPE_FIELD(speeds));
  to.turn_per_tick = from.turn_per_tick();
  in.number(TROUPE_FIELD(max_head_angle), 0, full_turn / 2);
  in.ticks(TROUPE_FIELD(lag_credit_ticks));
  in.ticks(TROUPE_FIELD(jump_ticks));
  in.ticks(TROUPE_FIELD(jump_start_ticks));
  in.ticks(TROUPE_FIELD(land_ticks));
  in.ticks(TROUPE_FIELD(stance_change_ticks));
  in.ticks(TROUPE_FIELD(pick_up_ticks));
  in.ticks(TROUPE_FIELD(hit_ticks));
  in.ticks(TROUPE_FIELD(revive_ticks));
  in.ticks(TROUPE_FIELD(corpse_ticks));
  in.number(TROUPE_FIELD(guard_absorb_percent), 0, 100);
  in.number(TROUPE_FIELD(min_damage), 0, max_amount);
  in.speed(TROUPE_FIELD(moving_above_mm_s));
  in.number(TROUPE_FIELD(turning_above_per_s), 0, max_int);
  in.amount(TROUPE_FIELD(min_rate));
  in.number(TROUPE_FIELD(max_rate), to.min_rate, max_amount);
  in.number(TROUPE_FIELD(crossfade_ms), 0, max_int);
}

static int64_t shared_tiles(const TileRect& a, const TileRect& b) {
  const int64_t width = std::min(a.max_x, b.max_x) - std::max(a.min_x, b.min_x);
  const int64_t depth = std::min(a.max_z, b.max_z) - std::max(a.min_z, b.min_z);
  return width > 0 && depth > 0 ? width * depth : 0;
}

static void check_tiles(ContentReader& in, const Table<ZoneDef>& zones) {
  int64_t stored = 0;
  int64_t painted = 0;
  for (const ZoneDef& zone : zones) {
    if (!zone.areas.empty()) stored += shared_tiles(zone.bounds, zone.bounds);
    for (const TerrainArea& area : zone.areas) painted += shared_tiles(area.tiles, zone.bounds);
  }
  in.within("the number of tiles in all zones", stored, 0, max_stored_tiles);
  in.within("the number of tiles in all areas", painted, 0, max_painted_tiles);
}

static void read(ContentReader& in, const proto::Content& from, Content& to) {
  in.table(TROUPE_FIELD(attributes));
  in.table(TROUPE_FIELD(vitals));
  in.table(TROUPE_FIELD(effects));
  in.table(TROUPE_FIELD(slots));
  in.table(TROUPE_FIELD(states));
  in.table(TROUPE_FIELD(animation_sets));
  in.table(TROUPE_FIELD(bodies));
  in.table(TROUPE_FIELD(items));
  in.table(TROUPE_FIELD(emotes));
  in.table(TROUPE_FIELD(verbs));
  in.table(TROUPE_FIELD(zones));
  list(in, TROUPE_FIELD(fixtures), max_table_rows);
  in.sorted("fixtures", to.fixtures, [](const FixtureDef& a, const FixtureDef& b) {
    return a.zone == b.zone ? a.key < b.key : a.zone < b.zone;
  });
  in.table(TROUPE_FIELD(templates));
  in.table(TROUPE_FIELD(residents));
  in.table(TROUPE_FIELD(crowd));
  list(in, TROUPE_FIELD(aliases));
  in.sorted("aliases", to.aliases, [](const Alias& a, const Alias& b) {
    return a.kind == b.kind ? a.from < b.from : a.kind < b.kind;
  });
  child(in, TROUPE_FIELD(rules));
  if (!in.ok()) return;
  check_tiles(in, to.zones);
  in.require(to.bodies.get(to.templates[to.rules.default_template].looks.body) != nullptr,
             "rules.default_template", "has a body that does not exist");
}

}  // namespace troupe::flat

namespace troupe {

Result<Pack> decode_content(Bytes compiled) {
  if (compiled.size() > max_compiled_content_bytes) {
    return refuse(Error::too_large, "The compiled content has {} bytes; the limit is {}.",
                  compiled.size(), max_compiled_content_bytes);
  }
  // A vector's storage is aligned for any scalar.
  const auto* root = flat::verified_root<proto::Content>(compiled, proto::ContentIdentifier());
  if (root == nullptr) {
    return refuse(Error::bad_request, "These {} bytes are not compiled content.", compiled.size());
  }
  flat::ContentReader in(*root, compiled.size());
  auto content = std::make_shared<Content>();
  flat::read(in, *root, *content);
  if (!in.ok()) return refuse(Error::bad_request, "In the content, {}.", in.problem());
  TROUPE_TRY(link(*content));
  const uint64_t hash = Fnv1a().bytes(compiled).value();
  return Pack{std::move(content), std::make_shared<const Bytes>(std::move(compiled)), hash};
}

}  // namespace troupe
