#include "server/engine/script.h"

#include <algorithm>
#include <set>

#include "server/world/reach.h"
#include "server/world/trade.h"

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

}  // namespace

// The grammar is given only the items and piles that the text could name, so that a line does not
// cost the whole backpack and the whole ground.
Result<Statement> parse_for(World& world, const Character& character, std::string_view text) {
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
    const std::string folded = fold_name(name);
    for (const auto& [entity, other] : presence.zone->characters) {
      if (other->record.name.folded == folded && find_in_view(world, character, entity))
        return entity;
    }
    return EntityId{};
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

}  // namespace troupe
