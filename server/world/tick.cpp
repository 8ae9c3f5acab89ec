#include "server/world/tick.h"

#include <utility>

#include "server/world/actions.h"
#include "server/world/alarms.h"
#include "server/world/chests.h"
#include "server/world/ground.h"
#include "server/world/handlers.h"
#include "server/world/instances.h"
#include "server/world/life.h"
#include "server/world/locomotion.h"
#include "server/world/paths.h"
#include "server/world/prevention.h"
#include "server/world/statements.h"
#include "server/world/trade.h"
#include "server/world/verb_result.h"
#include "shared/core/prefetch.h"

namespace troupe {
namespace {

constexpr int64_t path_tiles_per_tick = 4 * max_path_tiles;

Done run(const Order& /*order*/, const cmd::Quit& /*quit*/) {
  return refuse(Error::bad_request, "Only a player's own connection can quit.");
}

Done run(const Order& /*order*/, const cmd::Unreadable& unreadable) {
  return Refused(Refusal{Error::bad_request, unreadable.why});
}

// A share of the world once a second: no one tick saves everybody, and most ticks need no commit.
// The half second keeps it off the tick that computes state hashes.
bool is_due_a_save(const World& world, const Character& character) {
  const auto turn = static_cast<Tick>(character.presence->state.entity.value);
  return character.drifted &&
         (world.tick + turn * ticks_per_second) % periodic_save_ticks == ticks_per_second / 2;
}

}  // namespace

void begin_tick(World& world, const Clocks& now) {
  ++world.tick;
  world.now = now;
  world.path_tiles_left = path_tiles_per_tick;
  // Before any command, so that an effect applied in this tick keeps its whole time.
  for (auto next = world.present.begin(); next != world.present.end(); ++next) {
    if (world.present.end() - next > 2) prefetch(*next[2].second);
    if (!is_held_up(*next->second)) step_life(world, *next->second);
  }
}

Result<ItemId> execute(World& world, Character& character, const Command& command,
                       std::string request, std::string* result, const std::string& staff) {
  const Pose& pose = character.presence->state.pose;
  if (pose.dead()) {
    const Tick wait = pose.death_tick + world.rules().revive_ticks - world.tick;
    return refuse(Error::dead, "You are dead, and revive in {} s.", format_milli(wait * tick_ms));
  }
  TROUPE_TRY(check_not_prevented(*world.content, character, command));
  Transaction transaction(world,
                          {.actor = staff.empty() ? character.handle() : staff,
                           .reason = std::string(name_of(command)),
                           .request = std::move(request),
                           .by_staff = !staff.empty()},
                          &character);
  transaction.set_patience(Patience::can_wait);
  if (is_held_up(character)) return transaction.lack({Lack::Kind::character});
  std::string answer;
  const DurableOrder order{{world, character, transaction, answer}};
  Done done = std::visit([&](const auto& specific) { return run(order, specific); }, command);
  TROUPE_TRY(done);
  TROUPE_TRY(transaction.commit());
  if (result != nullptr) *result = std::move(answer);
  return done;
}

bool reveals_stored_state(const Command& command) {
  return std::visit(
      [](const auto& specific) { return !requires(const Order& order) { run(order, specific); }; },
      command);
}

void run_agenda(World& world) {
  for (const auto& task : std::exchange(world.agenda, {})) task();
}

void finish_tick(World& world) {
  announce_zones(world);
  fire_due_alarms(world);
  run_agenda(world);
  step_orders(world);
  // Everyone moves before any blow lands, so the order of entering gives nobody an edge in reach.
  for (const auto& [entity, character] : world.present) step_locomotion(world, *character);
  for (const auto& [entity, character] : world.present) {
    step_verb(world, *character);
    step_action(world, *character);
    review_trade(world, *character);
    review_chest(world, *character);
    if (is_due_a_save(world, *character)) mark_unsaved(world, *character);
  }
  for (auto& [id, zone] : world.zones) {
    remove_old_corpses(world, zone);
    decay_ground(world, zone);
  }
  run_agenda(world);
  close_idle_instances(world);
}

void forget_news(World& world) {
  for (const auto& [entity, character] : world.present) {
    character->presence->events.clear();
    character->presence->notices.clear();
    if (OwnerNews& news = character->presence->news; news.any()) news = {};
  }
}

}  // namespace troupe
