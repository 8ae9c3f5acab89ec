#include <cstdlib>
#include <ctime>

#include "server/lua/machine.h"

namespace troupe::lua {
namespace {

using namespace std::chrono_literals;

// Instructions between two looks at the budget. One that compares long strings can take a while.
constexpr int usual_stride = 100;
constexpr int long_text_stride = 2;
constexpr size_t long_text_bytes = size_t{64} << 10;
constexpr int64_t bytes_per_step = 64;
// The thread's CPU clock is dear to read, so it is consulted only about a call that is late.
constexpr auto late_after = 50ms;
constexpr auto most_cpu_when_late = 300ms;

std::chrono::nanoseconds thread_cpu() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

void count_steps(lua_State* state, lua_Debug* /*event*/) {
  spend(state, lua_gethookcount(state));
  if (machine_of(state).budget.is_out_of_time())
    raise_fatal(state, {Error::script_error, "it used up its budget of time"});
}

// The first allocation past the budget is granted, and the next instruction fails, because only
// that can name its line. Lua cannot be asked for one from in here.
void* allocate(void* owner, void* block, size_t old_size, size_t size) {
  if (size == 0) {
    std::free(block);  // NOLINT(*-no-malloc): Lua needs realloc
    return nullptr;
  }
  Machine& machine = *static_cast<Machine*>(owner);
  Budget& budget = machine.budget;
  const size_t had = block != nullptr ? old_size : 0;
  if (size > had) {
    if (std::cmp_greater(size - had, budget.bytes_left + 3 * budget.bytes)) return nullptr;
    const auto more = static_cast<int64_t>(size - had);
    budget.bytes_left -= more;
    budget.charge(more / bytes_per_step);
    const bool is_long_text = block == nullptr && old_size == LUA_TSTRING && size > long_text_bytes;
    budget.has_long_text |= is_long_text;
    if (machine.state && (is_long_text || budget.bytes_left < 0)) watch_steps(machine);
  }
  return std::realloc(block, size);  // NOLINT(*-no-malloc)
}

}  // namespace

void Budget::open(int64_t allowed_steps, int64_t allowed_bytes) {
  steps_left = steps = allowed_steps;
  bytes_left = bytes = allowed_bytes;
  began = std::chrono::steady_clock::now();
  cpu_when_late.reset();
}

void Budget::charge(int64_t spent) {
  spent = std::clamp<int64_t>(spent, 0, std::max<int64_t>(steps_left, 0) + 1);
  steps_left -= spent;
  steps_taken += spent;
}

std::optional<std::string> Budget::overrun() const {
  if (bytes_left < 0) return fmt::format("it used up its budget of {} MiB of memory", bytes >> 20);
  if (steps_left < 0) return fmt::format("it used up its budget of {} instructions", steps);
  return std::nullopt;
}

bool Budget::is_out_of_time() {
  if (!is_timed || std::chrono::steady_clock::now() - began < late_after) return false;
  if (!cpu_when_late) cpu_when_late = thread_cpu();
  return thread_cpu() - *cpu_when_late >=
         most_cpu_when_late * std::max<int64_t>(steps / steps_per_call, 1);
}

lua_State* new_state(Machine& machine) {
  lua_State* state = lua_newstate(allocate, &machine);
  TROUPE_ASSERT(state != nullptr);
  *static_cast<Machine**>(lua_getextraspace(state)) = &machine;
  return state;
}

void watch_steps(Machine& machine) {
  const Budget& budget = machine.budget;
  int stride = budget.has_long_text ? long_text_stride : usual_stride;
  if (machine.fatal || budget.bytes_left < 0 || budget.steps_left < 0) stride = 1;
  lua_sethook(machine.state.get(), count_steps, LUA_MASKCOUNT, stride);
}

void spend(lua_State* state, int64_t steps) {
  Machine& machine = machine_of(state);
  machine.budget.charge(steps);
  if (machine.fatal) raise_fatal(state, machine.fatal->why);
  if (std::optional<std::string> why = machine.budget.overrun())
    raise_fatal(state, {Error::script_error, std::move(*why)});
}

void raise_fatal(lua_State* state, Refusal why) {
  Machine& machine = machine_of(state);
  if (!machine.fatal) machine.fatal = Failure{std::move(why), place_of(state)};
  watch_steps(machine);
  lua_pushnil(state);
  lua_error(state);
  std::abort();
}

void raise_mistake(lua_State* state, std::string_view message) {
  push_text(state, message);
  lua_error(state);
  std::abort();
}

Place place_of(lua_State* state) {
  lua_Debug frame{};
  for (int level = 0; lua_getstack(state, level, &frame) != 0; ++level) {
    lua_getinfo(state, "Sl", &frame);
    if (frame.source[0] == '@') return {frame.source + 1, static_cast<uint32_t>(frame.currentline)};
  }
  return {};
}

}  // namespace troupe::lua
