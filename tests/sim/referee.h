#pragma once

#include <map>
#include <string>
#include <utility>

#include "tests/sim/book.h"

namespace troupe::sim {

// Holds what is stored to the content's word on binding, cooldowns and stacks. It keeps its own
// account of what is bound and what is cooling down.
class Referee {
 public:
  Referee(Run& run, const Content& recipes, const Book& book)
      : run_(run), recipes_(recipes), book_(book) {}

  void check_binding(const Deed& deed);
  // For a verb whose result is being stored now.
  void check_cooldown(const std::string& doer, const VerbDef& verb, int64_t asked_ms);
  // A server that starts with its clock behind cannot know how long it had stopped.
  void set_clock_behind(bool is_behind) {
    is_clock_behind_ = is_behind;
    if (is_behind) ready_ms_.clear();
  }
  void check_stacks(const Sheet& sheet);

 private:
  bool binds(const Item& item) const;

  Run& run_;
  const Content& recipes_;
  const Book& book_;
  std::map<ItemId, CharacterId> bound_to_;
  // By doer and group: the earliest that the last cooldown can have ended.
  std::map<std::pair<std::string, std::string>, int64_t> ready_ms_;
  bool is_clock_behind_ = false;
};

}  // namespace troupe::sim
