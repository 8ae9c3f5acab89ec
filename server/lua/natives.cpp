#include "server/lua/natives.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "shared/content/happenings.h"
#include "shared/content/key.h"
#include "shared/core/utf8.h"

namespace troupe::lua {
namespace {

constexpr auto kind_names = std::to_array<std::string_view>({"on", "command", "timer", "test"});
constexpr size_t max_refusal_characters = 1000;
constexpr int64_t steps_per_log_line = 2000;

void check_name(lua_State* state, Handler::Kind kind, std::string_view name) {
  if (kind == Handler::Kind::on) {
    if (std::find(happening_names.begin(), happening_names.end(), name) != happening_names.end())
      return;
    raise_mistake(state, fmt::format("there is no event \"{}\"; the events are {}", printable(name),
                                     fmt::join(happening_names, ", ")));
  }
  if (kind == Handler::Kind::test) return;
  if (const Result<> valid = check_key(name); !valid) raise_mistake(state, valid.error().message);
  for (const Handler& other : machine_of(state).handlers) {
    if (other.kind != kind || other.name != name) continue;
    raise_mistake(state, fmt::format("the {} \"{}\" is already defined, at {}:{}",
                                     kind_names.at(static_cast<size_t>(kind)), name,
                                     other.place.file, other.place.line));
  }
}

int register_handler(lua_State* state) {
  Machine& machine = machine_of(state);
  const std::string_view word = text_at(state, lua_upvalueindex(1));
  const auto kind = static_cast<Handler::Kind>(
      std::find(kind_names.begin(), kind_names.end(), word) - kind_names.begin());
  if (machine.host != nullptr)
    raise_mistake(state, fmt::format("troupe.{} works only while the files load", word));
  const std::string_view name = text_at(state, 1);
  luaL_checktype(state, 2, LUA_TFUNCTION);
  check_name(state, kind, name);
  lua_getfield(state, LUA_REGISTRYINDEX, handler_functions);
  lua_pushvalue(state, 2);
  lua_rawseti(state, -2, std::ssize(machine.handlers) + 1);
  machine.handlers.push_back({kind, std::string(name), place_of(state)});
  return 0;
}

int ask_host(lua_State* state) {
  Machine& machine = machine_of(state);
  const std::string_view function = text_at(state, lua_upvalueindex(1));
  if (machine.host == nullptr) {
    raise_mistake(state,
                  fmt::format("troupe.{} works only inside a handler, and not while the files load",
                              function));
  }
  Json arguments = Json::array();
  for (int index = 1; index <= lua_gettop(state); ++index)
    arguments.push_back(json_at(state, index));
  spend(state, 0);
  Result<Value> result = machine.host->invoke(function, arguments);
  spend(state, 0);
  if (result) {
    push_value(state, std::move(*result));
    return 1;
  }
  push_refusal(state, result.error());
  return lua_error(state);
}

int refuse_all(lua_State* state) {
  raise_fatal(state, {Error::refused, printable(text_at(state, 1), max_refusal_characters)});
}

int write_log(lua_State* state) {
  spend(state, steps_per_log_line);
  std::string line;
  for (int index = 1, count = lua_gettop(state); index <= count; ++index) {
    if (index > 1) line += ' ';
    if (lua_istable(state, index) && luaL_getmetafield(state, index, "__tostring") == LUA_TNIL) {
      line += json_at(state, index).dump();
    } else if (lua_isfunction(state, index)) {
      line += "function";
    } else {
      luaL_tolstring(state, index, nullptr);
      line += text_at(state, -1);
    }
    lua_settop(state, count);
    spend(state, std::ssize(line) / 8);
  }
  if (const auto& log = machine_of(state).setup.log) log(place_of(state), line);
  return 0;
}

template <lua_CFunction Function>
int close_over_name(lua_State* state) {
  lua_settop(state, 1);
  lua_pushcclosure(state, Function, 1);
  return 1;
}

int contents(lua_State* state) {
  if (!lua_istable(state, 1))
    raise_mistake(state, fmt::format("a table was expected, not {}", luaL_typename(state, 1)));
  push_contents(state, 1);
  return 1;
}

int sorted_keys(lua_State* state) {
  push_sorted_keys(state, 1);
  return 1;
}

int raw_metatable(lua_State* state) {
  if (lua_getmetatable(state, 1) == 0) lua_pushnil(state);
  return 1;
}

int force_metatable(lua_State* state) {
  lua_setmetatable(state, 1);
  return 0;
}

}  // namespace

void push_natives(lua_State* state) {
  constexpr auto functions =
      std::to_array<luaL_Reg>({{"registrar", close_over_name<register_handler>},
                               {"bind", close_over_name<ask_host>},
                               {"refuse", refuse_all},
                               {"log", write_log},
                               {"contents", contents},
                               {"sorted_keys", sorted_keys},
                               {"metatable", raw_metatable},
                               {"force_metatable", force_metatable},
                               {"upvalues", hold_upvalues},
                               {nullptr, nullptr}});
  lua_newtable(state);
  luaL_setfuncs(state, functions.data(), 0);
  luaL_getsubtable(state, LUA_REGISTRYINDEX, frozen_tables);
  lua_setfield(state, -2, "frozen");
  for (const char* mark : {"list", "refusal"}) {
    luaL_newmetatable(state, mark);
    lua_setfield(state, -2, mark);
  }
  push_text(state, machine_of(state).setup.folder);
  lua_setfield(state, -2, "folder");
}

}  // namespace troupe::lua
