#include "server/world/statements.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "server/world/placement.h"
#include "server/world/reach.h"
#include "server/world/tick.h"
#include "server/world/trade.h"
#include "shared/core/geometry.h"
#include "shared/core/overloaded.h"

namespace troupe {
namespace {

std::span<const Item> offered_by(const Character& character) {
  if (!character.presence->trade) return {};
  const auto& [first, second] = character.presence->trade->sides;
  return (first.character == &character ? first : second).offered;
}

std::set<std::string, std::less<>> words_in(std::string_view text) {
  constexpr std::string_view between = " \t\r\n,;@\"'";  // no key holds these
  std::set<std::string, std::less<>> words;
  for (size_t start = 0; (start = text.find_first_not_of(between, start)) != text.npos;) {
    const size_t end = std::min(text.find_first_of(between, start), text.size());
    words.emplace(text.substr(start, end - start));
    start = end;
  }
  return words;
}

// Creatures share names, and of those the nearest that is alive is meant.
EntityId find_named(const World& world, const Character& viewer, std::string_view name,
                    Naming naming) {
  const auto entity_in_view = [&](const Character* other) {
    const EntityId entity =
        other != nullptr && other->presence ? other->presence->state.entity : EntityId{};
    return entity && find_in_view(world, viewer, entity) ? entity : EntityId{};
  };
  const Character* unique = find_by_handle(world, name);
  if (unique == &viewer ||
      (entity_in_view(unique) && (naming == Naming::handle || unique->creature)))
    return entity_in_view(unique);
  const std::string folded = fold_name(name);
  const Vec3& here = viewer.presence->state.motion.position;
  std::tuple<bool, int64_t, EntityId> nearest{true, INT64_MAX, {}};
  for (const auto& [entity, other] : viewer.presence->zone->characters) {
    if (other == &viewer || other->record.name.folded != folded || !entity_in_view(other)) continue;
    const PublicState& state = other->presence->state;
    nearest = std::min(
        nearest, {state.pose.dead(), ground_distance_squared(here, state.motion.position), entity});
  }
  return std::get<EntityId>(nearest);
}

// Gives whether any are left.
bool step(World& world, Character& character, Orders& orders) {
  if (orders.resumes != no_tick && (world.tick < orders.resumes || is_busy(character))) return true;
  const std::string text = std::move(orders.statements.front());
  orders.statements.pop_front();
  const bool is_at_home =
      character.creature && character.creature->home.zone == character.presence->zone->address;
  const Result<Tick> wait =
      carry_out(world, character, text,
                is_at_home ? character.creature->home.position : footing_of(character));
  orders.resumes = world.tick + std::max<Tick>(wait.value_or(0), 1);
  return wait && !orders.statements.empty() && !character.presence->state.pose.dead();
}

}  // namespace

// The grammar is given only the items and piles that the text could name, so that a line does not
// cost the whole backpack and the whole ground.
Result<Statement> parse_for(World& world, const Character& character, std::string_view text,
                            Naming naming) {
  const Presence& presence = *character.presence;
  std::vector<Thing> things;
  const auto list = [&](const Thing& thing) { things.push_back(thing); };
  presence.zone->each_loose_prop(list);
  const auto words = words_in(text);
  Sheet named;
  std::vector<Item> in_chest;
  for (const std::string& word : words) {
    if (presence.open_chest != nullptr) {
      if (const Item* item = presence.open_chest->inventory.next_cheapest(word, nullptr))
        in_chest.push_back(*item);
    }
    for (const Item* item = nullptr;
         (item = character.inventory.next_cheapest(word, item)) != nullptr;)
      named.items.push_back(*item);
    for (const ItemId pile : presence.zone->ground.with_key(word)) {
      const Thing& thing = presence.zone->ground.at(pile).thing;
      if (is_in_view(world, character, thing.position)) list(thing);
    }
  }
  std::sort(named.items.begin(), named.items.end(),
            [](const Item& a, const Item& b) { return a.id < b.id; });
  const auto find_character = [&](std::string_view name) {
    return find_named(world, character, name, naming);
  };
  return parse_statement({.content = *world.content,
                          .sheet = named,
                          .zone = presence.zone->definition,
                          .position = presence.state.motion.position,
                          .things = things,
                          .find_character = find_character,
                          .trade_revision = presence.trade ? presence.trade->revision : 0,
                          .offered = offered_by(character),
                          .in_chest = in_chest},
                         text);
}

bool is_busy(const Character& character) {
  const Presence& presence = *character.presence;
  return presence.controls.destination || presence.state.pose.airborne() ||
         presence.state.pose.action.end != no_tick;
}

Result<Tick> carry_out(World& world, Character& character, std::string_view text,
                       const Vec3& home) {
  const auto run = [&](const Command& command) {
    return execute(world, character, command).map([](ItemId /*item*/) { return Tick{0}; });
  };
  const Overloaded act{
      run, [](const Wait& wait) { return Result<Tick>(wait.ticks); },
      [&](const Wander& wander) {
        const Vec3 place = scatter(world.random, world.zone_def(character), home, wander.radius_mm);
        return run(cmd::GoTo{.x_mm = place.x, .z_mm = place.z, .gait = wander.gait});
      },
      [](const Query&) { return Result<Tick>(0); }};
  return parse_for(world, character, text).and_then([&](const Statement& statement) {
    return std::visit(act, statement);
  });
}

// Each is taken out while it runs, since a blow can end the orders of others, or its own.
void step_orders(World& world) {
  for (auto next = world.orders.begin(); next != world.orders.end();) {
    auto taken = world.orders.extract(next);
    const EntityId entity = taken.key();
    if (step(world, *world.present.at(entity), taken.mapped()))
      world.orders.insert(std::move(taken));
    next = world.orders.upper_bound(entity);
  }
}

}  // namespace troupe
