#pragma once

// Not lua.hpp, which is for the build as C, and gives these C's linkage.
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#include <deque>
#include <optional>

#include "server/lua/budget.h"

// Private to the module.
namespace troupe::lua {

struct Machine {
  Setup setup;
  std::vector<Handler> handlers;
  Budget budget;
  Host* host = nullptr;  // null while loading
  std::deque<Value> views;
  // Once set, every instruction raises an error, so that no `pcall` can carry on.
  std::optional<Failure> fatal;
  Place error_place;
  // Last, since closing it calls the allocator.
  std::unique_ptr<lua_State, decltype(&lua_close)> state{nullptr, lua_close};

  bool is_for_tests() const { return !setup.test_prelude.empty(); }
};

inline Machine& machine_of(lua_State* state) {
  return **static_cast<Machine**>(lua_getextraspace(state));
}

inline std::string_view text_at(lua_State* state, int index) {
  size_t size = 0;
  const char* text = luaL_checklstring(state, index, &size);
  return {text, size};
}

inline void push_text(lua_State* state, std::string_view text) {
  lua_pushlstring(state, text.data(), text.size());
}

// budget.cpp
lua_State* new_state(Machine& machine);
void watch_steps(Machine& machine);
// Raises an error if the budget is then spent.
void spend(lua_State* state, int64_t steps);
[[noreturn]] void raise_fatal(lua_State* state, Refusal why);
[[noreturn]] void raise_mistake(lua_State* state, std::string_view message);
// The innermost line of a script's own that is running.
Place place_of(lua_State* state);

// values.cpp
void push_value(lua_State* state, Value value);
void push_refusal(lua_State* state, const Refusal& refusal);
// Nothing unless the value was made by push_refusal.
std::optional<Refusal> refusal_at(lua_State* state, int index);
Json json_at(lua_State* state, int index);
// Pushes a plain table with all the fields of one that may be frozen, or not yet filled in.
void push_contents(lua_State* state, int index);
// Pushes a list of a plain table's keys: flags, then numbers, then strings, each rising.
void push_sorted_keys(lua_State* state, int index);
// The registry's table from each frozen table to its contents.
inline constexpr const char* frozen_tables = "troupe.frozen";

// library.cpp
void open_library(lua_State* state);

// upvalues.cpp
// For the prelude. Gives the values that a script's function holds, and notes those it can replace.
int hold_upvalues(lua_State* state);
// Puts back any that have been replaced, and says which was the first.
std::optional<Failure> restore_upvalues(lua_State* state);

std::string_view prelude_text();

}  // namespace troupe::lua
