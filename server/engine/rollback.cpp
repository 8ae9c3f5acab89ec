#include "server/engine/rollback.h"

#include <algorithm>
#include <map>
#include <set>

#include "shared/sheet/aliases.h"
#include "shared/sheet/moves.h"

namespace troupe {
namespace {

// They bound the time of the queries' thread, and of the tick that stages the result.
constexpr size_t max_followed_items = 10'000;
constexpr size_t max_read_rows = 200'000;

int32_t units_in(const std::optional<HeldItem>& state) {
  return state ? state->item->count : 0;
}

// What one deed did, as far as a rollback cares.
struct Dealing {
  bool made_or_paid = false;
  bool gave_back = false;                  // the character got an item or money in it
  std::map<std::string, int64_t> gained;   // units by key, in the whole world
  std::multimap<ItemId, HeldItem> splits;  // the stacks that each item gave
};

class Tracer {
 public:
  Tracer(Queries& store, CharacterId character) : store_(store), character_(character) {}

  Result<Rollback> trace(uint64_t cursor) {
    const Result<std::vector<ItemId>> lost =
        store_.items_lost_since(character_, cursor, max_followed_items + 1);
    TROUPE_TRY(lost);
    for (const ItemId item : *lost) TROUPE_TRY(start_with(item, cursor));
    while (!rows_.empty()) TROUPE_TRY(follow(rows_.extract(rows_.begin()).mapped()));
    for (auto& [item, trail] : trails_) {
      if (trail.units == 0 || !trail.last || !trail.last->item->after ||
          is_own(trail.last->item->after))
        continue;
      result_.elsewhere.push_back({trail.units, std::move(*trail.last)});
    }
    return std::move(result_);
  }

 private:
  struct Trail {
    int32_t units = 0;  // of the stack, those that the character had then
    std::optional<LedgerEntry> last;
  };

  bool is_own(const std::optional<HeldItem>& state) const {
    const auto* chest = state ? std::get_if<InChest>(&state->holder) : nullptr;
    return chest != nullptr ? chest->owner == chest_owner(character_)
                            : state && character_of(state->holder) == character_;
  }

  Result<> count_rows(size_t rows) {
    rows_read_ += rows;
    if (rows_read_ <= max_read_rows && trails_.size() <= max_followed_items) return {};
    return refuse(Error::too_large,
                  "A rollback follows at most {} items through {} entries. Pick a later time.",
                  max_followed_items, max_read_rows);
  }

  // Queues the item's own rows, and gives the state before the first.
  Result<std::optional<HeldItem>> queue_history(ItemId item, uint64_t after) {
    Result<std::vector<LedgerEntry>> history = store_.item_history(item, after, max_read_rows + 1);
    TROUPE_TRY(history);
    TROUPE_TRY(count_rows(history->size()));
    std::erase_if(*history, [&](const LedgerEntry& row) { return item_of(*row.item).id != item; });
    if (history->empty()) return std::nullopt;
    std::optional<HeldItem> before = history->front().item->before;
    for (LedgerEntry& row : *history) rows_.try_emplace(row.id, std::move(row));
    return before;
  }

  Result<> start_with(ItemId item, uint64_t cursor) {
    const Result<std::optional<HeldItem>> then = queue_history(item, cursor);
    TROUPE_TRY(then);
    trails_[item].units = is_own(*then) ? units_in(*then) : 0;
    return {};
  }

  // From the start of the deed, since the receiving stack's row can come first.
  Result<> pass_on(int32_t units, ItemId to, const LedgerEntry& row) {
    const auto [trail, is_new] = trails_.try_emplace(to);
    trail->second.units += units;
    if (!is_new) return {};
    return queue_history(to, row.deed - 1).map([](const auto& /*before*/) {});
  }

  Result<> read_dealing(uint64_t deed) {
    if (deed == deed_) return {};
    Result<std::vector<LedgerEntry>> rows = store_.entries_of_deed(deed, max_read_rows + 1);
    TROUPE_TRY(rows);
    TROUPE_TRY(count_rows(rows->size()));
    deed_ = deed;
    dealing_ = {};
    std::map<std::string, int64_t>& gained = dealing_.gained;
    for (const LedgerEntry& row : *rows) {
      if (row.sheet && row.sheet->field == "currency") {
        dealing_.made_or_paid = true;
        dealing_.gave_back |= row.sheet->character == character_ && row.sheet->to > row.sheet->from;
      }
      if (!row.item) continue;
      const auto& [before, after, merged_into, is_mere_wear] = *row.item;
      if (before) gained[before->item->key] -= before->item->count;
      if (after) gained[after->item->key] += after->item->count;
      dealing_.gave_back |=
          is_own(after) && (!is_own(before) || units_in(after) > units_in(before));
      if (!before && after->item->split_from)
        dealing_.splits.emplace(after->item->split_from, *after);
    }
    for (const auto& [key, units] : gained) dealing_.made_or_paid |= units > 0;
    return {};
  }

  // Whether the character got something for what went to another.
  bool is_sale(const std::optional<HeldItem>& from, const std::optional<HeldItem>& to) const {
    return dealing_.gave_back && is_own(from) && character_of(to->holder) && !is_own(to);
  }

  Result<> follow(const LedgerEntry& row) {
    const ItemChange& change = *row.item;
    Trail& trail = trails_[item_of(change).id];
    trail.last = row;
    if (trail.units == 0 || !change.before) return {};
    const int32_t lost = units_in(change.before) - units_in(change.after);
    const bool has_moved = change.after && is_own(change.before) && !is_own(change.after);
    if (lost <= 0 && !has_moved) return {};
    TROUPE_TRY(read_dealing(row.deed));
    // What the stack has gained since goes first, so a stack that is as large as then lacks
    // nothing.
    const int32_t units = std::clamp(trail.units - units_in(change.after), 0, std::max(lost, 0));
    trail.units -= units;
    if (has_moved && trail.units > 0 && is_sale(change.before, change.after))
      result_.exchanged.push_back({std::exchange(trail.units, 0), row});
    if (units == 0) return {};
    return change.merged_into ? pass_on(units, change.merged_into, row) : account_for(units, row);
  }

  // The units went to stacks that were split off, and the rest were destroyed.
  Result<> account_for(int32_t units, const LedgerEntry& row) {
    const Item& item = *row.item->before->item;
    const auto [first, end] = dealing_.splits.equal_range(item.id);
    for (auto split = first; split != end; ++split) {
      const HeldItem& part = split->second;
      const int32_t taken = std::min(units, part.item->count);
      units -= taken;
      if (taken > 0 && is_sale(row.item->before, part)) {
        result_.exchanged.push_back({taken, row});
      } else {
        TROUPE_TRY(pass_on(taken, part.item->id, row));
      }
    }
    if (units == 0) return {};
    // However a row reads, no more come back than the world lost in that deed.
    int64_t& gained = dealing_.gained[item.key];
    if (dealing_.made_or_paid || units > -gained) {
      result_.exchanged.push_back({units, row});
      return {};
    }
    gained += units;
    const Result<std::optional<Restoration>> earlier = store_.restoration_of(row.id);
    TROUPE_TRY(earlier);
    if (*earlier) return pass_on(std::min(units, (*earlier)->units), (*earlier)->item, row);
    result_.destroyed.push_back({units, row});
    return {};
  }

  Queries& store_;
  CharacterId character_;
  std::map<uint64_t, LedgerEntry> rows_;  // still to follow
  std::map<ItemId, Trail> trails_;
  size_t rows_read_ = 0;
  uint64_t deed_ = 0;
  Dealing dealing_;
  Rollback result_;
};

// A time before the character was made stands for the moment after.
Result<uint64_t> skip_creation(Queries& store, CharacterId character, uint64_t cursor) {
  const Result<std::vector<LedgerEntry>> changes = store.first_base_changes(character, cursor);
  TROUPE_TRY(changes);
  if (changes->empty()) return cursor;
  const Result<std::vector<LedgerEntry>> deed =
      store.entries_of_deed(changes->front().deed, max_read_rows);
  TROUPE_TRY(deed);
  const std::optional<SheetChange>& first = deed->front().sheet;
  return first && first->field == "created" && first->character == character ? deed->back().id
                                                                             : cursor;
}

}  // namespace

Result<Rollback> plan_rollback(Queries& store, CharacterId character, int64_t to_ms) {
  const Result<uint64_t> cursor = store.cursor_at(to_ms).and_then(
      [&](uint64_t at) { return skip_creation(store, character, at); });
  TROUPE_TRY(cursor);
  Result<Rollback> rollback = Tracer(store, character).trace(*cursor);
  TROUPE_TRY(rollback);
  const Result<std::vector<LedgerEntry>> changes = store.first_base_changes(character, *cursor);
  TROUPE_TRY(changes);
  for (const LedgerEntry& row : *changes)
    rollback->bases.push_back({row.sheet->key, row.sheet->from});
  return rollback;
}

Result<> stage_rollback(Transaction& transaction, Character& character, Rollback& rollback) {
  transaction.mute();
  transaction.allow_new_and_lost_units();
  TROUPE_TRY(transaction.edit_sheet(character, [&](Sheet& sheet) {
    std::set<std::string> keys;
    for (Rollback::Base& base : rollback.bases) {
      // One that the content has renamed has rows under both keys, and the earlier counts.
      base.key = transaction.world().content->current_key(AliasKind::attribute, base.key);
      if (base.then && !keys.insert(base.key).second) base.then.reset();
      if (const auto now = sheet.base.find(base.key); now != sheet.base.end())
        base.now = now->second;
      if (base.then) sheet.base[base.key] = *base.then;
    }
    return Result<>();
  }));
  std::erase_if(rollback.bases,
                [](const Rollback::Base& base) { return !base.then || base.then == base.now; });
  for (Rollback::Units& units : rollback.destroyed) {
    Item item = *units.entry.item->before->item;
    item.id = units.restored_as = transaction.ids(character).take();
    item.count = units.count;
    item.location = {};
    item.split_from = {};
    apply_aliases(*transaction.world().content, item);
    if (transaction.edit_items(character, receive_item, Bundle{item})) continue;
    transaction.edit_items(character, [&](Edit& edit) {
      edit.put(item);
      return Result<>();
    });
  }
  return {};
}

}  // namespace troupe
