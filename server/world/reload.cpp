#include "server/world/reload.h"

#include <algorithm>
#include <set>
#include <utility>

#include "server/world/actions.h"
#include "server/world/alarms.h"
#include "server/world/chests.h"
#include "server/world/creatures.h"
#include "server/world/ground.h"
#include "server/world/instances.h"
#include "server/world/mounts.h"
#include "server/world/placement.h"
#include "server/world/posture.h"
#include "server/world/tick.h"
#include "server/world/timers.h"
#include "server/world/transaction.h"
#include "shared/command/figure_of.h"
#include "shared/core/overloaded.h"
#include "shared/presence/fields.h"
#include "shared/sheet/aliases.h"

namespace troupe {
namespace {

// Dense ids hold within one content. This finds each one's counterpart in the next, by key.
struct Translation {
  const Content& from;
  const Content& to;
  // For each new definition, the zone that goes on running it, if any.
  std::vector<ZoneId> continuing;

  // Where aliases join zones, only one goes on. The others' seats and props end with them, or two
  // characters could hold the same one.
  bool continues(const Zone& old) const {
    const Ref<ZoneDef> heir = zone(old.definition);
    if (!heir) return false;
    const ZoneDef& was = from.zones[old.definition];
    return was.instanced ? to.zones[heir].instanced && to.zones[heir].key == was.key
                         : continuing[heir.index] == old.id;
  }

  // None for one that has become instanced, since whatever was in it goes to its exit.
  Ref<ZoneDef> heir(const Zone& old) const {
    const Ref<ZoneDef> now = zone(old.definition);
    return now && to.zones[now].instanced == from.zones[old.definition].instanced ? now
                                                                                  : Ref<ZoneDef>{};
  }

  Ref<ZoneDef> zone(Ref<ZoneDef> old) const {
    return to.zones.find(to.current_key(AliasKind::zone, from.zones[old].key));
  }

  EntityId fixture(EntityId old) const {
    const FixtureDef* was = from.fixture(old);
    if (was == nullptr) return {};
    const EntityId now = to.find_fixture(zone(was->zone), was->key);
    return now && to.fixture(now)->kind == was->kind ? now : EntityId{};
  }

  Ref<VerbDef> verb(uint16_t old) const {
    const Ref<VerbDef> now = to.verbs.find(from.verbs.rows[old].key);
    return now && to.verbs[now].kind == from.verbs.rows[old].kind ? now : Ref<VerbDef>{};
  }

  // no_index if the action cannot go on.
  uint16_t action_key(const Action& action) const {
    if (action.kind == ActionKind::verb) return verb(action.key).index;
    const Ref<EmoteDef> now = to.emotes.find(from.emotes.rows[action.key].key);
    if (!now) return no_index;
    const bool phase_gone = (action.phase == Phase::enter && !to.emotes[now].enter_state) ||
                            (action.phase == Phase::exit && !to.emotes[now].exit_state);
    return phase_gone ? no_index : now.index;
  }

  uint16_t event_key(const ActionEvent& event) const {
    if (event.key == no_index || event.kind == EventKind::stance) return event.key;
    if (event.kind == EventKind::emote)
      return to.emotes.find(from.emotes.rows[event.key].key).index;
    if (event.kind >= EventKind::gather) return verb(event.key).index;
    return fixture_index(fixture({event.key + uint64_t{1}}));
  }
};

// Where a character is to stand, if it is not seated.
Spot spot_after(const Translation& next, const Presence& presence) {
  const Motion& motion = presence.state.motion;
  return spot_for(next.to, {presence.zone->address, motion.position, motion.yaw});
}

// Under the old content: lets go of whatever the new one lacks.
void let_go(World& world, const Translation& next, Character& character) {
  const Presence& presence = *character.presence;
  const Pose& pose = presence.state.pose;
  const Motion& motion = presence.state.motion;
  const bool displaced =
      !next.heir(*presence.zone) || spot_after(next, presence).position != motion.position;
  const bool keeps_fixtures = !displaced && next.continues(*presence.zone);
  if (!keeps_fixtures || !next.fixture(pose.seat)) release_seat(world, character);
  if (!keeps_fixtures || !next.fixture(pose.carrying)) release_prop(world, character);
  const bool action_gone = pose.action.key != no_index && next.action_key(pose.action) == no_index;
  const bool target_gone = presence.verb && next.from.fixture(presence.verb->target) != nullptr &&
                           !next.fixture(presence.verb->target);
  if (displaced || action_gone || target_gone) interrupt(world, character);
}

// Under the new content. The character is still listed in a zone of the old.
void carry_over(World& world, const Translation& next, Character& character) {
  Presence& presence = *character.presence;
  Pose& pose = presence.state.pose;
  // The wire cannot name what has left the content, so an event about that is not sent.
  std::vector<ActionEvent> events = std::exchange(presence.events, {});
  presence.state.event_seq -= static_cast<uint32_t>(events.size());
  for (const ActionEvent& event : events) {
    const uint16_t key = next.event_key(event);
    if (key != no_index || event.key == no_index)
      emit(world, character, event.kind, key, event.target, event.amount);
  }
  if (pose.action.key != no_index) pose.action.key = next.action_key(pose.action);
  if (presence.verb) {
    presence.verb->verb = next.verb(presence.verb->verb.index);
    if (const EntityId fixture = next.fixture(presence.verb->target))
      presence.verb->target = fixture;
  }
  for_each_field(
      Overloaded{[&](PublicField, kinds::Fixture, EntityId& id) { id = next.fixture(id); },
                 [](PublicField, auto /*kind*/, auto& /*value*/) {}},
      presence.state);
  aim_head(world.rules(), pose.head, pose.head_yaw, pose);

  Spot spot = spot_after(next, presence);
  if (const FixtureDef* seat = next.to.fixture(pose.seat)) {
    spot = {seat->zone, seat->position, seat->yaw, spot.instance};
    place_at(world, spot).zone->seat_occupants[pose.seat] = &character;
  }
  const bool same_zone =
      next.heir(*presence.zone) &&
      next.from.zones[presence.zone->definition].movement == next.to.zones[spot.zone].movement;
  presence.zone = place_at(world, spot).zone;
  presence.zone->characters.insert(presence.state.entity, &character);
  const Motion& motion = presence.state.motion;
  if (!same_zone || spot.position != motion.position || spot.yaw != motion.yaw)
    set_place(world, character, place_at(world, spot));
}

// All but the characters. Piles go wherever their zone does, since nothing may be destroyed.
void carry_over(World& world, const Translation& next, Zone& old) {
  Zone& zone = *place_at(world, spot_for(next.to, {old.address})).zone;
  if (zone.ground.empty()) std::swap(zone.ground, old.ground);
  for (const auto& [item, pile] : old.ground) zone.ground.add(pile);
  if (!next.heir(old)) return;
  zone.is_served |= old.is_served;
  zone.announced |= old.announced;
  zone.last_played = old.last_played;
  zone.absentees = std::move(old.absentees);
  for (const auto& [old_entity, was] : old.props) {
    const EntityId entity = next.fixture(old_entity);
    if (!entity || !next.continues(old)) continue;
    Prop& prop = zone.props.at(entity);
    prop.carrier = was.carrier;
    const bool was_moved = was.thing.position != next.from.fixture(old_entity)->position;
    if (was_moved && can_stand_at(next.to.zones[zone.definition], was.thing.position))
      prop.thing.position = was.thing.position;
  }
  for (Corpse& corpse : old.corpses) {
    apply_aliases(next.to, corpse.outfit);
    corpse.state.figure = figure_of(next.to, corpse.outfit);
    zone.corpses.push_back(std::move(corpse));
  }
}

// So that mending a cooldown that was far too long frees those who are waiting for it.
void shorten_cooldowns(const Content& content, Sheet& sheet) {
  for (auto& [key, left] : sheet.cooldowns) {
    Tick longest = 0;
    for (const VerbDef& verb : content.verbs) {
      if (verb.cooldown_key() == key) longest = std::max<Tick>(longest, verb.cooldown_ticks);
    }
    if (longest > 0) left = std::min(left, longest);
  }
}

// This also brings the character's stats and figure up to the content.
void follow_aliases(World& world, Character& character, bool of_items) {
  const Content& content = *world.content;
  std::vector<Item> renamed;
  if (of_items) {
    character.inventory.each_item([&](const Item& item) {
      if (has_aliased_keys(content, item)) apply_aliases(content, renamed.emplace_back(item));
    });
  }
  transact_muted(world, "content", [&](Transaction& renaming) {
    renaming.allow_new_and_lost_units();
    renaming.edit_items(character, [&](Edit& edit) {
      for (Item& item : renamed) edit.put(std::move(item));
      return Result<>();
    });
    renaming.edit_sheet(character, [&](Sheet& sheet) {
      apply_aliases(content, sheet);
      shorten_cooldowns(content, sheet);
      return Result<>();
    });
  });
}

bool have_same_aliases(const Content& one, const Content& other) {
  return std::equal(one.aliases.begin(), one.aliases.end(), other.aliases.begin(),
                    other.aliases.end(), [](const Alias& a, const Alias& b) {
                      return a.kind == b.kind && a.from == b.from && a.to == b.to;
                    });
}

// Whether each client may see just what it could before.
bool have_same_audiences(const Content& one, const Content& other) {
  return std::equal(one.properties.begin(), one.properties.end(), other.properties.begin(),
                    other.properties.end(), [](const PropertyDef& a, const PropertyDef& b) {
                      return a.key == b.key && a.on == b.on && a.type == b.type &&
                             a.audience == b.audience;
                    });
}

// Where two zones have become one and both have a property, the heir's stands.
void refit_zone_properties(World& world) {
  const Content& content = *world.content;
  transact_muted(world, "content", [&](Transaction& renaming) {
    for (auto [zone, values] : std::map(world.zone_properties)) {
      const std::string heir(content.current_key(AliasKind::zone, zone));
      if (heir != zone) renaming.set_zone_properties(zone, {});
      Properties joined = world.zone_properties[heir];
      if (heir != zone) joined.merge(values);
      apply_aliases(content, joined);
      renaming.set_zone_properties(heir, std::move(joined));
    }
  });
}

void refit_all_chests(World& world, const Content& old, std::span<Character* const> characters,
                      bool renames) {
  std::set<const Chests*> done;
  const auto refit = [&](Chests* chests) {
    if (chests == nullptr || chests->by_place.empty() || !done.insert(chests).second) return false;
    for (auto& [place, chest] : chests->by_place) chest.inventory.refit(old, *world.content);
    return refit_chests(world, *chests, renames);
  };
  refit(&world.zone_chests);
  for (Character* character : characters) {
    for (Chests* chests : {&character->own_chests, character->account_chests.get()}) {
      if (refit(chests)) mark_unsaved(world, *character);
    }
  }
}

// Under the old content. Creatures end with their zone, as an instance does with its definition.
void end_what_has_no_heir(World& world, const Translation& next) {
  std::vector<Zone*> closing;
  for (auto& [id, zone] : world.zones) {
    if (!next.heir(zone)) remove_creatures(world, zone);
    if (next.from.zones[zone.definition].instanced && !next.continues(zone))
      closing.push_back(&zone);
  }
  for (Zone* instance : closing) close_instance(world, *instance);
}

struct Ride {
  Character* rider = nullptr;
  Character* mount = nullptr;
  std::string seat;
};

std::vector<Ride> dismount_all(World& world) {
  std::vector<Ride> rides;
  for (const auto& [entity, rider] : world.present) {
    Character* mount = mount_of(*rider);
    if (mount == nullptr) continue;
    rides.push_back({rider, mount, rider->presence->state.pose.riding.def(*world.content).key});
    dismount(world, *rider);
  }
  return rides;
}

}  // namespace

void reconcile(World& world, Character& character) {
  TROUPE_ASSERT(character.inventory.size() == 0);
  character.inventory = Inventory(*world.content, std::exchange(character.record.sheet.items, {}));
  attach_chests(world, character, std::exchange(character.record.chest_items, {}));
  for (Alarm& alarm : std::exchange(character.record.alarms, {}))
    character.alarms.insert(std::move(alarm));
  follow_aliases(world, character, true);
  pass_time_away(world, character);
}

Character preview(const World& world, CharacterRecord record) {
  const Content& content = *world.content;
  apply_aliases(content, record.sheet);
  pass_time_away(content, world.now.expiry_ms(), record);
  Stats stats = evaluate(content, record.sheet);
  settle_vitals(content, stats, record.sheet);
  Inventory inventory(content, std::exchange(record.sheet.items, {}));
  std::vector<HeldItem> stored = std::exchange(record.chest_items, {});
  for (HeldItem& held : stored) {
    Item renamed = *held.item;
    apply_aliases(content, renamed);
    held.item = share(std::move(renamed));
  }
  Character copy{std::move(record), std::move(inventory), std::move(stats)};
  copy.own_chests.owner = chest_owner(copy.record.id);
  copy.account_chests = std::make_shared<Chests>(Chests{chest_owner(copy.record.account)});
  for (Chests* chests : {&copy.own_chests, copy.account_chests.get()})
    fill_chests(content, stored, *chests);
  return copy;
}

void restore_zones(World& world, const StoredZones& stored) {
  restore_ground(world, stored.ground);
  fill_chests(*world.content, stored.chest_items, world.zone_chests);
  refit_chests(world, world.zone_chests, true);
  for (const auto& [zone, values] : stored.zone_properties) world.zone_properties[zone] = values;
  for (const auto& [zone, alarms] : stored.zone_alarms)
    world.zone_alarms[zone] = {alarms.begin(), alarms.end()};
  clear_lost_instances(world, stored);
  refit_zone_properties(world);
  refit_zone_alarms(world);
}

// Content is named by dense ids that hold for one version alone, so the zones are built anew, and
// whatever was in the old ones is carried over by key.
void switch_content(World& world, std::shared_ptr<const Content> content,
                    std::span<Character* const> characters) {
  run_agenda(world);
  const std::shared_ptr<const Content> old = world.content;
  Translation next{*old, *content, std::vector<ZoneId>(content->zones.size())};
  for (const auto& [id, zone] : world.zones) {
    const Ref<ZoneDef> heir = next.heir(zone);
    if (!heir || next.to.zones[heir].instanced) continue;
    const bool keeps_key = next.to.zones[heir].key == old->zones[zone.definition].key;
    if (keeps_key || !next.continuing[heir.index]) next.continuing[heir.index] = id;
  }
  end_what_has_no_heir(world, next);
  const std::vector<Ride> rides = dismount_all(world);
  std::vector<std::pair<Character*, std::string>> at_chests;
  for (const auto& [entity, character] : world.present) {
    if (const Chest* chest = character->presence->open_chest)
      at_chests.emplace_back(
          character, std::string(content->current_key(AliasKind::chest, chest->holder.chest)));
    close_chest(*character);
    let_go(world, next, *character);
  }

  world.content = std::move(content);
  std::map<ZoneId, Zone> old_zones = std::exchange(world.zones, {});
  open_zones(world, next.continuing);
  for (const auto& [id, zone] : old_zones) {
    if (old->zones[zone.definition].instanced)
      open_zone(world, next.heir(zone), instance_in(zone.address), id);
  }
  for (auto& [id, zone] : old_zones) carry_over(world, next, zone);
  refit_ground(world);
  for (const auto& [entity, character] : world.present) carry_over(world, next, *character);
  const bool renames = !have_same_aliases(*old, *world.content);
  const auto refit = [&](Character& character) {
    character.inventory.refit(*old, *world.content);
    follow_aliases(world, character, renames);
  };
  for (Character* character : characters) refit(*character);
  for (const auto& [number, creature] : world.creatures) {
    refit(*creature);
    std::string& home = creature->creature->home.zone;
    home = std::string(world.content->current_key(AliasKind::zone, home));
  }
  for (const auto& [rider, mount, seat] : rides) remount(world, *rider, *mount, seat);
  refit_all_chests(world, *old, characters, renames);
  refit_zone_properties(world);
  refit_zone_alarms(world);
  const bool shows_the_same = have_same_audiences(*old, *world.content);
  for (const auto& [entity, character] : world.present) {
    OwnerNews& news = character->presence->news;
    news.zone = true;
    if (!shows_the_same) news.whole_sheet = news.trade = true;
  }
  // It stays closed for one who can no longer open it.
  for (const auto& [character, chest] : at_chests) execute(world, *character, cmd::Open{chest});
}

}  // namespace troupe
