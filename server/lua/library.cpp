// Lua's own library. A function that could run long inside one instruction pays first.

#include <algorithm>
#include <array>

#include "server/lua/machine.h"
#include "server/lua/patterns.h"
#include "shared/core/saturate.h"

namespace troupe::lua {
namespace {

constexpr int64_t compared_bytes_per_step = 256;

int64_t span_of(lua_Integer first, lua_Integer last) {
  return last < first ? 0 : saturating_add(last, -std::max(first, -LUA_MAXINTEGER));
}

size_t start_of_search(lua_State* state, size_t length) {
  const lua_Integer given = luaL_optinteger(state, 3, 1);
  const auto size = static_cast<lua_Integer>(length);
  return static_cast<size_t>(given < 0 ? std::max<lua_Integer>(size + given, 0)
                                       : std::clamp<lua_Integer>(given - 1, 0, size));
}

int64_t cost_of_search(lua_State* state, size_t start, bool may_anchor, Search search) {
  const std::string_view pattern = text_at(state, 2);
  const bool anchored = may_anchor && pattern.starts_with('^');
  const int64_t most = machine_of(state).budget.steps_left + 1;
  return steps_to_match(text_at(state, 1), start, pattern.substr(anchored ? 1 : 0), anchored,
                        search, most);
}

int64_t cost_of_match(lua_State* state) {
  return cost_of_search(state, start_of_search(state, text_at(state, 1).size()), true,
                        Search::first);
}

int64_t cost_of_find(lua_State* state) {
  const std::string_view pattern = text_at(state, 2);
  if (lua_toboolean(state, 4) == 0 && pattern.find_first_of("^$*+?.([%-") != pattern.npos)
    return cost_of_match(state);
  return std::ssize(text_at(state, 1)) * std::ssize(pattern) / compared_bytes_per_step;
}

int64_t cost_of_gmatch(lua_State* state) {
  return cost_of_search(state, start_of_search(state, text_at(state, 1).size()), false,
                        Search::all);
}

// A replacement can be long and yet add nothing, as "%1%1%1" does with an empty capture.
int64_t cost_of_gsub(lua_State* state) {
  const int64_t each = lua_type(state, 3) == LUA_TSTRING ? std::ssize(text_at(state, 3)) : 0;
  return cost_of_search(state, 0, true, Search::all) +
         std::ssize(text_at(state, 1)) * each / compared_bytes_per_step;
}

int64_t cost_of_rep(lua_State* state) {
  return luaL_checkinteger(state, 2);
}

int64_t cost_of_move(lua_State* state) {
  return span_of(luaL_checkinteger(state, 2), luaL_checkinteger(state, 3));
}

// The length is fixed here, since __len could give another when it is asked again.
int64_t cost_of_concat(lua_State* state) {
  luaL_checktype(state, 1, LUA_TTABLE);
  lua_settop(state, 4);
  lua_pushinteger(state, lua_isnil(state, 4) ? luaL_len(state, 1) : luaL_checkinteger(state, 4));
  lua_replace(state, 4);
  return span_of(luaL_optinteger(state, 3, 1), lua_tointeger(state, 4));
}

template <int ArgumentsWithPosition>
int64_t cost_of_shift(lua_State* state) {
  luaL_checktype(state, 1, LUA_TTABLE);
  if (luaL_getmetafield(state, 1, "__len") != LUA_TNIL)
    raise_mistake(state, "a table that is frozen, or has __len, cannot grow or shrink");
  if (lua_gettop(state) < ArgumentsWithPosition) return 0;
  const auto length = static_cast<lua_Integer>(lua_rawlen(state, 1));
  return span_of(luaL_optinteger(state, 2, length), length);
}

// An address differs from run to run.
void hide_address(lua_State* state, int index) {
  if (!lua_istable(state, index) && !lua_isfunction(state, index)) return;
  if (luaL_getmetafield(state, index, "__tostring") != LUA_TNIL) return lua_pop(state, 1);
  lua_pushstring(state, luaL_typename(state, index));
  lua_replace(state, index);
}

int64_t prepare_tostring(lua_State* state) {
  hide_address(state, 1);
  return 0;
}

int64_t prepare_format(lua_State* state) {
  const std::string_view format = text_at(state, 1);
  for (size_t at = format.find('%'); at != format.npos; at = format.find('%', at + 1)) {
    at = format.find_first_not_of("-+ #.0123456789", at + 1);
    if (at == format.npos) break;
    if (format[at] == 'p')
      raise_mistake(state, "%p would show an address, which differs from run to run");
  }
  for (int index = 2; index <= lua_gettop(state); ++index) hide_address(state, index);
  return 0;
}

int64_t free_of_charge(lua_State* /*state*/) {
  return 0;
}

struct Guard {
  const char* library;
  const char* name;
  int64_t (*cost)(lua_State*);
};

constexpr auto guards = std::to_array<Guard>({{"string", "find", cost_of_find},
                                              {"string", "match", cost_of_match},
                                              {"string", "gmatch", cost_of_gmatch},
                                              {"string", "gsub", cost_of_gsub},
                                              {"string", "rep", cost_of_rep},
                                              {"string", "format", prepare_format},
                                              {"string", "pack", free_of_charge},
                                              {"table", "move", cost_of_move},
                                              {"table", "concat", cost_of_concat},
                                              {"table", "insert", cost_of_shift<3>},
                                              {"table", "remove", cost_of_shift<2>},
                                              {LUA_GNAME, "tostring", prepare_tostring}});

// The original runs in this frame, so that its errors name the script's line and not ours.
int run_guarded(lua_State* state) {
  const Guard& guard = guards.at(static_cast<size_t>(lua_tointeger(state, lua_upvalueindex(1))));
  spend(state, guard.cost(state));
  try {
    return lua_tocfunction(state, lua_upvalueindex(2))(state);
  } catch (...) {
    // Lua calls no message handler when it is out of memory.
    machine_of(state).error_place = place_of(state);
    throw;
  }
}

}  // namespace

void open_library(lua_State* state) {
  for (const auto& [name, open] : std::to_array<luaL_Reg>({{LUA_GNAME, luaopen_base},
                                                           {LUA_STRLIBNAME, luaopen_string},
                                                           {LUA_TABLIBNAME, luaopen_table},
                                                           {LUA_MATHLIBNAME, luaopen_math},
                                                           {LUA_UTF8LIBNAME, luaopen_utf8}})) {
    luaL_requiref(state, name, open, 1);
    lua_pop(state, 1);
  }
  for (const Guard& guard : guards) {
    lua_getglobal(state, guard.library);
    lua_pushinteger(state, &guard - guards.data());
    lua_getfield(state, -2, guard.name);
    lua_pushcclosure(state, run_guarded, 2);
    lua_setfield(state, -2, guard.name);
    lua_pop(state, 1);
  }
}

}  // namespace troupe::lua
