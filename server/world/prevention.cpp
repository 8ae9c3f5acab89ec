#include "server/world/prevention.h"

#include "server/world/actions.h"
#include "server/world/chests.h"
#include "server/world/trade.h"
#include "shared/core/overloaded.h"

namespace troupe {
namespace {

// Whatever only ends something, such as `stop` or `cancel`, is never prevented.
uint8_t what_prevents(const Command& command) {
  using namespace cmd;
  if (const auto* walk = std::get_if<Walk>(&command))
    return walk->intent.speed_mm_s > 0 ? prevents::move : 0;
  if (const auto* guard = std::get_if<Guard>(&command)) return guard->on ? prevents::verbs : 0;
  if (is_any_of<GoTo, Follow, Enter, Jump, Sit, Ride>(command)) return prevents::move;
  if (is_any_of<Use>(command)) return prevents::verbs | prevents::items;
  if (is_any_of<Gather, Craft, Cast, Perform, Block, Attack>(command)) return prevents::verbs;
  if (is_any_of<Equip, Unequip, Dress, Put, Drop, Take, Open, cmd::Trade, Offer, Accept>(command))
    return prevents::items;
  return 0;
}

}  // namespace

Result<> check_not_prevented(const Content& content, const Character& character,
                             const Command& command) {
  if (character.stats.prevented == 0) return {};
  const uint8_t wanted = what_prevents(command);
  for (const Ref<TagDef> tag : character.stats.tags) {
    if ((content.tags[tag].prevents & wanted) == 0) continue;
    return refuse(Error::prevented, "You cannot {}: {} prevents it.", name_of(command),
                  content.tags[tag].name);
  }
  return {};
}

void end_what_is_prevented(const World& world, Character& character) {
  const auto is_prevented = [&](uint8_t what) { return (character.stats.prevented & what) != 0; };
  Presence& presence = *character.presence;
  if (is_prevented(prevents::move)) {
    presence.state.motion.speed_mm_s = 0;
    presence.controls.destination.reset();
    // A player who still holds the key walks on afterwards, as its client predicts.
    if (!presence.controls.from_input) presence.controls.intent.speed_mm_s = 0;
  }
  if (is_prevented(prevents::verbs)) presence.state.pose.guard = false;
  if (is_prevented(prevents::items)) {
    cancel_trade(character, fmt::format("{} cannot trade just now.", character.name()));
    close_chest(character);
  }
  const VerbDef* verb = verb_in_progress(world, character);
  if (verb != nullptr && (is_prevented(prevents::verbs) ||
                          (is_prevented(prevents::items) && verb->kind == VerbKind::use))) {
    interrupt(world, character);
  }
}

}  // namespace troupe
