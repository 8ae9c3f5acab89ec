#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "server/store/queries.h"
#include "tests/sim/run.h"

namespace troupe::sim {

// Where every stored item and coin is, and all that each character and chest has ever held.
// Holders go by name: a character's own, none for the ground, or what `chest_name` gives.
class Book {
 public:
  explicit Book(Run& run) : run_(run) {}

  void meet(const CharacterRecord& record);
  // Fails unless each item comes from where the book has it, or has a new id, and each balance
  // starts from the book's.
  void apply(const Deed& deed);
  // Fails unless each item's containers have its holder, and end.
  void check_nesting();
  // Fails unless the record has the money that the deeds add up to.
  void check_purse(CharacterId character, const Balances& currencies);
  // Fails unless the database holds exactly what the book does.
  void check_against(Queries& database);

  std::string name_of(const Holder& holder) const;
  // Of the one that this character should find at the fixture.
  std::string chest_name(const std::string& character, const FixtureDef& chest) const;
  // Null if there is none.
  const HeldItem* find(ItemId item) const;
  // By id.
  std::vector<Item> items_of(const std::string& name) const;

  bool has_stored(ItemId item) const { return used_ids_.contains(item); }

  // Versions count the stored changes of one holder's items and money.
  size_t latest_version(const std::string& name) const;
  // The first version from `least` on that has exactly these.
  std::optional<size_t> find_version(const std::string& name, const std::vector<Item>& items,
                                     const Balances& money, size_t least) const;

 private:
  struct Person {
    std::string name;
    std::string folded;
    std::string account;
    Balances money;
  };
  struct History {
    uint64_t digest = 0;  // the sum of the hashes of what it holds
    std::vector<uint64_t> versions{0};
  };

  void apply(const ItemChange& change);
  void apply_payment(const SheetChange& change);
  CharacterId id_of(const std::string& name) const;
  const std::vector<uint64_t>& versions_of(const std::string& name) const;
  template <class Fits>
  std::vector<HeldItem> held_where(Fits fits) const;

  Run& run_;
  std::map<CharacterId, Person> people_;
  std::map<std::string, History> histories_;
  std::map<ItemId, HeldItem> items_;
  std::set<ItemId> used_ids_;
};

}  // namespace troupe::sim
