#pragma once

#include <fmt/core.h>

#include <span>
#include <utility>

#include "shared/core/hash.h"
#include "shared/core/random.h"
#include "tests/sim/simulator.h"

namespace troupe::sim {

// What all parts of one run share: the time, the dice, the trace and the verdict.
class Run {
 public:
  explicit Run(const RunOptions& options) : random(options.seed), verbose_(options.verbose) {}

  Random random;
  int64_t now_ms = 0;  // since the run began

  template <class... Args>
  void trace(fmt::format_string<Args...> format, Args&&... args) {
    const std::string line = fmt::format(format, std::forward<Args>(args)...);
    hash_.number(now_ms).text(line);
    if (verbose_) fmt::print("{:6} {}\n", now_ms, line);
  }
  void trace_bytes(std::span<const uint8_t> bytes) { hash_.bytes(bytes); }

  void count(std::string_view what, uint64_t times = 1) {
    const auto known = report_.tally.find(what);
    (known == report_.tally.end() ? report_.tally[std::string(what)] : known->second) += times;
  }

  template <class... Args>
  void fail(std::string_view check, fmt::format_string<Args...> format, Args&&... args) {
    if (has_failed()) return;
    report_.failure = {
        std::string(check),
        fmt::format("at {} ms, {}", now_ms, fmt::format(format, std::forward<Args>(args)...))};
    trace("FAILED {}", check);
  }
  bool has_failed() const { return report_.failure.has_value(); }

  RunReport report() const { return {report_.failure, hash_.value(), report_.tally}; }

  // Any element of a list that is not empty.
  template <class List>
  const auto& pick(const List& list) {
    return list[random.below(list.size())];
  }

 private:
  bool verbose_;
  Fnv1a hash_;
  RunReport report_;
};

}  // namespace troupe::sim
