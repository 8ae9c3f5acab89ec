#include "server/lua/program.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "server/lua/check.h"
#include "server/lua/natives.h"
#include "shared/core/utf8.h"

namespace troupe::lua {
namespace {

// Loading and freezing take this many calls' budgets.
constexpr int64_t loading_allowance = 10;
constexpr int64_t testing_allowance = 200;
constexpr size_t max_error_characters = 1000;
constexpr int stack_for_a_call = 16;

// Lua starts a message with "FILE:LINE: ", which is nearer the cause than the stack is if the
// error was caught and raised again.
Failure mistake(std::string_view text, Place place) {
  const size_t colon = text.find(':');
  const size_t rest = text.find(": ", colon + 1);
  uint32_t line = 0;
  if (colon != text.npos && rest != text.npos &&
      std::from_chars(&text[colon + 1], &text[rest], line).ptr == &text[rest]) {
    // Lua shortens a long path, and "troupe" is a prelude.
    if (text.substr(0, colon).ends_with(".lua") && !text.starts_with("..."))
      place.file = text.substr(0, colon);
    if (!text.starts_with("troupe:")) place.line = line;
    text.remove_prefix(rest + 2);
  }
  return {{Error::script_error, printable(text, max_error_characters)}, std::move(place)};
}

// Lua calls this where an error is raised, while the stack still shows it.
int note_failure(lua_State* state) {
  Machine& machine = machine_of(state);
  if (machine.fatal) return 1;
  if (std::optional<Refusal> refusal = refusal_at(state, 1)) {
    machine.fatal = Failure{std::move(*refusal), place_of(state)};
  } else {
    machine.fatal = mistake(lua_isstring(state, 1) != 0 ? std::string(text_at(state, 1))
                                                        : fmt::format("it raised a {} as an error",
                                                                      luaL_typename(state, 1)),
                            place_of(state));
  }
  return 1;
}

// Whatever can allocate must run in here, since anywhere else an error would end the process.
std::optional<Failure> protect(Machine& machine, const std::function<void(lua_State*)>& work) {
  lua_State* state = machine.state.get();
  if (lua_checkstack(state, stack_for_a_call) == 0)
    return Failure{{Error::script_error, "stack overflow"}, place_of(state)};
  const int top = lua_gettop(state);
  machine.error_place = {};
  watch_steps(machine);
  lua_pushcfunction(state, note_failure);
  lua_pushcfunction(state, [](lua_State* inside) {
    const auto* run =
        static_cast<const std::function<void(lua_State*)>*>(lua_touserdata(inside, 1));
    lua_settop(inside, 0);
    (*run)(inside);
    return 0;
  });
  lua_pushlightuserdata(
      state, const_cast<std::function<void(lua_State*)>*>(&work));  // NOLINT(*-const-cast)
  const int status = lua_pcall(state, 1, 0, top + 1);
  lua_settop(state, top);
  std::optional<Failure> failure = std::exchange(machine.fatal, std::nullopt);
  if (status != LUA_OK && !failure) {
    if (status == LUA_ERRMEM) machine.budget.bytes_left = -1;
    failure = Failure{{Error::script_error, machine.budget.overrun().value_or("stack overflow")},
                      machine.error_place};
  }
  watch_steps(machine);
  return failure;
}

// Pushes the file as a function.
void compile(lua_State* state, const ScriptFile& file) {
  std::string_view text = file.text;
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  Place place{file.path, 1};
  for (std::string_view rest = text; !rest.empty(); ++place.line) {
    const size_t length = std::min(rest.find('\n'), rest.size() - 1) + 1;
    if (!is_valid_utf8(rest.substr(0, length))) {
      machine_of(state).fatal = mistake("it is not UTF-8. Save the file in that encoding", place);
      spend(state, 0);
    }
    rest.remove_prefix(length);
  }
  if (luaL_loadbufferx(state, text.data(), text.size(), ("@" + file.path).c_str(), "t") == LUA_OK)
    return;
  machine_of(state).fatal = mistake(text_at(state, -1), {file.path, 1});
  spend(state, 0);
}

// It is given the natives, which are at the bottom of the stack.
void run_prelude(lua_State* state, std::string_view text, int results) {
  if (luaL_loadbufferx(state, text.data(), text.size(), "=troupe", "t") != LUA_OK) lua_error(state);
  lua_pushvalue(state, 1);
  lua_call(state, 1, results);
}

std::unique_ptr<Machine> make_machine(Setup setup) {
  auto machine = std::make_unique<Machine>();
  machine->setup = std::move(setup);
  machine->budget.is_timed = !machine->is_for_tests();
  machine->budget.open(loading_allowance * steps_per_call, loading_allowance * bytes_per_call);
  machine->state.reset(new_state(*machine));
  return machine;
}

}  // namespace

tl::expected<std::unique_ptr<Program>, Failure> Program::load(std::span<const ScriptFile> files,
                                                              Setup setup) {
  std::unique_ptr<Machine> machine = make_machine(std::move(setup));
  std::optional<Failure> failure = protect(*machine, [&](lua_State* state) {
    open_library(state);
    push_natives(state);
    run_prelude(state, prelude_text(), 1);
    if (machine->is_for_tests()) run_prelude(state, machine->setup.test_prelude, 0);
    lua_newtable(state);
    for (const ScriptFile& file : files) {
      compile(state, file);
      lua_setfield(state, -2, file.path.c_str());
    }
    luaL_getsubtable(state, LUA_REGISTRYINDEX, handler_functions);
    lua_pushboolean(state, machine->is_for_tests() ? 1 : 0);
    lua_call(state, 3, 0);
  });
  if (!failure) return std::make_unique<Program>(std::move(machine));
  if (failure->place.file.empty() && !files.empty()) failure->place = {files.front().path, 1};
  return tl::unexpected(std::move(*failure));
}

std::vector<Fault> check_scripts(std::span<const ScriptFile> files) {
  std::vector<Fault> faults;
  const auto note = [&](const Failure& failure) {
    faults.push_back({failure.place.file, failure.place.line, failure.why.message});
  };
  const std::unique_ptr<Machine> machine = make_machine({});
  for (const ScriptFile& file : files) {
    if (const auto failure = protect(*machine, [&](lua_State* state) { compile(state, file); }))
      note(*failure);
  }
  if (!faults.empty()) return faults;
  if (const auto program = Program::load(files); !program) note(program.error());
  return faults;
}

Program::Program(std::unique_ptr<Machine> machine)
    : machine_(std::move(machine)), loaded_long_text_(machine_->budget.has_long_text) {}

Program::~Program() = default;

std::span<const Handler> Program::handlers() const {
  return machine_->handlers;
}

tl::expected<Json, Failure> Program::call(const Handler& handler, std::span<const Value> arguments,
                                          Host& host, int64_t steps) {
  Machine& machine = *machine_;
  Host* const outer = std::exchange(machine.host, &host);
  if (outer == nullptr) {
    const int64_t allowance = machine.is_for_tests() ? testing_allowance : 1;
    machine.budget.open(allowance * steps, allowance * bytes_per_call);
    machine.budget.has_long_text = loaded_long_text_;
  }
  Json result;
  std::optional<Failure> failure = protect(machine, [&](lua_State* state) {
    lua_getfield(state, LUA_REGISTRYINDEX, handler_functions);
    lua_rawgeti(state, 1, &handler - machine.handlers.data() + 1);
    for (const Value& argument : arguments) push_value(state, argument);
    lua_call(state, static_cast<int>(arguments.size()), 1);
    result = json_at(state, -1);
  });
  if (std::optional<Failure> kept_state = restore_upvalues(machine.state.get());
      kept_state && (!failure || failure->why.code != Error::script_error))
    failure = std::move(kept_state);
  machine.host = outer;
  if (outer == nullptr && !machine.is_for_tests()) machine.views.clear();
  if (outer == nullptr && machine.budget.bytes_left < 0) {
    // The collector may shrink tables and stacks, and that allocates.
    machine.budget.open(steps, bytes_per_call);
    lua_gc(machine.state.get(), LUA_GCCOLLECT);
  }
  if (!failure) return result;
  if (failure->place.file.empty()) failure->place = handler.place;
  return tl::unexpected(std::move(*failure));
}

void Program::charge(int64_t steps) {
  machine_->budget.charge(steps);
}

bool Program::is_out_of_steps() const {
  return machine_->budget.steps_left < 0;
}

int64_t Program::steps_taken() const {
  return machine_->budget.steps_taken;
}

Place Program::place() const {
  return place_of(machine_->state.get());
}

}  // namespace troupe::lua
