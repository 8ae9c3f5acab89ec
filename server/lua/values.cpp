// Values on their way into Lua and out of it.

#include <algorithm>
#include <cmath>
#include <variant>

#include "server/lua/machine.h"
#include "shared/content/facts.h"
#include "shared/core/utf8.h"

namespace troupe::lua {
namespace {

constexpr int max_json_depth = 16;
constexpr int64_t steps_per_value = 8;
constexpr int stack_per_level = 8;
constexpr size_t usual_members = 8;
constexpr int room_in_a_view = 2;  // for its index, and the one field that most are asked for
// Its address is the key under which a view has its index, and the registry has their metatable.
// No script sees it, since whatever lists a table's keys first makes the view a plain table.
constexpr char view_key = 0;

// The prelude makes the metatable of this name.
void mark(lua_State* state, const char* name) {
  luaL_setmetatable(state, name);
}

bool is_marked(lua_State* state, int index, std::string_view name) {
  if (luaL_getmetafield(state, index, "__name") == LUA_TNIL) return false;
  const bool same = lua_type(state, -1) == LUA_TSTRING && text_at(state, -1) == name;
  lua_pop(state, 1);
  return same;
}

void push_json(lua_State* state, const Json& json);

// NOLINTNEXTLINE(misc-no-recursion)
void push_object(lua_State* state, const Json& json, int more_room) {
  luaL_checkstack(state, stack_per_level, nullptr);
  lua_createtable(state, 0, static_cast<int>(json.size()) + more_room);
  if (json.is_null()) return;
  for (const auto& [key, member] : json.get_ref<const Json::object_t&>()) {
    push_text(state, key);
    push_json(state, member);
    lua_rawset(state, -3);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as a payload may be
void push_json(lua_State* state, const Json& json) {
  luaL_checkstack(state, stack_per_level, nullptr);
  machine_of(state).budget.charge(steps_per_value);
  if (json.is_object()) {
    push_object(state, json, 0);
  } else if (json.is_array()) {
    lua_createtable(state, static_cast<int>(json.size()), 0);
    if (json.empty()) mark(state, "list");
    lua_Integer position = 0;
    for (const Json& element : json) {
      push_json(state, element);
      lua_rawseti(state, -2, ++position);
    }
  } else if (json.is_string()) {
    push_text(state, json.get_ref<const std::string&>());
  } else if (json.is_boolean()) {
    lua_pushboolean(state, json.get<bool>() ? 1 : 0);
  } else if (!json.is_number()) {
    lua_pushnil(state);
  } else if (const auto number = json.get<double>();
             std::trunc(number) == number && std::abs(number) <= static_cast<double>(max_exact)) {
    lua_pushinteger(state, static_cast<lua_Integer>(number));
  } else {
    lua_pushnumber(state, number);
  }
}

// Null unless the table still has fields to come.
const Value* view_of(lua_State* state, int table) {
  const bool is_view = lua_rawgetp(state, table, &view_key) == LUA_TNUMBER;
  const auto index = static_cast<size_t>(lua_tointeger(state, -1));
  lua_pop(state, 1);
  const std::deque<Value>& views = machine_of(state).views;
  return is_view && index < views.size() ? &views[index] : nullptr;
}

// Leaves the field's value on the stack.
// NOLINTNEXTLINE(misc-no-recursion)
void fill_field(lua_State* state, int table, const Value& view, std::string_view key) {
  push_text(state, key);
  if (lua_rawget(state, table) != LUA_TNIL) return;
  lua_pop(state, 1);
  push_value(state, view.field(key));
  push_text(state, key);
  lua_pushvalue(state, -2);
  lua_rawset(state, table);
  spend(state, 0);
}

int read_later_field(lua_State* state) {
  const Value* view = view_of(state, 1);
  if (view == nullptr || lua_type(state, 2) != LUA_TSTRING) return 0;
  const std::string_view key = text_at(state, 2);
  if (std::find(view->later.begin(), view->later.end(), key) == view->later.end()) return 0;
  fill_field(state, 1, *view, key);
  return 1;
}

Json number_at(lua_State* state, int index) {
  int is_whole = 0;
  const lua_Integer whole = lua_tointegerx(state, index, &is_whole);
  if (is_whole != 0) return static_cast<int64_t>(whole);
  const double number = lua_tonumber(state, index);
  if (!std::isfinite(number))
    raise_mistake(state, "a number is infinite or NaN, which JSON cannot hold");
  return number;
}

std::string valid_text_at(lua_State* state, int index) {
  const std::string_view text = text_at(state, index);
  spend(state, std::ssize(text) / steps_per_value);
  if (!is_valid_utf8(text))
    raise_mistake(state, fmt::format("the string \"{}\" is not UTF-8", printable(text)));
  return std::string(text);
}

Json to_json(lua_State* state, int index, int depth);

// NOLINTNEXTLINE(misc-no-recursion)
Json table_at(lua_State* state, int index, int depth) {
  if (depth == max_json_depth) {
    raise_mistake(
        state, fmt::format("a table holds itself, or is nested more than {} deep", max_json_depth));
  }
  luaL_checkstack(state, stack_per_level, nullptr);
  push_contents(state, index);
  const int contents = lua_gettop(state);
  const auto length = static_cast<lua_Integer>(lua_rawlen(state, contents));
  std::vector<std::pair<std::string, Json>> members;
  lua_Integer elements = 0;
  bool is_mixed = false;
  for (lua_pushnil(state); lua_next(state, contents) != 0; lua_pop(state, 1)) {
    if (lua_type(state, -2) == LUA_TSTRING) {
      if (members.empty()) members.reserve(usual_members);
      members.emplace_back(valid_text_at(state, -2), to_json(state, contents + 2, depth + 1));
    } else {
      spend(state, 1);
      is_mixed |= lua_isinteger(state, -2) == 0 || lua_tointeger(state, -2) < 1 ||
                  lua_tointeger(state, -2) > length;
      ++elements;
    }
  }
  if (is_mixed || elements != length || (elements > 0 && !members.empty()))
    raise_mistake(state, "a table must be a list with no gaps, or have only strings as keys");

  Json json = length > 0 || (members.empty() && is_marked(state, index, "list")) ? Json::array()
                                                                                 : Json::object();
  for (lua_Integer position = 1; position <= length; ++position, lua_pop(state, 1)) {
    lua_rawgeti(state, contents, position);
    json.push_back(to_json(state, contents + 1, depth + 1));
  }
  if (!members.empty()) {
    std::sort(members.begin(), members.end(),
              [](const auto& a, const auto& b) { return a.first < b.first; });
    // The keys are distinct, so the object need not be searched for each.
    auto& object = json.get_ref<Json::object_t&>();
    object.reserve(members.size());
    for (auto& [key, member] : members) object.emplace_back(std::move(key), std::move(member));
  }
  lua_pop(state, 1);
  return json;
}

// NOLINTNEXTLINE(misc-no-recursion)
Json to_json(lua_State* state, int index, int depth) {
  spend(state, steps_per_value);
  switch (lua_type(state, index)) {
    case LUA_TNIL:
      return nullptr;
    case LUA_TBOOLEAN:
      return lua_toboolean(state, index) != 0;
    case LUA_TNUMBER:
      return number_at(state, index);
    case LUA_TSTRING:
      return valid_text_at(state, index);
    case LUA_TTABLE:
      return table_at(state, index, depth);
    default:
      raise_mistake(state, fmt::format("a {} cannot leave a script", luaL_typename(state, index)));
  }
}

struct Key {
  std::variant<bool, long double, std::string_view> rank;
  lua_Integer found_at = 0;
};

Key key_at(lua_State* state, int index, lua_Integer found_at) {
  switch (lua_type(state, index)) {
    case LUA_TBOOLEAN:
      return {lua_toboolean(state, index) != 0, found_at};
    case LUA_TSTRING:
      return {text_at(state, index), found_at};
    case LUA_TNUMBER:
      return {lua_isinteger(state, index) != 0
                  ? static_cast<long double>(lua_tointeger(state, index))
                  : static_cast<long double>(lua_tonumber(state, index)),
              found_at};
    default:
      raise_mistake(state, fmt::format("a table has a {} as a key, so its keys have no order",
                                       luaL_typename(state, index)));
  }
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion)
void push_value(lua_State* state, Value value) {
  if (!value.field) return push_json(state, value.json);
  push_object(state, value.json, room_in_a_view);
  std::deque<Value>& views = machine_of(state).views;
  lua_pushinteger(state, std::ssize(views));
  lua_rawsetp(state, -2, &view_key);
  if (lua_rawgetp(state, LUA_REGISTRYINDEX, &view_key) == LUA_TNIL) {
    lua_pop(state, 1);
    lua_createtable(state, 0, 2);
    lua_pushcfunction(state, read_later_field);
    lua_setfield(state, -2, "__index");
    lua_pushboolean(state, 0);
    lua_setfield(state, -2, "__metatable");
    lua_pushvalue(state, -1);
    lua_rawsetp(state, LUA_REGISTRYINDEX, &view_key);
  }
  lua_setmetatable(state, -2);
  views.push_back({.later = value.later, .field = std::move(value.field)});
}

void push_refusal(lua_State* state, const Refusal& refusal) {
  push_json(state, {{"code", name_of(refusal.code)}, {"message", refusal.message}});
  mark(state, "refusal");
}

std::optional<Refusal> refusal_at(lua_State* state, int index) {
  if (!lua_istable(state, index) || !is_marked(state, index, "refusal")) return std::nullopt;
  lua_getfield(state, index, "code");
  lua_getfield(state, index, "message");
  return Refusal{error_named(text_at(state, -2)), valid_text_at(state, -1)};
}

Json json_at(lua_State* state, int index) {
  return to_json(state, lua_absindex(state, index), 0);
}

void push_contents(lua_State* state, int index) {
  if (const Value* view = view_of(state, index)) {
    for (const std::string_view key : view->later) {
      fill_field(state, index, *view, key);
      lua_pop(state, 1);
    }
    lua_pushnil(state);
    lua_rawsetp(state, index, &view_key);
    lua_pushnil(state);
    lua_setmetatable(state, index);
  }
  lua_getfield(state, LUA_REGISTRYINDEX, frozen_tables);
  lua_pushvalue(state, index);
  if (lua_rawget(state, -2) == LUA_TNIL) lua_copy(state, index, -1);
  lua_remove(state, -2);
}

void push_sorted_keys(lua_State* state, int index) {
  std::vector<Key> keys;
  lua_newtable(state);
  const int found = lua_gettop(state);
  for (lua_pushnil(state); lua_next(state, index) != 0;) {
    lua_copy(state, -2, -1);
    keys.push_back(key_at(state, -1, std::ssize(keys) + 1));
    lua_rawseti(state, found, keys.back().found_at);
  }
  spend(state, std::ssize(keys) * steps_per_value);
  std::sort(keys.begin(), keys.end(), [](const Key& a, const Key& b) { return a.rank < b.rank; });
  lua_createtable(state, static_cast<int>(keys.size()), 0);
  lua_Integer position = 0;
  for (const Key& key : keys) {
    lua_rawgeti(state, found, key.found_at);
    lua_rawseti(state, -2, ++position);
  }
  lua_remove(state, found);
}

}  // namespace troupe::lua
