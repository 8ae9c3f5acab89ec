#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "server/authoring/load.h"

namespace troupe::authoring {

inline constexpr size_t max_diagnostics = 1000;

struct Place {
  std::string_view file;
  int line = 0;
};

// Collects what is wrong with a pack, so that one run tells of it all.
class Report {
 public:
  void error(Place place, std::string message);
  void warn(Place place, std::string message);
  bool failed() const { return !errors_.empty(); }
  bool full() const { return errors_.size() >= max_diagnostics; }

  // A hint costs a look at every key, and nobody reads so many.
  bool wants_hints() const { return errors_.size() < 50; }

  // Text that was skipped for its syntax. A key that it may define is not also called missing.
  void note_skipped(std::string_view text) { skipped_ += text; }
  bool was_skipped(std::string_view key) const {
    return !skipped_.empty() && skipped_.find(key) != std::string::npos;
  }

  // The pack has used a key that clients of protocol version 1 would not follow.
  void note_protocol_2() { least_protocol_ = 2; }
  uint16_t least_protocol() const { return least_protocol_; }

  // In order of file and line, each once.
  std::vector<Diagnostic> errors() const;
  std::vector<Diagnostic> warnings() const;

 private:
  using Entries = std::set<std::tuple<std::string, int, std::string>>;
  static std::vector<Diagnostic> listed(const Entries& entries, std::string_view noun);

  Entries errors_;
  Entries warnings_;
  std::string skipped_;
  uint16_t least_protocol_ = 1;
};

// ` Did you mean "weight"?`, or nothing if no candidate is close.
std::string suggestion(std::string_view word, std::span<const std::string_view> candidates);

// "a, b, c and 4 more"
std::string short_list(std::span<const std::string> words, size_t most);

}  // namespace troupe::authoring
