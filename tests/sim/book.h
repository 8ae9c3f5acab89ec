#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "server/store/queries.h"
#include "tests/sim/run.h"

namespace troupe::sim {

// Where every stored item is, and every list of items that each character has had.
class Book {
 public:
  explicit Book(Run& run) : run_(run) {}

  void meet(const CharacterRecord& record);
  // Fails unless each item comes from where the book has it, or has a new id.
  void apply(const Deed& deed);
  // Fails unless each item's containers have its holder, and end.
  void check_nesting();
  // Fails unless the database holds exactly what the book does.
  void check_against(Queries& database);

  // Empty for the ground.
  const std::string& name_of(const Holder& holder) const;
  // Null if there is none.
  const HeldItem* find(ItemId item) const;

  bool has_stored(ItemId item) const { return used_ids_.contains(item); }

  // Versions count the stored changes of one character's items.
  size_t latest_version(const std::string& name) const;
  // The first version from `least` on that has exactly these items.
  std::optional<size_t> find_version(const std::string& name, const std::vector<Item>& items,
                                     size_t least) const;

 private:
  struct Owner {
    std::string name;
    std::string folded;
    uint64_t digest = 0;  // the sum of its items' hashes
    std::vector<uint64_t> versions{0};
  };

  void apply(const ItemChange& change);
  const Owner* owner_named(const std::string& name) const;
  std::vector<HeldItem> held_by(CharacterId character) const;

  Run& run_;
  std::map<CharacterId, Owner> owners_{{CharacterId{}, Owner{}}};  // the first is the ground
  std::map<ItemId, HeldItem> items_;
  std::set<ItemId> used_ids_;
};

}  // namespace troupe::sim
