#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string_view>

// spdlog takes seconds to compile, so one file includes it.
namespace troupe {

enum class Severity : uint8_t { debug, info, warning, error, off };

struct LogOptions {
  Severity least = Severity::info;
  bool json = false;
};

// Logs to stderr from a thread of its own. When its queue is full the oldest lines are dropped, so
// the tick never waits. Until this is called, nothing is logged.
void start_logging(const LogOptions& options);
// Writes what is queued.
void stop_logging();
uint64_t dropped_log_lines();

bool is_logged(Severity severity);
// One line whatever the text holds: controls are escaped, and the length is capped.
void write_log(Severity severity, std::string_view text);

template <class... Args>
void log(Severity severity, fmt::format_string<Args...> format, Args&&... args) {
  if (is_logged(severity)) write_log(severity, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace troupe
