// The part of a Transaction that tells hooks what it has staged.

#include <algorithm>
#include <utility>

#include "server/world/life.h"
#include "server/world/transaction.h"
#include "shared/sheet/effects.h"

namespace troupe {
namespace {

constexpr size_t max_credit_bytes = 256;
constexpr size_t max_sent_bytes = size_t{64} << 20;

// Empty for an item that is not worn, or does not exist.
std::string_view slot_of(const SharedItem& item) {
  return item != nullptr ? std::string_view(item->location.slot) : std::string_view();
}

}  // namespace

void Transaction::raise(Occurrence occurrence) {
  if (is_hooked(occurrence.kind)) raised_.push_back(std::move(occurrence));
}

void Transaction::raise(Happening kind, Character& character, const Bundle& bundle,
                        const std::string& fixture) {
  if (!is_hooked(kind)) return;
  for (const Item& item : bundle)
    raise({.kind = kind, .character = &character, .item = share(item), .fixture = fixture});
}

// In a swap, what comes off is heard of first.
void Transaction::raise_for_gear(Character& character, const std::vector<ItemEdit>& edits) {
  for (const Happening kind : {Happening::unequip, Happening::equip}) {
    if (!is_hooked(kind)) continue;
    for (const ItemEdit& edit : edits) {
      const SharedItem& worn = kind == Happening::equip ? edit.after : edit.before;
      if (!slot_of(worn).empty() && slot_of(edit.before) != slot_of(edit.after))
        raise({.kind = kind, .character = &character, .item = worn});
    }
  }
}

void Transaction::raise_for_sheet(Character& character, const Sheet& before, bool was_drained) {
  if (is_hooked(Happening::effect_ended)) {
    for (const Effect& effect : before.effects) {
      if (find_effect(character.record.sheet, effect.key) != nullptr) continue;
      raise({.kind = Happening::effect_ended,
             .character = &character,
             .source = effect.source ? effect.source->name : "",
             .key = effect.key});
    }
  }
  if (is_hooked(Happening::death) && !was_drained && is_drained(world_, character))
    raise({.kind = Happening::death, .character = &character});
}

Result<> Transaction::run_hooks() {
  for (Occurrence& occurrence : std::exchange(raised_, {})) TROUPE_TRY(ask(occurrence));
  return {};
}

// What was raised earlier is set aside, or the hook's first op would run it out of turn.
Result<> Transaction::ask(Occurrence& occurrence) {
  if (!is_hooked(occurrence.kind)) return {};
  for (Character* character : {occurrence.character, occurrence.target}) {
    if (character != nullptr) involve(*character);
  }
  std::vector<Occurrence> earlier = std::exchange(raised_, {});
  Result<> heard = world_.hooks->run(*this, occurrence);
  raised_ = std::move(earlier);
  return heard;
}

void Transaction::credit(const std::string& script) {
  drifts_ = false;
  std::string& credited = cause().script;
  if (credited.empty()) {
    credited = script;
  } else if (credited.find(script) == std::string::npos && credited.size() < max_credit_bytes) {
    credited += ", " + script;
  }
}

void Transaction::involve(Character& character) {
  if (world_.hooks != nullptr && !character.creature)
    involved_.try_emplace(character.record.name.folded, &character);
}

Result<> Transaction::count_sent(size_t bytes) {
  sent_bytes_ += bytes;
  if (sent_bytes_ <= max_sent_bytes) return {};
  return refuse(Error::too_large,
                "A transaction's messages may add up to {} MiB, counting each reader.",
                max_sent_bytes >> 20);
}

void announce(World& world, Occurrence occurrence) {
  if (!world.is_hooked(occurrence.kind)) return;
  transact(world, std::string(happening_names.at(static_cast<size_t>(occurrence.kind))),
           [&](Transaction& news) { news.raise(std::move(occurrence)); });
}

}  // namespace troupe
