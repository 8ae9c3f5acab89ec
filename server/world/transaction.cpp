#include "server/world/transaction.h"

#include <algorithm>
#include <utility>

#include "server/world/ground.h"
#include "server/world/life.h"
#include "server/world/placement.h"
#include "server/world/sheet_changes.h"
#include "shared/core/utf8.h"
#include "shared/sheet/durability.h"
#include "shared/sheet/money.h"
#include "shared/sheet/properties.h"

namespace troupe {
namespace {

void add_news(const std::vector<ItemEdit>& edits, OwnerNews::Items& news) {
  for (const ItemEdit& edit : edits) news.try_emplace(news.end(), edit.id, edit.before != nullptr);
}

}  // namespace

Transaction::Transaction(World& world, Cause cause, const Character* asker)
    : world_(world),
      asker_(asker),
      deed_{.at_ms = world.now.wall_ms, .cause = std::move(cause)},
      first_id_(world.ids) {
  // A second would build on changes, and on ids, that the first may yet take back.
  TROUPE_ASSERT(!world_.in_transaction);
  world_.in_transaction = true;
  world_.sharing.lack.reset();
}

Transaction::~Transaction() {
  roll_back();
  world_.in_transaction = false;
}

IdCounter& Transaction::ids(const Character& character) const {
  return character.resident ? world_.resident_ids : world_.ids;
}

Refused Transaction::lack(const Lack& what) {
  Refused why = what.passes()
                    ? refuse(Error::storage_unavailable,
                             "This needs something that another node has just now. Try again.")
                    : refuse(Error::not_found, "{} is not on this node.", printable(what.key));
  if (patience_ < (what.passes() ? Patience::can_wait : Patience::can_move) || lacking_) return why;
  world_.sharing.lack = what;
  world_.sharing.wanted.insert(what);
  lacking_ = why.value();
  return why;
}

Result<> Transaction::require_surroundings(const Character& character) {
  if (!character.is_borrowed) return {};
  return lack({Lack::Kind::zone, character.record.whereabouts.zone});
}

Transaction::Touched& Transaction::touch_money(Character& character) {
  if (character.is_lent) {
    // What cannot be run again reaches others only through ops, which refuse it before this.
    TROUPE_ASSERT(patience_ != Patience::none);
    lack({Lack::Kind::character});
  }
  const auto [entry, is_first] = touched_.try_emplace(&character);
  if (is_first) {
    entry->second.was_drained = is_drained(world_, character);
    on_commit([this, &character] { settle(character); });
    undo_.emplace_back([this, &character] { touched_.erase(&character); });
  }
  return entry->second;
}

Transaction::Touched& Transaction::touch(Character& character) {
  Touched& touched = touch_money(character);
  touched.only_paid = false;
  return touched;
}

Transaction::Touched& Transaction::touch_stats(Character& character) {
  Touched& touched = touch(character);
  touched.stats.reset();
  return touched;
}

std::shared_ptr<const Stats> Transaction::stats_of(const Character& character) {
  const auto touched = touched_.find(&character);
  if (touched == touched_.end()) return std::make_shared<Stats>(character.stats);
  std::shared_ptr<Stats>& stats = touched->second.stats;
  if (!stats)
    stats = std::make_shared<Stats>(
        evaluate(*world_.content, character.record.sheet, character.inventory));
  return stats;
}

void Transaction::name_in(Refusal& refusal, const Character& character) const {
  if (&character != asker_) refusal.message.insert(0, character.name() + ": ");
}

// A resident's items have no holder, since they are never stored.
Transaction::SharedEdits Transaction::keep_edits(Inventory& inventory,
                                                 const std::optional<Holder>& holder,
                                                 std::vector<ItemEdit> edits) {
  // Rows are large, and moving many as the list grows costs more than room that is never touched.
  const size_t rows = deed_.items.size() + edits.size();
  if (edits.size() >= 100 && rows > deed_.items.capacity())
    deed_.items.reserve(deed_.items.empty() ? rows : 16 * rows);
  auto kept = std::make_shared<const std::vector<ItemEdit>>(std::move(edits));
  if (holder) {
    for (const ItemEdit& edit : *kept) record(*holder, edit.before, edit.after, edit.merged_into);
  }
  undo_.emplace_back([this, &inventory, kept] { revert(*world_.content, *kept, inventory); });
  return kept;
}

void Transaction::record_edits(Character& character, std::vector<ItemEdit> edits) {
  touch_stats(character).changed |= !edits.empty();
  raise_for_gear(character, edits);
  const SharedEdits kept =
      keep_edits(character.inventory,
                 character.resident ? std::nullopt : std::optional<Holder>(character.record.id),
                 std::move(edits));
  if (character.presence)
    on_commit([&character, kept] { add_news(*kept, character.presence->news.items); });
}

void Transaction::record_edits(Chest& chest, std::vector<ItemEdit> edits) {
  on_commit([&chest, kept = keep_edits(chest.inventory, chest.holder, std::move(edits))] {
    for (Character* viewer : chest.viewers) add_news(*kept, viewer->presence->news.chest_items);
  });
}

// A move between holders is staged as a departure and an arrival, in either order. The ledger gets
// one row for the two.
void Transaction::record(const Holder& holder, const SharedItem& before, const SharedItem& after,
                         ItemId merged_into) {
  const size_t next = deed_.items.size();
  size_t& last =
      last_change_.try_emplace(last_change_.end(), (before != nullptr ? before : after)->id, next)
          ->second;
  const auto completes = [&](const ItemChange& earlier) {
    if (before == nullptr) return !earlier.after;
    return after == nullptr && !earlier.before && earlier.after->holder != holder;
  };
  if (last == next || !completes(deed_.items[last])) {
    last = next;
    deed_.items.emplace_back().merged_into = merged_into;
  }
  ItemChange& row = deed_.items[last];
  if (before != nullptr) row.before = HeldItem{holder, before};
  if (after != nullptr) row.after = HeldItem{holder, after};
  row.is_mere_wear = before != nullptr && after != nullptr && is_mere_wear(*before, *after);
}

Result<> Transaction::edit_sheet(Character& character,
                                 const std::function<Result<>(Sheet&)>& rule) {
  Sheet& sheet = character.record.sheet;
  Sheet other = sheet;
  if (Result<> done = rule(other); !done) {
    name_in(done.error(), character);
    return done;
  }
  TROUPE_ASSERT(other.items.empty());
  touch_stats(character).changed |= other != sheet;
  if (!character.resident) append_sheet_changes(character.record.id, sheet, other, deed_.sheets);
  if (character.presence && !have_same_facts(*world_.content, sheet, other))
    on_commit([&character] { character.presence->news.facts = true; });
  const bool was_drained = is_hooked(Happening::death) && is_drained(world_, character);
  std::swap(sheet, other);
  raise_for_sheet(character, other, was_drained);
  undo_.emplace_back([&sheet, before = std::move(other)]() mutable { sheet = std::move(before); });
  return {};
}

Result<> Transaction::set_property(Character& character, const PropertyDef& def,
                                   const PropertyValue& value) {
  Properties& values = character.record.sheet.properties;
  Properties other = values;
  if (Result<> done = troupe::set_property(def, value, other); !done) {
    name_in(done.error(), character);
    return done;
  }
  if (other == values) return {};
  touch(character).changed = true;
  if (!character.resident)
    append_property_changes({character.record.id}, values, other, deed_.sheets);
  if (character.presence && def.audience != Audience::server)
    on_commit([&character] { character.presence->news.facts = true; });
  std::swap(values, other);
  undo_.emplace_back(
      [&values, before = std::move(other)]() mutable { values = std::move(before); });
  return {};
}

void Transaction::replace_sheet(Character& character, Sheet sheet) {
  allow_new_and_lost_units();
  edit_items(character, [&](Edit& edit) {
    for (const Item& item : edit.items.items()) {
      if (find_item(sheet, item.id) == nullptr) edit.erase(item.id);
    }
    for (Item& item : std::exchange(sheet.items, {})) {
      const Item* held = edit.items.find(item.id);
      if (held == nullptr || *held != item) edit.put(std::move(item));
    }
    return Result<>();
  });
  edit_sheet(character, [&](Sheet& staged) {
    staged = std::move(sheet);
    return Result<>();
  });
}

void Transaction::create(Character& character, Sheet sheet) {
  // Or the ledger would also show a change of body.
  character.record.sheet.looks = sheet.looks;
  if (!character.resident) {
    character.record.id = {world_.ids.take().value};
    deed_.sheets.push_back(
        {.character = character.record.id, .field = "created", .key = sheet.looks.body});
  }
  replace_sheet(character, std::move(sheet));
}

Result<> Transaction::change_balance_of(Character& character, const CurrencyDef& currency,
                                        int64_t change, bool is_minted) {
  Sheet& sheet = character.record.sheet;
  const int64_t before = balance_of(sheet, currency.key);
  if (Result<> done = change_balance(currency, sheet, change); !done) {
    name_in(done.error(), character);
    return done;
  }
  touch_money(character).changed |= change != 0;
  if (change == 0) return {};
  undo_.emplace_back([&sheet, &currency, before] { set_balance(sheet, currency.key, before); });
  if (character.presence) on_commit([&character] { character.presence->news.facts = true; });
  const auto held = [](int64_t amount) {
    return amount != 0 ? std::optional(amount) : std::nullopt;
  };
  if (!character.resident) {
    deed_.sheets.push_back({character.record.id, "currency", currency.key, held(before),
                            held(before + change), is_minted});
  }
  return {};
}

Result<> Transaction::pay(const CurrencyDef& currency, int64_t amount, Character* from,
                          Character* to) {
  const bool is_minted = from == nullptr || to == nullptr;
  for (const auto& [party, change] : {std::pair(from, -amount), std::pair(to, amount)}) {
    if (party != nullptr) TROUPE_TRY(change_balance_of(*party, currency, change, is_minted));
  }
  TROUPE_ASSERT(is_minted || (!from->resident && !to->resident));
  return {};
}

void Transaction::wound(Character& character, const Hit& hit) {
  const size_t raised = raised_.size();
  edit_sheet(character, [&](Sheet& sheet) {
    if (const Ref<VitalDef> life = world_.rules().life_vital) {
      int32_t& left = sheet.vitals[world_.content->vitals[life].key];
      left = std::max(left - hit.amount, 0);
    }
    return Result<>();
  });
  for (Occurrence& death : std::span(raised_).subspan(raised)) death.source = hit.credited;
  std::optional<Hit>& shown = touch(character).hit;
  undo_.emplace_back([&shown, before = shown] { shown = before; });
  const Hit earlier = shown.value_or(Hit{.flinches = false});
  shown = {std::min(earlier.amount, INT32_MAX - hit.amount) + hit.amount, hit.source,
           earlier.flinches || hit.flinches};
}

void Transaction::set_zone_properties(const std::string& address, Properties properties) {
  const Content& content = *world_.content;
  Properties& stored = world_.zone_properties[address];
  append_property_changes({.zone = address}, stored, properties, deed_.sheets);
  const auto shown = [&](const Properties& values) {
    return visible_properties(content, PropertyOwner::zone, Audience::everyone, values);
  };
  if (Zone* open = world_.zone_at(address); open != nullptr && shown(stored) != shown(properties)) {
    on_commit([&here = open->characters] {
      for (const auto& [entity, character] : here) character->presence->news.zone = true;
    });
  }
  undo_.emplace_back(
      [&stored, before = std::exchange(stored, std::move(properties))] { stored = before; });
}

void Transaction::drop(Zone& zone, Bundle bundle, const Vec3& position, int64_t dropped_ms) {
  const OnGround holder{zone.address, position, dropped_ms};
  const Holder ground = holder;
  for (const Item& item : bundle) record(ground, nullptr, share(item));
  undo_.emplace_back([&zone, id = bundle.front().id] { zone.ground.remove(id); });
  add_pile(world_, zone, holder, std::move(bundle),
           asker_ != nullptr ? asker_->record.id : CharacterId{});
}

Bundle Transaction::pick_up(Zone& zone, ItemId pile) {
  const bool was_doomed = zone.ground.doomed().contains(pile);
  Pile was = zone.ground.remove(pile);
  const Holder ground = was.holder;
  for (const Item& item : was.bundle) record(ground, share(item), nullptr);
  undo_.emplace_back([&zone, was, was_doomed] {
    zone.ground.add(was);
    if (was_doomed) zone.ground.doom(was.thing.item);
  });
  return std::move(was.bundle);
}

void Transaction::teleport(Character& character, const Place& place) {
  teleports_.emplace_back(&character, place);
}

Place Transaction::place_of(const Character& character) const {
  const auto last = std::find_if(teleports_.rbegin(), teleports_.rend(),
                                 [&](const auto& staged) { return staged.first == &character; });
  return last != teleports_.rend() ? last->second : current_place(world_, character);
}

void Transaction::notify(Character& character, Notice notice) {
  on_commit([&character, notice = std::move(notice)] { troupe::notify(character, notice); });
}

void Transaction::settle(Character& character) {
  Touched& touched = touched_.at(&character);
  if (touched.only_paid && !character.presence) {
    if (touched.changed) mark_paid(world_, character);
    return;
  }
  stats_of(character);
  // A test's script may still hold them.
  refresh_from_sheet(
      world_, character,
      touched.stats.use_count() == 1 ? std::move(*touched.stats) : Stats(*touched.stats));
  if (touched.changed && !drifts_) mark_unsaved(world_, character);
  if (touched.hit) show_hit(world_, character, *touched.hit);
  // One who is away is found dead on entering.
  const bool died = character.presence ? die_if_drained(world_, character)
                                       : !touched.was_drained && is_drained(world_, character);
  if (!died || character.resident) return;
  mark_unsaved(world_, character);
  deed_.sheets.push_back({.character = character.record.id,
                          .field = "death",
                          .key = character.presence ? world_.zone_def(character).key
                                                    : key_in(character.record.whereabouts.zone)});
}

Result<> Transaction::check_ids() const {
  if (world_.ids.next == first_id_.next || world_.ids.next <= world_.id_ceiling) return {};
  return refuse(Error::storage_unavailable,
                "The server is waiting for the disk to reserve item ids. Try again.");
}

Result<> Transaction::commit() {
  Result<> allowed = run_hooks().and_then([&] { return check_ids(); });
  if (lacking_) allowed = Refused(*lacking_);
  if (!allowed) {
    roll_back();
    return allowed;
  }
  // From here on nothing can refuse.
  undo_.clear();
  first_id_ = world_.ids;
  for (const auto& announce : std::exchange(on_commit_, {})) announce();
  for (const auto& [character, place] : teleports_) {
    if (!character->resident) {
      const Place from = current_place(world_, *character);
      record(SheetChange{.character = character->record.id,
                         .field = "teleported",
                         .from_place = Whereabouts{from.zone->address, from.position},
                         .to_place = Whereabouts{place.zone->address, place.position}});
    }
    relocate(world_, *character, place);
    mark_unsaved(world_, *character);
  }
  for (const auto& announce : std::exchange(last_, {})) announce();
  // An announcement that staged something would be too late to be checked.
  TROUPE_ASSERT(undo_.empty() && on_commit_.empty());
  if (deed_.size() > 0)
    world_.unsaved.deeds.push_back(std::exchange(deed_, {.at_ms = deed_.at_ms, .cause = cause()}));
  touched_.clear();
  roll_back();
  return {};
}

// No row from before a savepoint may be completed after it, since that could not be taken back.
Transaction::Savepoint Transaction::save() {
  last_change_.clear();
  return {world_.ids,          undo_.size(),          on_commit_.size(),  last_.size(),
          teleports_.size(),   raised_.size(),        deed_.items.size(), deed_.sheets.size(),
          deed_.alarms.size(), cause().script.size(), sent_bytes_,        deed_.conserves};
}

void Transaction::roll_back_to(const Savepoint& savepoint) {
  for (; undo_.size() > savepoint.undo; undo_.pop_back()) undo_.back()();
  for (auto& [character, touched] : touched_) touched.stats.reset();
  world_.ids = savepoint.ids;
  on_commit_.resize(savepoint.on_commit);
  last_.resize(savepoint.last);
  teleports_.resize(savepoint.teleports);
  raised_.resize(savepoint.raised);
  deed_.items.resize(savepoint.items);
  deed_.sheets.resize(savepoint.sheets);
  deed_.alarms.resize(savepoint.alarms);
  cause().script.resize(savepoint.script);
  sent_bytes_ = savepoint.sent_bytes;
  deed_.conserves = savepoint.conserves;
  last_change_.clear();
}

void transact(World& world, std::string reason, const std::function<void(Transaction&)>& stage) {
  Transaction transaction(world, server_cause(std::move(reason)));
  stage(transaction);
  const Result<> committed = transaction.commit();
  TROUPE_ASSERT(committed);
}

void record_event(World& world, Cause cause, SheetChange event) {
  Transaction transaction(world, std::move(cause));
  transaction.record(std::move(event));
  const Result<> committed = transaction.commit();
  TROUPE_ASSERT(committed);
}

void transact_muted(World& world, std::string reason,
                    const std::function<void(Transaction&)>& stage) {
  transact(world, std::move(reason), [&](Transaction& upkeep) {
    upkeep.mute();
    stage(upkeep);
  });
}

}  // namespace troupe
