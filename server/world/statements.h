#pragma once

#include <string_view>

#include "server/world/world.h"
#include "shared/text/grammar.h"

// Lines of the command language that the server carries out for a character.
namespace troupe {

// Reads one statement of the command language as this character, which is in the world, sees it.
// A name that a stored character shares with creatures means that one, or else the `nearest`, as
// it does to a client.
enum class Naming : uint8_t { handle, nearest };
Result<Statement> parse_for(World& world, const Character& character, std::string_view text,
                            Naming naming = Naming::handle);

// Whether the last statement is still going on.
bool is_busy(const Character& character);
// Gives how many ticks the next must wait. `wander` keeps near `home`.
Result<Tick> carry_out(World& world, Character& character, std::string_view text, const Vec3& home);

// Gives each character that has orders their next statement, once it has finished the last. A
// refusal ends them.
void step_orders(World& world);

}  // namespace troupe
