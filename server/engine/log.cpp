#include "server/engine/log.h"

#include <spdlog/async_logger.h>
#include <spdlog/details/thread_pool.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <memory>

#include "shared/core/thread_name.h"
#include "shared/core/utf8.h"

namespace troupe {
namespace {

constexpr size_t queued_lines = 4096;
constexpr size_t max_line_characters = 1000;
constexpr std::array levels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                               spdlog::level::err};

struct Log {
  LogOptions options;
  std::shared_ptr<spdlog::async_logger> logger;
  // Last, so that it is joined before the logger goes. Otherwise only a reference count inside
  // libspdlog orders the two, and ThreadSanitizer cannot see that one.
  std::shared_ptr<spdlog::details::thread_pool> thread;
};

// Set before other threads start, and cleared after they end.
std::unique_ptr<Log> the_log;

// printable() has already dealt with controls and invalid bytes.
std::string json_escaped(std::string_view line) {
  std::string escaped;
  for (const char letter : line) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

}  // namespace

void start_logging(const LogOptions& options) {
  the_log = std::make_unique<Log>(Log{options});
  the_log->thread = std::make_shared<spdlog::details::thread_pool>(queued_lines, 1,
                                                                   [] { name_this_thread("log"); });
  the_log->logger = std::make_shared<spdlog::async_logger>(
      "troupe", std::make_shared<spdlog::sinks::stderr_sink_mt>(), the_log->thread,
      spdlog::async_overflow_policy::overrun_oldest);
  the_log->logger->set_level(spdlog::level::debug);
  the_log->logger->set_pattern(
      options.json ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":"%v"})"
                   : "%Y-%m-%dT%H:%M:%S.%eZ %l: %v",
      spdlog::pattern_time_type::utc);
}

void stop_logging() {
  the_log.reset();
}

uint64_t dropped_log_lines() {
  return the_log ? the_log->thread->overrun_counter() : 0;
}

bool is_logged(Severity severity) {
  return the_log && severity >= the_log->options.least;
}

void write_log(Severity severity, std::string_view text) {
  if (!is_logged(severity)) return;
  const std::string line = printable(text, max_line_characters);
  the_log->logger->log(levels.at(static_cast<size_t>(severity)),
                       the_log->options.json ? json_escaped(line) : line);
}

}  // namespace troupe
