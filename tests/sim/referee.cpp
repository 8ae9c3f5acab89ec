#include "tests/sim/referee.h"

#include <algorithm>

namespace troupe::sim {
namespace {

// The character itself, or a chest that is its alone.
bool is_with(const Holder& holder, CharacterId character) {
  const auto* chest = std::get_if<InChest>(&holder);
  return chest != nullptr ? chest->owner == chest_owner(character)
                          : character_of(holder) == character;
}

}  // namespace

// For one that a character holds. The backend binds some, and never frees any.
bool Referee::binds(const Item& item) const {
  const Binding binding = recipes_.items.get(item.key)->binding;
  return item.bound || binding == Binding::pickup ||
         (binding == Binding::equip && item.location.worn());
}

void Referee::check_binding(const Deed& deed) {
  for (const auto& [before, after, merged_into, is_mere_wear] : deed.items) {
    if (before && merged_into && bound_to_.contains(before->item->id) &&
        !bound_to_.contains(merged_into)) {
      run_.fail("bound", "{} {} was merged into a free stack", before->item->key,
                before->item->id.value);
    }
    if (!after) continue;
    const Item& item = *after->item;
    const auto known = bound_to_.find(before ? item.id : item.split_from);
    const CharacterId bearer = character_of(after->holder);
    if (known == bound_to_.end() && !(bearer && binds(item))) continue;
    const CharacterId owner = bound_to_[item.id] =
        known != bound_to_.end() ? known->second : bearer;
    if (!item.bound || !is_with(after->holder, owner)) {
      run_.fail("bound", "{} {} is bound to {}, but is free or with \"{}\"", item.key,
                item.id.value, book_.name_of(owner), book_.name_of(after->holder));
    }
    if (!bearer) run_.count("stored: bound item in a bank");
  }
}

// A result comes between its request and its commit, whatever the server's clocks say.
void Referee::check_cooldown(const std::string& doer, const VerbDef& verb, int64_t asked_ms) {
  if (verb.cooldown_ticks == 0 || is_clock_behind_) return;
  int64_t& ready_ms = ready_ms_[{doer, verb.cooldown_key()}];
  if (run_.now_ms < ready_ms)
    run_.fail("cooldown", "{} did {} at least {} ms early", doer, verb.key, ready_ms - run_.now_ms);
  if (ready_ms > 0) run_.count("stored: verb after its cooldown");
  ready_ms = std::max(ready_ms, asked_ms) + int64_t{verb.cooldown_ticks} * tick_ms;
}

void Referee::check_stacks(const Sheet& sheet) {
  for (const Effect& effect : sheet.effects) {
    const int32_t most = recipes_.effects.get(effect.key)->max_stacks;
    if (effect.stacks < 1 || effect.stacks > most)
      run_.fail("stacks", "{} has {} stacks of {}", sheet.name, effect.stacks, effect.key);
    if (most > 1 && effect.stacks == most) run_.count("seen: full stacks");
  }
}

}  // namespace troupe::sim
