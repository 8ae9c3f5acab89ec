// The server as a whole: its counters, its content and its zones. Only what a zone has stored
// waits for the disk.

#include <algorithm>
#include <array>

#include "server/api/chests_json.h"
#include "server/api/console.h"
#include "server/api/json.h"
#include "server/api/router.h"
#include "shared/core/version.h"
#include "shared/derive/activity.h"
#include "shared/sheet/properties.h"
#include "shared/text/catalog_json.h"

namespace troupe::api {
namespace {

using json_units::decimal;
using json_units::metres;

constexpr size_t max_listed_instances = 1000;
constexpr auto terrain_names = std::to_array<std::string_view>({"ground", "wall", "water"});

std::string content_hash(const Engine& engine) {
  return fmt::format("{:016x}", engine.pack().hash);
}

Json status_json(Engine& engine) {
  const World& world = engine.world();
  const Statistics& statistics = engine.statistics();
  const auto players = std::count_if(world.present.begin(), world.present.end(),
                                     [](const auto& entry) { return entry.second->is_player(); });
  Json json = {
      {"version", version()},
      {"content", content_hash(engine)},
      {"tick", world.tick},
      {"clock_ms", world.now.steady_ms},
      {"players", players},
      {"characters", world.present.size()},
      {"totals",
       {{"ticks", statistics.ticks.count},
        {"tick_seconds", decimal(static_cast<int64_t>(statistics.ticks.total_us), 1'000'000)},
        {"bytes_sent", statistics.sent_bytes},
        {"bytes_received", statistics.received_bytes}}}};
  // The hash of such content can stay the same through a reload.
  if (world.content->least_protocol >= 2) json["reloads"] = statistics.reloads;
  if (engine.sweeper().is_pending()) json["erasing"] = true;
  if (const auto* cluster = cluster::Cluster::of(engine))
    json["node"] = cluster->roster().own_name();
  return json;
}

template <class Def>
void add_definitions(const Content& content, const Table<Def>& table, Json& list) {
  if (list.is_null()) list = Json::array();
  for (const Def& def : table) list.push_back(definition_json(content, def));
}

Json content_json(const Engine& engine, const std::string& after, size_t limit) {
  const Content& content = *engine.pack().content;
  Json vitals = Json::array();
  for (const VitalDef& def : content.vitals)
    vitals.push_back({{"key", def.key}, {"name", def.name}});
  Json items = Json::array();
  auto item = std::partition_point(content.items.begin(), content.items.end(),
                                   [&](const ItemDef& def) { return def.key <= after; });
  for (; item != content.items.end() && items.size() < limit; ++item)
    items.push_back(definition_json(content, *item));
  Json json = {{"hash", content_hash(engine)}, {"vitals", vitals}};
  add_definitions(content, content.effects, json["effects"]);
  json["next"] = item != content.items.end() ? items.back()["key"] : Json();
  json["items"] = std::move(items);
  // The first release's schemas allow no other fields, so its content is shown as it was.
  if (content.least_protocol < 2) {
    for (Json& effect : json["effects"])
      effect = {{"key", effect["key"]}, {"name", effect["name"]}, {"seconds", effect["seconds"]}};
    for (Json& shown : json["items"]) {
      Json kept;
      for (const char* field : {"key", "name", "weight", "slots", "max_stack"})
        kept[field] = shown[field];
      shown = std::move(kept);
    }
    return json;
  }
  add_definitions(content, content.tags, json["tags"]);
  add_definitions(content, content.currencies, json["currencies"]);
  add_definitions(content, content.properties, json["properties"]);
  add_definitions(content, content.server_properties, json["properties"]);
  return json;
}

Json area_json(const TileRect& tiles) {
  return {{"from", {tiles.min_x, tiles.min_z}}, {"to", {tiles.max_x, tiles.max_z}}};
}

Json zone_json(const Content& content, const ZoneDef& zone) {
  Json areas = Json::array();
  for (const TerrainArea& area : zone.areas)
    areas.emplace_back(area_json(area.tiles))["terrain"] =
        terrain_names.at(static_cast<size_t>(area.terrain));
  return {{"key", zone.key},
          {"name", zone.name},
          {"default",
           content.zones.ref_of(zone) == content.templates[content.rules.default_template].zone},
          {"bounds", area_json(zone.bounds)},
          {"spawn", metres(zone.spawn)},
          {"areas", areas},
          {"fixtures", Json::array()}};
}

// `view` is empty for a lone server.
Json zones_json(const World& world, const ClusterView& view) {
  const Content& content = *world.content;
  Json zones = Json::array();
  for (const ZoneDef& zone : content.zones) {
    zones.push_back(zone_json(content, zone));
    if (zone.instanced) zones.back()["instances"] = Json::array();
  }
  for (const FixtureDef& fixture : content.fixtures) {
    zones[fixture.zone.index]["fixtures"].push_back(
        {{"key", fixture.key},
         {"kind", fixture_kind_names.at(static_cast<size_t>(fixture.kind))},
         {"position", metres(fixture.position)}});
    add_fixture_details(content, fixture, zones[fixture.zone.index]["fixtures"].back());
  }
  const auto list = [&](const std::string& address, const std::string& node) {
    const Ref<ZoneDef> def = content.zones.find(key_in(address));
    if (!def) return;
    Json& zone = zones[def.index];
    if (instance_in(address).empty()) {
      zone["node"] = node;
    } else if (zone.contains("instances") && zone["instances"].size() < max_listed_instances) {
      zone["instances"].push_back(instance_in(address));
    }
  };
  for (const Node& node : view.nodes) {
    for (const std::string& address : node.zones) list(address, node.name);
  }
  if (view.nodes.empty()) {
    for (const auto& [address, id] : world.instances) list(address, "");
  }
  return {{"zones", zones}};
}

std::string_view kind_of(const Character& character) {
  if (character.resident) return character.creature ? "creature" : "resident";
  return character.record.npc ? "npc" : "player";
}

Json figure_json(const World& world, const Character& character) {
  const Content& content = *world.content;
  const PublicState& state = character.presence->state;
  const Activity doing = activity(content, state, world.tick);
  const FixtureDef* seat = content.fixture(state.pose.seat);
  Json json = {{"entity", std::to_string(state.entity.value)},
               {"name", state.name},
               {"kind", kind_of(character)},
               {"position", metres(state.motion.position)},
               {"yaw", decimal(to_millidegrees(state.motion.yaw) % 360'000)},
               {"facing", facing_names.at(static_cast<size_t>(doing.facing))},
               {"stance", name_of(state.pose.stance)},
               {"seat", seat != nullptr ? Json(seat->key) : Json()},
               {"dead", state.pose.dead()},
               {"activity", content.states[doing.state].key}};
  if (state.pose.riding) json["seat"] = state.pose.riding.def(content).key;
  if (character.creature) json["handle"] = character.handle();
  if (character.record.hidden) json["hidden"] = true;
  return json;
}

Json scene_json(const World& world, const Zone& zone, uint64_t after, size_t limit) {
  Json characters = Json::array();
  Json next;
  for (const auto& [entity, character] : zone.characters) {
    if (entity.value <= after) continue;
    if (characters.size() < limit) {
      characters.push_back(figure_json(world, *character));
    } else if (next.is_null()) {
      next = characters.back()["entity"];
    }
  }
  // Props come first, so a littered zone does not hide them.
  Json things = Json::array();
  size_t lying = 0;
  zone.each_thing([&](const Thing& thing) {
    if (++lying > limit) return;
    things.push_back({{"id", thing.item ? Json(std::to_string(thing.item.value)) : Json()},
                      {"key", thing.key},
                      {"count", thing.count},
                      {"position", metres(thing.position)}});
  });
  Json scene = {{"tick", world.tick},
                {"totals", {{"characters", zone.characters.size()}, {"things", lying}}},
                {"next", next}};
  scene["characters"] = std::move(characters);
  scene["things"] = std::move(things);
  return scene;
}

std::string address_in(const Call& call) {
  return zone_address(call.subject, call.parameter("instance"));
}

bool is_elsewhere(Engine& engine, const std::string& address) {
  auto* cluster = cluster::Cluster::of(engine);
  if (cluster == nullptr || engine.world().serves(address)) return false;
  return instance_in(address).empty() ? engine.world().zone_at(address) != nullptr
                                      : cluster->holder_of_zone(address) != "";
}

Response no_zone(std::string_view key) {
  return error_response(
      404, {Error::not_found, fmt::format("There is no zone \"{}\".", printable(key))});
}

}  // namespace

Result<Job> show_status(const Call& /*call*/) {
  return
      [](Engine& engine, const Respond& respond) { respond(json_response(status_json(engine))); };
}

Result<Job> show_content(const Call& call) {
  const Result<size_t> limit = call.limit();
  TROUPE_TRY(limit);
  return [after = call.parameter("after"), limit = *limit](Engine& engine, const Respond& respond) {
    respond(json_response(content_json(engine, after, limit)));
  };
}

Result<Job> list_zones(const Call& /*call*/) {
  return [](Engine& engine, const Respond& respond) {
    if (!engine.world().sharing.has_peers)
      return respond(json_response(zones_json(engine.world(), {})));
    engine.batcher().store().ask<ClusterView>(
        [](Queries& store) { return store.cluster_view(10 * max_listed_instances); },
        [&engine, respond](const Result<ClusterView>& view) {
          respond(json_response(zones_json(engine.world(), view.value_or(ClusterView{}))));
        });
  };
}

Result<Job> show_zone(const Call& call) {
  const Result<size_t> limit = call.limit();
  TROUPE_TRY(limit);
  const std::optional<uint64_t> after =
      call.query.contains("after") ? parse_id(call.parameter("after")) : 0;
  if (!after) {
    return refuse(Error::bad_request, "after must be a character's entity, or 0, not \"{}\".",
                  printable(call.parameter("after")));
  }
  return [address = address_in(call), after = *after, limit = *limit](Engine& engine,
                                                                      const Respond& respond) {
    if (is_elsewhere(engine, address)) return respond(elsewhere(address));
    const Zone* zone = engine.world().zone_at(address);
    // An instanced zone by itself is shown empty.
    const Zone none;
    if (zone == nullptr && engine.world().content->zones.find(address)) zone = &none;
    respond(zone != nullptr ? json_response(scene_json(engine.world(), *zone, after, limit))
                            : no_zone(address));
  };
}

Result<Job> show_zone_stores(const Call& call) {
  return [key = address_in(call)](Engine& engine, const Respond& respond) {
    if (is_elsewhere(engine, key)) return respond(elsewhere(key));
    const World& world = engine.world();
    std::vector<ChestCopy> chests;
    copy_chests(world.zone_chests, chests, key);
    const auto stored = world.zone_properties.find(key);
    const Properties values = stored != world.zone_properties.end() ? stored->second : Properties();
    if (!world.content->zones.find(key) && !world.instances.contains(key) && chests.empty() &&
        values.empty())
      return respond(no_zone(key));
    respond_once_stored(
        engine, respond,
        later_json_response([content = world.content, values, chests = std::move(chests)] {
          return Json{{"properties", json_units::properties(readable_properties(
                                         *content, PropertyOwner::zone, Audience::server, values))},
                      {"chests", chests_json(*content, chests)}};
        }));
  };
}

}  // namespace troupe::api
