#include "shared/core/result.h"

#include <array>
#include <cstdio>
#include <cstdlib>

namespace troupe {
namespace {

constexpr auto error_names = std::to_array<std::string_view>({"bad_request",
                                                              "not_found",
                                                              "not_yours",
                                                              "unauthorized",
                                                              "name_invalid",
                                                              "name_taken",
                                                              "requirement_unmet",
                                                              "slot_blocked",
                                                              "slot_full",
                                                              "wrong_slot",
                                                              "wrong_body",
                                                              "too_heavy",
                                                              "container_full",
                                                              "container_cycle",
                                                              "out_of_reach",
                                                              "seat_taken",
                                                              "wrong_posture",
                                                              "rate_limited",
                                                              "server_full",
                                                              "replaced",
                                                              "too_slow",
                                                              "version_mismatch",
                                                              "storage_unavailable",
                                                              "dead",
                                                              "no_mana",
                                                              "missing_tool",
                                                              "character_limit",
                                                              "banned",
                                                              "too_large",
                                                              "idempotency_conflict",
                                                              "kicked",
                                                              "timed_out",
                                                              "shutting_down",
                                                              "on_cooldown",
                                                              "prevented",
                                                              "bound",
                                                              "not_enough",
                                                              "expectation_failed",
                                                              "refused",
                                                              "script_error",
                                                              "forbidden",
                                                              "token_expired",
                                                              "disconnected",
                                                              "unknown"});
static_assert(error_names.size() == static_cast<size_t>(Error::unknown) + 1);

}  // namespace

std::string_view name_of(Error error) {
  return error_names.at(static_cast<size_t>(error));
}

Error error_named(std::string_view name) {
  for (size_t index = 0; index < error_names.size(); ++index) {
    if (error_names[index] == name) return static_cast<Error>(index);
  }
  return Error::unknown;
}

void assertion_failed(const char* condition, const char* file, int line) {
  fmt::print(stderr, "troupe: bug at {}:{}: expected {}\n", file, line, condition);
  std::abort();
}

}  // namespace troupe
