#pragma once

#include "server/lua/machine.h"

namespace troupe::lua {

// The registry's list of functions, in the order of Machine::handlers.
inline constexpr const char* handler_functions = "troupe.handlers";

// Pushes the table of what the preludes need and Lua cannot do for itself.
void push_natives(lua_State* state);

}  // namespace troupe::lua
