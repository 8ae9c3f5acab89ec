#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

// Plays the production server and clients against each other on a fake clock, network and disk.
namespace troupe::sim {

// A bug put in on purpose, to show that the checks can fail.
enum class Plant : uint8_t {
  none,
  early_ack,
  split_trade,
  lost_event,
  free_payment,
  lost_cooldown,
  loose_binding,
  extra_stack,
  open_secret,
  undying_timer,
  forgetful_rollback,
  missing_fence,
  early_redirect
};
inline constexpr auto plant_names = std::to_array<std::string_view>(
    {"none", "early-ack", "split-trade", "lost-event", "free-payment", "lost-cooldown",
     "loose-binding", "extra-stack", "open-secret", "undying-timer", "forgetful-rollback",
     "missing-fence", "early-redirect"});

struct RunOptions {
  uint64_t seed = 0;
  Plant plant = Plant::none;
  bool verbose = false;    // prints the trace
  bool saltmarsh = false;  // plays that game, with its scripts, in place of the village
  bool staff = false;      // renames, deletes, rolls back and erases the players instead
  bool cluster = false;    // any of those, on three nodes
};

struct Failure {
  std::string check;
  std::string detail;
};

// How often each thing happened.
using Tally = std::map<std::string, uint64_t, std::less<>>;

struct RunReport {
  std::optional<Failure> failure;  // the first; it ends the run
  uint64_t trace_hash = 0;         // of every line of the trace, and every byte sent
  Tally tally;
};

RunReport simulate(const RunOptions& options);

// The seed, the failure, and the command that replays it.
std::string describe(const RunOptions& options, const Failure& failure);

// Until the next call, a failed assertion or a bad access prints this run's seed as it dies.
void name_on_crash(const RunOptions& options);

}  // namespace troupe::sim
