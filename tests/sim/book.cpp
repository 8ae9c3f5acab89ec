#include "tests/sim/book.h"

#include <algorithm>

namespace troupe::sim {
namespace {

uint64_t hash_of(const Item& item) {
  Fnv1a hash;
  hash.number(item.id.value).text(item.key).number(item.count, 4).text(item.location.slot);
  hash.number(item.location.container.value).number(item.modifiers.size(), 1);
  hash.number(item.bound ? 1 : 0, 1).number(item.durability.value_or(-1), 4);
  // FNV-1a mixes too little for its values to be added up.
  return Random(hash.value()).next();
}

uint64_t hash_of(const std::string& currency, int64_t balance) {
  return balance == 0 ? 0 : Random(Fnv1a().text(currency).number(balance).value()).next();
}

// The position is left out, so that a chest which is moved stays the same one.
std::string name_of_chest(const std::string& key, const std::string& owner) {
  return key + "/" + owner;
}

std::vector<HeldItem> by_id(std::vector<HeldItem> held) {
  std::sort(held.begin(), held.end(),
            [](const HeldItem& a, const HeldItem& b) { return a.item->id < b.item->id; });
  return held;
}

}  // namespace

void Book::meet(const CharacterRecord& record) {
  const CharacterId known = id_of(record.name.text);
  if (!known && !people_.contains(record.id)) {
    people_[record.id] = {record.name.text, record.name.folded, record.account};
  } else if (known != record.id) {
    run_.fail("one place", "{} was stored under a second id", record.name.text);
  }
}

void Book::apply(const Deed& deed) {
  for (const ItemChange& change : deed.items) apply(change);
  for (const SheetChange& change : deed.sheets) {
    if (change.field == "currency") apply_payment(change);
  }
  for (auto& [name, history] : histories_) {
    if (history.digest != history.versions.back()) history.versions.push_back(history.digest);
  }
}

void Book::apply_payment(const SheetChange& change) {
  Person& person = people_.at(change.character);
  const int64_t after = change.to.value_or(0);
  const int64_t before = std::exchange(person.money[change.key], after);
  if (before != change.from.value_or(0) || after < 0) {
    run_.fail("money", "{} had {} {}, which went from {} to {}", person.name, before, change.key,
              change.from.value_or(0), after);
  }
  if (after == 0) person.money.erase(change.key);
  histories_[person.name].digest += hash_of(change.key, after) - hash_of(change.key, before);
}

void Book::check_purse(CharacterId character, const Balances& currencies) {
  const auto& person = people_.at(character);
  if (currencies != person.money)
    run_.fail("money", "the balances of {} are not what its payments add up to", person.name);
}

void Book::apply(const ItemChange& change) {
  if (change.before) {
    const Item& item = *change.before->item;
    const HeldItem* known = find(item.id);
    if (known == nullptr || *known != *change.before)
      run_.fail("one place", "{} {} was taken from where it is not", item.key, item.id.value);
    histories_[name_of(change.before->holder)].digest -= hash_of(item);
    items_.erase(item.id);
  }
  if (change.after) {
    const Item& item = *change.after->item;
    const bool is_new = used_ids_.insert(item.id).second;
    if (is_new == change.before.has_value() || item.count < 1)
      run_.fail("one place", "{} {} was made twice, or empty", item.key, item.id.value);
    histories_[name_of(change.after->holder)].digest += hash_of(item);
    items_[item.id] = *change.after;
  }
}

void Book::check_nesting() {
  for (const auto& [id, held] : items_) {
    size_t depth = 0;
    for (const HeldItem* inner = &held; inner->item->location.container;) {
      inner = find(inner->item->location.container);
      if (inner == nullptr || inner->holder != held.holder || ++depth > items_.size()) {
        run_.fail("one place", "{} {} is not with its container", held.item->key, id.value);
        return;
      }
    }
  }
}

template <class Fits>
std::vector<HeldItem> Book::held_where(Fits fits) const {
  std::vector<HeldItem> held;
  for (const auto& [id, entry] : items_) {
    if (fits(entry.holder)) held.push_back(entry);
  }
  return held;
}

void Book::check_against(Queries& database) {
  const auto in_chests_of = [&](const std::set<std::string>& owners) {
    return held_where([&](const Holder& holder) {
      const auto* chest = std::get_if<InChest>(&holder);
      return chest != nullptr && owners.contains(chest->owner);
    });
  };
  const auto is_ground = [](const Holder& at) { return std::holds_alternative<OnGround>(at); };
  const Result<StartingState> start = database.starting_state();
  if (!start || start->ground != held_where(is_ground) ||
      by_id(start->chest_items) != in_chests_of({""})) {
    run_.fail("survives", "the stored ground or a zone's chest is not what was committed");
  }
  for (const auto& [id, person] : people_) {
    const auto record = database.load_character(person.folded).value_or(std::nullopt);
    if (!record || record->sheet.items != items_of(person.name) ||
        by_id(record->chest_items) !=
            in_chests_of({chest_owner(id), chest_owner(person.account)})) {
      run_.fail("survives", "the stored items of {} are not what was committed", person.name);
    } else {
      check_purse(id, record->sheet.currencies);
    }
  }
}

std::string Book::name_of(const Holder& holder) const {
  if (const auto* chest = std::get_if<InChest>(&holder))
    return name_of_chest(chest->chest, chest->owner);
  const CharacterId character = character_of(holder);
  return character ? people_.at(character).name : "";
}

std::string Book::chest_name(const std::string& character, const FixtureDef& chest) const {
  if (chest.owner == ChestOwner::zone) return name_of_chest(chest.key, "");
  const CharacterId id = id_of(character);
  return name_of_chest(chest.key, chest.owner == ChestOwner::character
                                      ? chest_owner(id)
                                      : chest_owner(people_.at(id).account));
}

const HeldItem* Book::find(ItemId item) const {
  const auto found = items_.find(item);
  return found == items_.end() ? nullptr : &found->second;
}

std::vector<Item> Book::items_of(const std::string& name) const {
  std::vector<Item> items;
  for (const auto& [id, held] : items_) {
    if (name_of(held.holder) == name) items.push_back(*held.item);
  }
  return items;
}

size_t Book::latest_version(const std::string& name) const {
  return versions_of(name).size() - 1;
}

std::optional<size_t> Book::find_version(const std::string& name, const std::vector<Item>& items,
                                         const Balances& money, size_t least) const {
  uint64_t digest = 0;
  for (const Item& item : items) digest += hash_of(item);
  for (const auto& [currency, balance] : money) digest += hash_of(currency, balance);
  const std::vector<uint64_t>& versions = versions_of(name);
  for (size_t version = least; version < versions.size(); ++version) {
    if (versions[version] == digest) return version;
  }
  return std::nullopt;
}

CharacterId Book::id_of(const std::string& name) const {
  for (const auto& [id, person] : people_) {
    if (person.name == name) return id;
  }
  return {};
}

const std::vector<uint64_t>& Book::versions_of(const std::string& name) const {
  static const History untouched;
  const auto found = histories_.find(name);
  return (found == histories_.end() ? untouched : found->second).versions;
}

}  // namespace troupe::sim
