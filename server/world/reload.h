#pragma once

#include <memory>
#include <span>

#include "server/world/world.h"

namespace troupe {

// Brings a sheet that has just been loaded in line with the content in force. It destroys nothing.
void reconcile(World& world, Character& character);

// What reconcile() would make of a stored character, with nothing stored or announced.
Character preview(const World& world, CharacterRecord record);

// Lays out what these zones had stored.
void restore_zones(World& world, const StoredZones& stored);

// Between two ticks. `characters` is every one in memory, in the world or not, but for creatures.
void switch_content(World& world, std::shared_ptr<const Content> content,
                    std::span<Character* const> characters);

}  // namespace troupe
