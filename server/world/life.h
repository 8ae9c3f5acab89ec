#pragma once

#include "server/world/transaction.h"

// Vitals, wounds, death and revival.
namespace troupe {

// Whether its life vital is at 0. This needs no stats, which lag the sheet during a transaction.
bool is_drained(const World& world, const Character& character);

// What a hit names as its source: none for one that is null, hidden or in another zone.
EntityId seen_as(const Character& victim, const Character* source);

// A wound that also wears what the victim has on. `source` may be null. Only a hook refuses it.
Result<> strike(Transaction& transaction, Character& victim, int32_t amount, Character* source);

// Up to the maximum. Gives what the vital then holds.
int32_t restore_vital(Transaction& transaction, Character& character, const VitalDef& vital,
                      int64_t amount);
// The same for each of a verb's or an effect's, `times` over.
void restore_vitals(Transaction& transaction, Character& character,
                    std::span<const VitalAmount> restores, const FormulaInputs& inputs,
                    int32_t times = 1);

// Each does nothing for a character that is dead or not in the world.
void show_hit(const World& world, Character& character, const Hit& hit);
// Gives whether it died now.
bool die_if_drained(World& world, Character& character);

// One tick of regeneration, of timers and of the wait for revival.
void step_life(World& world, Character& character);

void remove_old_corpses(const World& world, Zone& zone);

}  // namespace troupe
