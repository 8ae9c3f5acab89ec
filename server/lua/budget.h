#pragma once

#include <chrono>
#include <optional>

#include "server/lua/program.h"

namespace troupe::lua {

inline constexpr int64_t bytes_per_call = int64_t{16} << 20;

// What the outermost call in progress may still use. Steps and bytes are counted, so the same call
// always meets the same end. Time only backs them up, against instructions that take long.
struct Budget {
  int64_t steps = 0;
  int64_t bytes = 0;  // to allocate, whatever it frees
  int64_t steps_left = 0;
  int64_t bytes_left = 0;
  int64_t steps_taken = 0;  // by all calls
  std::chrono::steady_clock::time_point began;
  std::optional<std::chrono::nanoseconds> cpu_when_late;
  bool is_timed = true;
  bool has_long_text = false;

  void open(int64_t allowed_steps, int64_t allowed_bytes);
  void charge(int64_t spent);
  // Nothing while there is some left.
  std::optional<std::string> overrun() const;
  bool is_out_of_time();
};

}  // namespace troupe::lua
