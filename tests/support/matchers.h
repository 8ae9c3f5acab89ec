#pragma once

#include <gmock/gmock.h>

#include <ostream>
#include <stdexcept>
#include <string>

#include "shared/core/result.h"

namespace troupe {

inline std::ostream& operator<<(std::ostream& out, const Refusal& refusal) {
  return out << name_of(refusal.code) << ": " << refusal.message;
}

namespace test {

MATCHER(IsOk, "succeeds") {
  if (!arg) *result_listener << "refused with " << arg.error();
  return arg.has_value();
}

MATCHER_P(IsRefused, code, "is refused with " + std::string(name_of(code))) {
  if (!arg) *result_listener << "refused with " << arg.error();
  return !arg && arg.error().code == code;
}

MATCHER_P2(IsRefused, code, words,
           "is refused with " + std::string(name_of(code)) + ", saying " + std::string(words)) {
  if (!arg) *result_listener << "refused with " << arg.error();
  return !arg && arg.error().code == code && arg.error().message.find(words) != std::string::npos;
}

// The value of a step that the test relies on. A refusal fails the test with its message.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error("refused: " + result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

}  // namespace test
}  // namespace troupe
