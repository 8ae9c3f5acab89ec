// A file's locals live on in its functions. Lua cannot make them read-only, so those that a
// function could replace are compared after every call.

#include <cmath>

#include "server/lua/machine.h"

namespace troupe::lua {
namespace {

// A list of each function, the number of its upvalue, and that one's value.
constexpr const char* watched_upvalues = "troupe.upvalues";

// It looks for SETUPVAL at every offset of the compiled code, so it may say yes in error, which
// only costs a comparison.
bool may_assign_upvalues(lua_State* state) {
  static_assert(LUA_VERSION_NUM == 504);
  constexpr uint8_t setupval = 10;
  std::vector<uint8_t> code;
  const auto append = [](lua_State* /*state*/, const void* bytes, size_t size, void* to) {
    const std::span piece(static_cast<const uint8_t*>(bytes), size);
    auto& all = *static_cast<std::vector<uint8_t>*>(to);
    all.insert(all.end(), piece.begin(), piece.end());
    return 0;
  };
  lua_dump(state, append, &code, 1);
  for (size_t at = 0; at + 3 < code.size(); ++at) {
    if ((code[at] & 0x7f) == setupval && code[at + 1] < 0x80 && code[at + 3] == 0) return true;
  }
  return false;
}

bool are_same(lua_State* state, int first, int second) {
  const auto is_nan = [&](int index) {
    return lua_type(state, index) == LUA_TNUMBER && std::isnan(lua_tonumber(state, index));
  };
  return lua_rawequal(state, first, second) != 0 || (is_nan(first) && is_nan(second));
}

// Takes the function off the stack.
Failure blame(lua_State* state, std::string_view variable) {
  lua_Debug function{};
  lua_getinfo(state, ">S", &function);
  return {{Error::script_error,
           fmt::format("this function changed '{}', which outlives the call. Scripts keep no "
                       "state; use a property or a timer",
                       variable)},
          {function.source + 1, static_cast<uint32_t>(function.linedefined)}};
}

}  // namespace

int hold_upvalues(lua_State* state) {
  lua_settop(state, 1);
  lua_Debug function{};
  lua_pushvalue(state, 1);
  lua_getinfo(state, ">Su", &function);
  if (function.source[0] != '@') return 0;
  const bool assigns = may_assign_upvalues(state);
  luaL_getsubtable(state, LUA_REGISTRYINDEX, watched_upvalues);
  luaL_checkstack(state, function.nups + 4, nullptr);
  for (int number = 1; number <= function.nups; ++number) {
    lua_getupvalue(state, 1, number);
    if (!assigns) continue;
    lua_createtable(state, 3, 0);
    lua_pushvalue(state, 1);
    lua_rawseti(state, -2, 1);
    lua_pushinteger(state, number);
    lua_rawseti(state, -2, 2);
    lua_pushvalue(state, -2);
    lua_rawseti(state, -2, 3);
    lua_rawseti(state, 2, static_cast<lua_Integer>(lua_rawlen(state, 2)) + 1);
  }
  return function.nups;
}

std::optional<Failure> restore_upvalues(lua_State* state) {
  std::optional<Failure> first;
  const int top = lua_gettop(state);
  const int list = top + 1;
  const int entry = top + 2;
  const int function = top + 3;
  if (lua_getfield(state, LUA_REGISTRYINDEX, watched_upvalues) == LUA_TTABLE) {
    for (lua_Integer next = 1; lua_rawgeti(state, list, next) == LUA_TTABLE; ++next) {
      lua_rawgeti(state, entry, 1);
      lua_rawgeti(state, entry, 2);
      const auto number = static_cast<int>(lua_tointeger(state, -1));
      const char* name = lua_getupvalue(state, function, number);
      lua_rawgeti(state, entry, 3);
      if (!are_same(state, -1, -2)) {
        lua_setupvalue(state, function, number);
        lua_settop(state, function);
        if (!first) first = blame(state, name);
      }
      lua_settop(state, list);
    }
  }
  lua_settop(state, top);
  return first;
}

}  // namespace troupe::lua
