#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shared/text/grammar.h"

namespace troupe::grammar {

// Among items with one key, the lowest rank is picked, and then the first.
using Rank = std::function<int(const Item&)>;

// The words after a statement's first, read in order. After a failure the readers give harmless
// values, so a statement is written as a plain expression and checked once, by `finish`.
class Arguments {
 public:
  Arguments(const Scope& scope, std::string_view text, std::span<const std::string> words,
            std::string_view syntax)
      : scope_(scope), text_(text), words_(words), syntax_(syntax) {}

  const Scope& scope() const { return scope_; }
  size_t left() const { return words_.size(); }
  // Empty at the end.
  std::string_view peek() const { return words_.empty() ? std::string_view() : words_.front(); }
  // Reads the next word only if it is this one.
  bool skip(std::string_view keyword);

  // `what` is the word's name in the syntax, such as "SLOT".
  std::string_view word(std::string_view what);
  std::string key(std::string_view what);
  std::string optional_key(std::string_view what) { return left() > 0 ? key(what) : ""; }
  // The index of the next word among `options`.
  size_t choice(std::span<const std::string_view> options);

  int64_t whole(std::string_view what, int64_t least, int64_t most);
  std::optional<int32_t> optional_count();
  int32_t metres(std::string_view what, int32_t least_mm = -max_coordinate_mm);
  Angle angle(std::string_view what);
  // Held to half a turn either way.
  SignedAngle signed_angle(std::string_view what);
  Gait optional_gait(Gait otherwise);

  ItemId item(std::string_view what = "ITEM", const Rank& rank = unworn_first);
  // In the open chest, else the nearest on the ground.
  ItemId loose_item();
  std::vector<OutfitEntry> outfit();
  EntityId character();
  // All the words that are left, as they were written. Empty if there are none.
  std::string optional_json();

  static int unworn_first(const Item& item) { return item.location.worn() ? 1 : 0; }

  // Bad syntax outranks a word that is not found; otherwise the first failure is kept.
  void fail(const Refused& refused);
  Result<> finish();

 private:
  template <class T>
  T checked(const Result<T>& result);
  std::string checked_key(std::string_view word, std::string_view what);
  ItemId id_of(std::string_view digits);
  ItemId held_item(std::string_view key, const Rank& rank);

  const Scope& scope_;
  std::string_view text_;  // the whole statement
  std::span<const std::string> words_;
  std::string_view syntax_;
  std::optional<Refusal> failure_;
};

}  // namespace troupe::grammar
