#include "server/world/reload.h"

#include <utility>

#include "server/world/actions.h"
#include "server/world/ground.h"
#include "server/world/placement.h"
#include "server/world/posture.h"
#include "server/world/sheet_changes.h"
#include "server/world/transaction.h"
#include "shared/command/figure_of.h"
#include "shared/sheet/aliases.h"

namespace troupe {
namespace {

// Dense ids hold within one content. This finds each one's counterpart in the next, by key.
struct Translation {
  const Content& from;
  const Content& to;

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

Spot spot_after(const Translation& next, Ref<ZoneDef> zone, const Motion& motion) {
  return spot_for(next.to, {next.from.zones[zone].key, motion.position, motion.yaw});
}

// Under the old content: lets go of whatever the new one lacks.
void let_go(World& world, const Translation& next, Character& character) {
  const Presence& presence = *character.presence;
  const Pose& pose = presence.state.pose;
  const Motion& motion = presence.state.motion;
  const bool displaced = !next.zone(presence.zone) ||
                         spot_after(next, presence.zone, motion).position != motion.position;
  if (displaced || !next.fixture(pose.seat)) release_seat(world, character);
  if (displaced || !next.fixture(pose.carrying)) release_prop(world, character);
  const bool action_gone = pose.action.key != no_index && next.action_key(pose.action) == no_index;
  const bool target_gone = presence.verb && next.from.fixture(presence.verb->target) != nullptr &&
                           !next.fixture(presence.verb->target);
  if (displaced || action_gone || target_gone) interrupt(world, character);
}

// Under the new content.
void carry_over(World& world, const Translation& next, Character& character) {
  Presence& presence = *character.presence;
  Pose& pose = presence.state.pose;
  // The wire cannot name what has left the content, so an event about that is not sent.
  std::vector<ActionEvent> events = std::exchange(presence.events, {});
  presence.state.event_seq -= static_cast<uint32_t>(events.size());
  for (const ActionEvent& event : events) {
    const uint16_t key = next.event_key(event);
    if (key != no_index || event.key == no_index) emit(world, character, event.kind, key);
  }
  if (pose.action.key != no_index) pose.action.key = next.action_key(pose.action);
  if (presence.verb) {
    presence.verb->verb = next.verb(presence.verb->verb.index);
    if (const EntityId fixture = next.fixture(presence.verb->target))
      presence.verb->target = fixture;
  }
  pose.carrying = next.fixture(pose.carrying);
  pose.seat = next.fixture(pose.seat);
  aim_head(world.rules(), pose.head, pose.head_yaw, pose);

  const Motion& motion = presence.state.motion;
  Spot spot = spot_after(next, presence.zone, motion);
  if (const FixtureDef* seat = next.to.fixture(pose.seat)) {
    world.seat_occupants[pose.seat] = &character;
    spot = {seat->zone, seat->position, seat->yaw};
  }
  const bool same_zone = next.zone(presence.zone) && next.from.zones[presence.zone].movement ==
                                                         next.to.zones[spot.zone].movement;
  presence.zone = spot.zone;
  if (!same_zone || spot.position != motion.position || spot.yaw != motion.yaw)
    set_place(world, character, spot);
}

void carry_over_props(World& world, const Translation& next) {
  const std::map<EntityId, Prop> old_props = std::exchange(world.props, starting_props(next.to));
  for (const auto& [old_entity, old] : old_props) {
    const EntityId entity = next.fixture(old_entity);
    if (!entity) continue;
    Prop& prop = world.props.at(entity);
    prop.carrier = old.carrier;
    const bool was_moved = old.thing.position != next.from.fixture(old_entity)->position;
    if (was_moved &&
        can_stand_at(next.to.zones[next.to.fixture(entity)->zone], old.thing.position)) {
      prop.thing.position = old.thing.position;
    }
  }
}

void carry_over_corpses(World& world, const Translation& next) {
  std::erase_if(world.corpses, [&](const Corpse& corpse) { return !next.zone(corpse.zone); });
  for (Corpse& corpse : world.corpses) {
    corpse.zone = next.zone(corpse.zone);
    apply_aliases(next.to, corpse.outfit);
    corpse.state.figure = figure_of(next.to, corpse.outfit);
  }
}

}  // namespace

void reconcile(World& world, Character& character) {
  Sheet sheet = character.sheet();
  apply_aliases(*world.content, sheet);
  if (sheet == character.sheet()) {
    replace_sheet(world, character, std::move(sheet));
    character.drifted = true;
    return;
  }
  Transaction renaming(world, server_cause("content"), Transaction::Units::made_or_destroyed);
  renaming.stage(character, {.sheet = std::move(sheet)});
  renaming.commit_without_new_ids();
}

void switch_content(World& world, std::shared_ptr<const Content> content,
                    std::span<Character* const> characters) {
  const std::shared_ptr<const Content> old = world.content;
  const Translation next{*old, *content};
  for (const auto& [entity, character] : world.present) let_go(world, next, *character);

  world.content = std::move(content);
  world.seat_occupants.clear();
  carry_over_props(world, next);
  carry_over_corpses(world, next);
  refit_ground(world);
  for (const auto& [entity, character] : world.present) carry_over(world, next, *character);
  for (Character* character : characters) reconcile(world, *character);
}

}  // namespace troupe
