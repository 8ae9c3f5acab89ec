#include "tests/sim/staff_book.h"

#include <algorithm>

namespace troupe::sim::staff {

void Book::on_commit(std::span<const Batch> batches) {
  for (const Batch& batch : batches) {
    const std::map<CharacterId, Person> before = people_;
    for (const CharacterRecord& record : batch.characters)
      people_[record.id] = {record.name.text, record.account, record.deleted_ms != 0};
    for (const Deed& deed : batch.deeds) check_deed(deed, before);
    for (const KeptAnswer& answer : batch.answers) {
      if (!answered_.insert(answer.key.substr(0, answer.key.find('\n'))).second)
        run_.fail("once", "{} ran twice", answer.key);
    }
    check_people(batch);
  }
}

void Book::check_deed(const Deed& deed, const std::map<CharacterId, Person>& before) {
  const auto was = [&](CharacterId id) {
    return before.contains(id) ? before.at(id) : people_.at(id);
  };
  const auto is_frozen = [&](CharacterId id) { return deleted_.contains(id); };
  for (const SheetChange& change : deed.sheets) {
    if (change.field == "staff") run_.count("stored: " + change.key);
    if (change.field == "staff" && change.key == "delete") deleted_.insert(change.character);
    if (change.field == "staff" && change.key == "undelete") deleted_.erase(change.character);
    if (change.field == "joined" && is_frozen(change.character))
      run_.fail("deleted", "{} joined while it was deleted", was(change.character).name);
  }
  for (const ItemChange& change : deed.items) {
    for (const auto& side : {change.before, change.after}) {
      if (side && is_frozen(character_of(side->holder)) && deed.cause.reason != "erase")
        run_.fail("deleted", "{} changed an item of a deleted character", deed.cause.reason);
    }
    const Item& item = item_of(change);
    change.after ? void(items_.insert_or_assign(item.id, *change.after))
                 : void(items_.erase(item.id));
    if (const auto gift = gifts_.find(deed.cause.request); gift != gifts_.end()) {
      const CharacterId to = character_of(change.after->holder);
      if (was(to).name != gift->second && people_.at(to).name != gift->second)
        run_.fail("names", "a gift for {} went to {}", gift->second, was(to).name);
    }
  }
  check_supply(deed);
}

void Book::check_supply(const Deed& deed) {
  std::map<std::string, int64_t> gained;
  for (const ItemChange& change : deed.items) {
    if (change.before) gained[change.before->item->key] -= change.before->item->count;
    if (change.after) gained[change.after->item->key] += change.after->item->count;
  }
  const bool exchanges =
      std::any_of(gained.begin(), gained.end(),
                  [](const auto& entry) { return entry.second > 0; }) ||
      std::any_of(deed.sheets.begin(), deed.sheets.end(),
                  [](const SheetChange& row) { return row.field == "currency"; });
  const bool restores = deed.cause.reason == "rollback";
  for (const auto& [key, units] : gained) {
    if (restores) run_.count("stored: units brought back", units);
    if (restores || !exchanges) lost_for_nothing_[key] -= units;
    if (lost_for_nothing_[key] < 0)
      run_.fail("doubled", "more {} came back than was lost for nothing", key);
  }
  // Each gift has a modifier of its own.
  std::set<Milli> serials;
  for (const auto& [id, held] : items_) {
    if (held.item->key == "lantern" && !held.item->modifiers.empty() &&
        !serials.insert(held.item->modifiers.front().flat).second)
      run_.fail("doubled", "there are two of the gift that item {} is", id.value);
  }
}

void Book::check_people(const Batch& batch) {
  std::map<std::string, size_t> living;
  for (const auto& [id, person] : people_) {
    if (!person.deleted && ++living[person.account] > places_on_account)
      run_.fail("places", "{} has too many characters", person.account);
  }
  for (const CharacterRecord& record : batch.characters) {
    for (const Outcome& outcome : record.outcomes) {
      CharacterId& played = played_by_nonce_[outcome.nonce];
      if (played && played != record.id)
        run_.fail("names", "a client's requests went to a second character, {}", record.name.text);
      played = record.id;
    }
  }
  for (const Erasure& erasure : batch.erasures) {
    for (const auto& [id, person] : people_) {
      if (person.account == erasure.account)
        run_.fail("erased", "{} outlived its account", person.name);
    }
    for (const auto& [id, held] : items_) {
      const auto* chest = std::get_if<InChest>(&held.holder);
      if (chest != nullptr && chest->owner == chest_owner(erasure.account))
        run_.fail("erased", "item {} outlived its account", id.value);
    }
  }
}

std::vector<ItemId> Book::items() const {
  std::vector<ItemId> ids = {ItemId{1}};
  for (const auto& [id, held] : items_) {
    if (!held.item->modifiers.empty() || held.item->key == "ruby") ids.push_back(id);
  }
  return ids;
}

std::vector<std::string> Book::names(bool deleted) const {
  std::vector<std::string> found;
  for (const auto& [id, person] : people_) {
    if (person.deleted == deleted && !person.account.empty()) found.push_back(person.name);
  }
  return found;
}

}  // namespace troupe::sim::staff
