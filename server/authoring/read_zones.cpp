#include <utility>

#include "server/authoring/plain_keys.h"
#include "shared/core/utf8.h"

namespace troupe::authoring {
namespace {

constexpr auto movement_names = std::to_array<std::string_view>({"simulated", "reported"});
constexpr auto terrain_names = std::to_array<std::string_view>({"ground", "wall", "water"});

// Two opposite corners, in either order. It is empty after an error.
TileRect read_rect(const Value& source, Fields& fields) {
  const auto tile = [](const Value& axis) { return axis.number<int32_t>(as::tile); };
  const std::vector<Value> from = fields.need("from").tuple(2, "[x, z] in whole metres");
  const std::vector<Value> to = fields.need("to").tuple(2, "[x, z] in whole metres");
  if (from.empty() || to.empty()) return {};
  const auto [min_x, max_x] = std::minmax({tile(from[0]), tile(to[0])});
  const auto [min_z, max_z] = std::minmax({tile(from[1]), tile(to[1])});
  if (min_x < max_x && min_z < max_z) return {min_x, min_z, max_x, max_z};
  source.error("It is {} m by {} m, so it covers nothing.", max_x - min_x, max_z - min_z);
  return {};
}

TileRect read_bounds(const Value& source) {
  Fields fields(source);
  const TileRect bounds = read_rect(source, fields);
  const int32_t side = std::max(bounds.max_x - bounds.min_x, bounds.max_z - bounds.min_z);
  if (side > max_zone_side_tiles) {
    source.error("A side is {} m long; the limit is {} m.", side, max_zone_side_tiles);
  }
  return bounds;
}

// The tiles are not painted until the content is linked.
bool is_wall(const ZoneDef& zone, const Vec3& position) {
  const int64_t x = divide_floor(position.x, tile_mm);
  const int64_t z = divide_floor(position.z, tile_mm);
  bool wall = false;
  for (const auto& [terrain, tiles] : zone.areas) {
    if (x >= tiles.min_x && x < tiles.max_x && z >= tiles.min_z && z < tiles.max_z) {
      wall = terrain == Terrain::wall;
    }
  }
  return wall;
}

void read_chest(const Draft& draft, const Value& source, Fields& fields, FixtureDef& chest) {
  source.since_2();
  chest.owner = static_cast<ChestOwner>(fields.get("owner").one_of(chest_owner_names).value_or(0));
  Fields limits(fields.get("container"), draft.defaults("container"));
  read_keys(draft.content, limits, chest.container.emplace());
  read_keys(draft.content, limits, chest, "container");
  if (std::cmp_greater(chest.container->max_items, max_chest_items)) {
    source["container"]["max_items"].otherwise(source).error(
        "A chest holds at most {} items, not {}.", max_chest_items, chest.container->max_items);
  }
}

FixtureDef read_fixture(const Draft& draft, const Value& source, const ZoneDef& zone) {
  Fields fields(source);
  const std::optional<size_t> kind = fields.need("kind").one_of(fixture_kind_names);
  FixtureDef fixture{.key = source.key(),
                     .zone = draft.content.zones.ref_of(zone),
                     .kind = static_cast<FixtureKind>(kind.value_or(0)),
                     .position = read_place(source, fields.need("position"), zone, zone.spawn)};
  read_keys(draft.content, fields, fixture);
  if (!kind) {
    fields.ignore_rest();
  } else if (fixture.kind == FixtureKind::seat) {
    fixture.role = fields.get("role").word("chair");
    fields.get("state");
    fixture.state = draft.content.states.find(seat_state_key(source));
  } else if (fixture.kind == FixtureKind::node) {
    fixture.verb = read_verb_ref(draft, fields.need("verb"), VerbKind::gather);
  } else if (fixture.kind == FixtureKind::station) {
    fixture.role = fields.get("role").word(fixture.key);
  } else if (fixture.kind == FixtureKind::chest) {
    read_chest(draft, source, fields, fixture);
    if (zone.instanced && fixture.owner == ChestOwner::zone) {
      source["owner"].otherwise(source).error(
          R"(An instance keeps nothing, so a chest there needs the owner "character" or "account".)");
    }
  } else if (fixture.kind == FixtureKind::door) {
    fixture.to = fields.need("to").since_2().ref(draft.content.zones, "zone");
    fields.get("arrival");
  }
  return fixture;
}

void read_instancing(const Draft& draft, const Value& source, Fields& fields, ZoneDef& zone) {
  zone.instanced = fields.get("instanced").since_2().flag();
  const Value close_after = fields.get("close_after");
  if (zone.instanced) {
    zone.exit = fields.need("exit").ref(draft.content.zones, "zone");
    zone.close_after_ticks = close_after.number<int32_t>(as::ticks(1));
  } else if (const Value idle = fields.get("exit").otherwise(source["close_after"])) {
    idle.error("It is only for a zone with instanced = true.");
  }
}

// Once every zone has been read, since these name others.
void join_zones(Draft& draft) {
  Content& content = draft.content;
  for (const ZoneDef& zone : content.zones)
    require_single_zone(content, draft.root["zone"][zone.key]["exit"], zone.exit);
  for (FixtureDef& door : content.fixtures) {
    if (!door.to) continue;
    const Value source = draft.root["zone"][content.zones[door.zone].key]["fixture"][door.key];
    const ZoneDef& beyond = content.zones[door.to];
    door.arrival =
        source["arrival"] ? read_place(source, source["arrival"], beyond, {}) : beyond.spawn;
    if (beyond.movement == MovementMode::simulated) door.arrival->y = beyond.spawn.y;
  }
}

void read_zone(Draft& draft, const Value& source, ZoneDef& zone) {
  Fields fields(source, draft.defaults("zone"));
  const Value spawn = fields.get("spawn");
  read_keys(draft.content, fields, zone);
  zone.movement =
      static_cast<MovementMode>(fields.get("movement").one_of(movement_names).value_or(0));
  zone.bounds = read_bounds(fields.need("bounds"));
  for (const Value& entry : fields.get("areas").list()) {
    Fields area(entry);
    zone.areas.push_back(
        {static_cast<Terrain>(area.need("terrain").one_of(terrain_names).value_or(0)),
         read_rect(entry, area)});
  }
  zone.spawn = read_place(source, spawn, zone, {});
  read_instancing(draft, source, fields, zone);
  for (const Value& entry : fields.get("fixture").entries()) {
    draft.content.fixtures.push_back(read_fixture(draft, entry, zone));
  }
}

}  // namespace

Vec3 read_place(const Value& owner, const Value& position, const ZoneDef& zone, Vec3 absent) {
  const Vec3 place = position ? position.position() : absent;
  if (zone.bounds.min_x == zone.bounds.max_x) return place;  // its bounds are the error
  const bool inside = zone.contains(place);
  if (inside && !is_wall(zone, place)) return place;
  position.otherwise(owner).error("The {} [{}, {}, {}] is {} the zone {}.",
                                  position ? "position" : "spawn point", format_milli(place.x),
                                  format_milli(place.y), format_milli(place.z),
                                  inside ? "in a wall of" : "outside", printable(zone.key));
  return place;
}

void require_single_zone(const Content& content, const Value& blamed, Ref<ZoneDef> zone) {
  if (!zone || !content.zones[zone].instanced) return;
  blamed.error("The zone {} is instanced, so it is not always there.",
               printable(content.zones[zone].key));
}

void read_zones(Draft& draft) {
  for (ZoneDef& zone : draft.content.zones.rows) {
    read_zone(draft, draft.root["zone"][zone.key], zone);
  }
  join_zones(draft);
  if (draft.content.fixtures.size() > max_table_rows) {
    draft.root["zone"].error("There are {} fixtures; the limit is {}.",
                             draft.content.fixtures.size(), max_table_rows);
  }
}

}  // namespace troupe::authoring
