#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

// Puts `erased_mark` in place of some names and accounts, in the texts that Troupe itself stores.
// ASCII letters match in either case.
class Scrubber {
 public:
  explicit Scrubber(const std::vector<std::string>& erased);

  // For a text that is one name or account.
  std::string name(std::string_view text) const;
  // For a sentence. Only whole words match, so that erasing Ann leaves Anna.
  std::string sentence(std::string_view text) const;
  // For JSON, whose keys stay. So do the values that name content, in case a player is "log".
  std::string json(std::string_view text) const;

 private:
  std::set<std::string, std::less<>> words_;  // in lower case
  std::vector<std::string> json_words_;       // the same, as JSON escapes them
};

}  // namespace troupe
