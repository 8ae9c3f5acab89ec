#include "server/world/instances.h"

#include <algorithm>

#include "server/world/creatures.h"
#include "server/world/ground.h"
#include "server/world/handlers.h"
#include "server/world/placement.h"
#include "server/world/reach.h"
#include "server/world/serving.h"
#include "shared/core/utf8.h"

namespace troupe {
namespace {

constexpr size_t max_closings_per_tick = 32;

Occurrence opening_of(const Zone& zone) {
  return {.kind = Happening::zone_opened,
          .zone = key_in(zone.address),
          .instance = instance_in(zone.address)};
}

void destroy_piles(Transaction& closing, Zone& zone) {
  closing.allow_new_and_lost_units();
  while (!zone.ground.empty()) closing.pick_up(zone, zone.ground.begin()->first);
}

Result<> check_instance_name(const ZoneDef& def, const std::string& name) {
  if (!def.instanced) {
    if (name.empty()) return {};
    return refuse(Error::bad_request, "The zone {} is not instanced.", def.key);
  }
  if (name.empty())
    return refuse(Error::bad_request, "The zone {} is instanced, so it needs an instance.",
                  def.key);
  if (name.size() <= max_instance_name_bytes && printable(name, name.size()) == name) return {};
  return refuse(Error::bad_request,
                "An instance's name is at most {} bytes of printable text, unlike \"{}\".",
                max_instance_name_bytes, printable(name));
}

}  // namespace

Result<Zone*> reach_zone(Transaction& transaction, const ZoneDef& def,
                         const std::string& instance) {
  World& world = transaction.world();
  TROUPE_TRY(check_instance_name(def, instance));
  if (Zone* running = world.zone_at(zone_address(def.key, instance))) return running;
  if (world.instances.size() >= max_instances)
    return refuse(Error::server_full, "The server has its limit of {} instances open.",
                  max_instances);
  Zone& zone = open_zone(world, world.content->zones.ref_of(def), instance);
  // It is only a shell, which is opened in earnest once a node has claimed it.
  if (!zone.is_served) {
    transaction.on_roll_back([&world, &zone] { discard_shell(world, zone); });
    return &zone;
  }
  zone.announced = true;
  transaction.on_roll_back([&world, id = zone.id, address = zone.address] {
    world.zone_properties.erase(address);
    world.zone_alarms.erase(address);
    world.instances.erase(address);
    world.zones.erase(id);
  });
  transaction.raise(opening_of(zone));
  return &zone;
}

Result<> require_served(Transaction& transaction, const Zone& zone) {
  if (zone.is_served) return {};
  const auto& known = transaction.world().sharing.instance_nodes;
  const auto node = known.find(zone.address);
  const bool is_placed =
      instance_in(zone.address).empty() || (node != known.end() && !node->second.empty());
  return transaction.lack(
      {is_placed ? Lack::Kind::zone : Lack::Kind::instance_to_open, zone.address});
}

Result<> require_not_elsewhere(Transaction& transaction, const std::string& instance_address) {
  const Sharing& sharing = transaction.world().sharing;
  const auto node = sharing.instance_nodes.find(instance_address);
  const bool is_known = node != sharing.instance_nodes.end();
  if (!sharing.has_peers || (is_known && node->second.empty())) return {};
  return transaction.lack(
      {is_known ? Lack::Kind::zone : Lack::Kind::instance_to_find, instance_address});
}

void close_instance(World& world, Zone& zone) {
  const std::string address = zone.address;
  const Ref<ZoneDef> exit = world.content->zones[zone.definition].exit;
  const ZoneDef& outside = world.content->zones[exit];
  remove_creatures(world, zone);
  transact_muted(world, "instance closed", [&](Transaction& closing) {
    for (const auto& [entity, character] : zone.characters)
      closing.teleport(*character, {&world.zone_for(exit), outside.spawn, outside.spawn_yaw});
    destroy_piles(closing, zone);
    closing.set_zone_properties(address, {});
  });
  world.zone_properties.erase(address);
  world.zone_alarms.erase(address);
  world.instances.erase(address);
  world.zones.erase(ZoneId(zone.id));
}

void close_idle_instances(World& world) {
  std::vector<Zone*> idle;
  for (const auto& [address, id] : world.instances) {
    Zone& zone = world.zones.at(id);
    const auto is_player = [](const CharacterList::Entry& entry) {
      return entry.second->is_player() || entry.second->is_lent;
    };
    if (!zone.is_served || std::any_of(zone.characters.begin(), zone.characters.end(), is_player)) {
      zone.last_played = world.tick;
    } else if (idle.size() < max_closings_per_tick &&
               world.tick - zone.last_played >=
                   world.content->zones[zone.definition].close_after_ticks) {
      idle.push_back(&zone);
    }
  }
  for (Zone* zone : idle) close_instance(world, *zone);
}

void clear_lost_instances(World& world, const StoredZones& stored) {
  const auto is_lost = [&](const std::string& address) {
    return !instance_in(address).empty() && !world.serves(address);
  };
  Zone limbo;
  for (auto& [holder, bundle] : bundles_in(stored.ground)) {
    if (is_lost(holder.zone)) add_pile(world, limbo, holder, std::move(bundle));
  }
  transact_muted(world, "instance closed", [&](Transaction& closing) {
    destroy_piles(closing, limbo);
    for (const auto& [address, values] : stored.zone_properties) {
      if (is_lost(address)) closing.set_zone_properties(address, {});
    }
  });
  std::erase_if(world.zone_properties, [&](const auto& entry) { return is_lost(entry.first); });
}

// It waits for ids, which the first creatures need.
void announce_zones(World& world) {
  if (!world.has_unannounced_zones || !world.is_hooked(Happening::zone_opened) ||
      world.ids.next == world.id_ceiling)
    return;
  // By a list, since a hook may open more.
  std::vector<ZoneId> zones = world.zone_by_definition;
  for (const auto& [address, id] : world.instances) zones.push_back(id);
  for (const ZoneId id : zones) {
    if (!id || world.zones.at(id).announced || !world.zones.at(id).is_served) continue;
    if (!world.hooks->has_time()) return;
    world.zones.at(id).announced = true;
    announce(world, opening_of(world.zones.at(id)));
  }
  world.has_unannounced_zones = false;
}

Done run(const DurableOrder& order, const cmd::Enter& enter) {
  World& world = order.world;
  const Result<EntityId> found =
      find_fixture(world, order.character, enter.door, FixtureKind::door);
  TROUPE_TRY(found);
  const FixtureDef& door = *order.content().fixture(*found);
  TROUPE_TRY(check_reach(world, order.character, door.position, world.rules().reach_mm, door.key));
  order.transaction.cause().fixture = door.key;
  const ZoneDef& beyond = order.content().zones[door.to];
  Occurrence entry{.kind = Happening::enter,
                   .character = &order.character,
                   .fixture = door.key,
                   .zone = beyond.key};
  if (beyond.instanced) {
    // So that the floors of one dungeon belong together.
    entry.instance = instance_in(order.zone().address);
    // Not its name, which can change hands, and which an erasure must leave nowhere.
    if (entry.instance.empty())
      entry.instance = order.character.resident ? order.character.handle()
                                                : std::to_string(order.character.record.id.value);
  }
  TROUPE_TRY(order.transaction.ask(entry));
  const Result<Zone*> zone =
      reach_zone(order.transaction, beyond, beyond.instanced ? entry.instance : "");
  TROUPE_TRY(zone);
  if (order.character.resident) TROUPE_TRY(require_served(order.transaction, **zone));
  order.transaction.teleport(order.character,
                             {*zone, door.arrival.value_or(beyond.spawn), beyond.spawn_yaw});
  return {};
}

}  // namespace troupe
