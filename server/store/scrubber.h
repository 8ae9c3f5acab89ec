#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

// A name or an account, and the stretch of the ledger in which it was the erased player's.
struct ErasedWord {
  std::string text;
  bool is_account = false;
  uint64_t after_entry = 0;
  uint64_t through_entry = UINT64_MAX;
  bool is_taken = false;  // another character has this name now
};

// Puts `erased_mark` in place of some names and accounts, in the texts that Troupe itself stores.
// An account matches exactly, and a name in either case of its ASCII letters.
class Scrubber {
 public:
  explicit Scrubber(const std::vector<ErasedWord>& erased);

  // For a text of that row of the ledger.
  std::string actor(std::string_view text, uint64_t entry) const;
  std::string account(std::string_view text, uint64_t entry) const;

  // The rest are for texts of no certain time, so they leave a name that is taken.
  std::string name(std::string_view text) const;
  // Only whole words match, so that erasing Ann leaves Anna.
  std::string sentence(std::string_view text) const;
  // For the JSON of an HTTP answer. Only the fields that hold a character or an account change,
  // since a player may be called Ruby, and an account 26.
  std::string answer(std::string_view text) const;
  // For the JSON that a script gave, in which any text may be a name.
  std::string result(std::string_view text) const;

 private:
  using Stretches = std::multimap<std::string, ErasedWord, std::less<>>;

  std::string any_account(std::string_view text) const;
  bool may_be_in(std::string_view json) const;

  Stretches names_;  // by their lower case
  Stretches accounts_;
  // In lower case, and backwards, so that a name comes before those that it begins with.
  std::set<std::string, std::greater<>> free_names_;
  std::vector<std::string> json_words_;  // in lower case, as JSON escapes them
};

}  // namespace troupe
