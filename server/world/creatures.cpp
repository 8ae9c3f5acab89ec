#include "server/world/creatures.h"

#include <algorithm>
#include <utility>

#include "server/world/placement.h"
#include "shared/sheet/creation.h"

namespace troupe {
namespace {

// "dire_wolf" gives "Dire wolf".
std::string name_from(std::string key) {
  std::replace(key.begin(), key.end(), '_', ' ');
  if (key.front() >= 'a' && key.front() <= 'z') key.front() -= 'a' - 'A';
  return key;
}

void remove(World& world, uint64_t number) {
  const auto found = world.creatures.find(number);
  if (found == world.creatures.end()) return;
  Character& creature = *found->second;
  if (creature.presence) leave_world(world, creature);
  world.creatures.erase(found);
}

void arrive(World& world, uint64_t number) {
  Character& creature = *world.creatures.at(number);
  if (!world.serves(creature.record.whereabouts.zone)) return remove(world, number);
  enter_world(world, creature);
}

}  // namespace

Result<Character*> spawn(Transaction& transaction, const TemplateDef& origin,
                         const std::string& name, const Place& home) {
  World& world = transaction.world();
  if (world.creatures.size() >= max_creatures)
    return refuse(Error::server_full, "The server has its limit of {} creatures.", max_creatures);
  const Result<Name> parsed = parse_name(name.empty() ? name_from(origin.key) : name);
  TROUPE_TRY(parsed);
  Result<Sheet> sheet =
      create_sheet(*world.content, parsed->text,
                   {.template_key = origin.key, .seed = world.random.next()}, world.resident_ids);
  TROUPE_TRY(sheet);

  // The ids that are reserved on disk, so that no later run uses the number again.
  const uint64_t number = world.ids.take().value;
  Character& creature = *(world.creatures[number] = std::make_shared<Character>());
  transaction.on_roll_back([&world, number] { world.creatures.erase(number); });
  const Whereabouts whereabouts{home.zone->address, home.position, home.yaw};
  creature.resident = true;
  creature.creature = {number, whereabouts};
  creature.stats = evaluate(*world.content, *sheet);
  creature.inventory = Inventory(*world.content, std::exchange(sheet->items, {}));
  creature.record = {.name = *parsed,
                     .created_ms = world.now.wall_ms,
                     .sheet = std::move(*sheet),
                     .whereabouts = whereabouts};
  transaction.on_commit(
      [&world, number] { world.agenda.emplace_back([&world, number] { arrive(world, number); }); });
  return &creature;
}

void despawn(Transaction& transaction, Character& creature) {
  World& world = transaction.world();
  if (std::exchange(creature.creature->despawned, true)) return;
  transaction.on_roll_back([&creature] { creature.creature->despawned = false; });
  transaction.on_commit([&world, number = creature.creature->number] {
    world.agenda.emplace_back([&world, number] { remove(world, number); });
  });
}

void remove_creatures(World& world, Zone& zone) {
  std::vector<uint64_t> numbers;
  for (const auto& [entity, character] : zone.characters) {
    if (character->creature) numbers.push_back(character->creature->number);
  }
  for (const uint64_t number : numbers) remove(world, number);
}

}  // namespace troupe
