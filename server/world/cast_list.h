#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "shared/core/ids.h"
#include "shared/core/result.h"

namespace troupe {

struct Character;

// Characters by rising entity. Every tick walks it several times, so it is flat: in a tree, the
// cache misses between nodes cost more than the work on each character.
class CastList {
 public:
  using Entry = std::pair<EntityId, Character*>;

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  size_t size() const { return entries_.size(); }

  // Gives `end()` if it is not listed.
  auto find(EntityId entity) const {
    const auto found = std::partition_point(
        begin(), end(), [&](const Entry& entry) { return entry.first < entity; });
    return found != end() && found->first == entity ? found : end();
  }
  Character* at(EntityId entity) const { return listed(entity)->second; }

  // Neither may be called during a walk.
  void append(EntityId entity, Character* character) {
    TROUPE_ASSERT(entries_.empty() || entries_.back().first < entity);
    entries_.emplace_back(entity, character);
  }
  void erase(EntityId entity) { entries_.erase(listed(entity)); }

 private:
  std::vector<Entry>::const_iterator listed(EntityId entity) const {
    const auto found = find(entity);
    TROUPE_ASSERT(found != end());
    return found;
  }

  std::vector<Entry> entries_;
};

}  // namespace troupe
