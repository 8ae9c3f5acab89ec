#pragma once

#include <fmt/core.h>
#include <tl/expected.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace troupe {

// The wire and the database carry these by name, so the order is free.
enum class Error : uint8_t {
  bad_request,
  not_found,
  not_yours,
  unauthorized,
  name_invalid,
  name_taken,
  requirement_unmet,
  slot_blocked,
  slot_full,
  wrong_slot,
  wrong_body,
  too_heavy,
  container_full,
  container_cycle,
  out_of_reach,
  seat_taken,
  wrong_posture,
  rate_limited,
  server_full,
  replaced,
  too_slow,
  version_mismatch,
  storage_unavailable,
  dead,
  no_mana,
  missing_tool,
  character_limit,
  banned,
  too_large,
  idempotency_conflict,
  kicked,
  timed_out,
  shutting_down,
  on_cooldown,
  prevented,
  bound,
  not_enough,
  expectation_failed,
  refused,
  script_error,
  forbidden,
  token_expired,
  disconnected,  // Made by a client, about its own connection.
  unknown,       // A code from a newer peer. The message still explains it.
};

std::string_view name_of(Error error);
Error error_named(std::string_view name);

// A code for programs, and a sentence for people that names the cause and the numbers.
struct Refusal {
  Error code = Error::bad_request;
  std::string message;

  bool operator==(const Refusal&) const = default;
};

template <class T = void>
using Result = tl::expected<T, Refusal>;
using Refused = tl::unexpected<Refusal>;

template <class... Args>
Refused refuse(Error code, fmt::format_string<Args...> format, Args&&... args) {
  return Refused(Refusal{code, fmt::format(format, std::forward<Args>(args)...)});
}

// For our own bugs, never for input. It stays on in every build.
[[noreturn]] void assertion_failed(const char* condition, const char* file, int line);

}  // namespace troupe

#define TROUPE_ASSERT(condition) \
  ((condition) ? void() : ::troupe::assertion_failed(#condition, __FILE__, __LINE__))

// Returns the refusal, if `expression` gives one.
#define TROUPE_TRY(expression)                                                             \
  do {                                                                                     \
    if (const auto& tried = (expression); !tried) return ::troupe::Refused(tried.error()); \
  } while (false)
