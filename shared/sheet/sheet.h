#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shared/content/content.h"

// What only the owner sees. It names content by key, so it outlives any edit of the content.
namespace troupe {

struct Modifier {
  std::string attribute;
  Milli flat = 0;
  int32_t percent = 0;

  bool operator==(const Modifier&) const = default;
};

// In a slot, in a container, or with neither in the root container.
struct Location {
  std::string slot;
  ItemId container;

  bool worn() const { return !slot.empty(); }
  bool operator==(const Location&) const = default;
};

struct Item {
  ItemId id;
  std::string key;
  int32_t count = 1;
  Location location;
  std::vector<Modifier> modifiers;  // this instance's own
  std::optional<Dye> dye;           // replaces the look's
  std::string condition;            // empty for the default
  ItemId split_from;

  bool operator==(const Item&) const = default;
};

// An item and all that is inside it, on its way between owners. The outermost comes first, with an
// empty location.
using Bundle = std::vector<Item>;

struct Effect {
  std::string key;
  int64_t ticks_left = 0;

  bool operator==(const Effect&) const = default;
};

struct Sheet {
  std::string name;
  Looks looks;
  std::map<std::string, Milli> base;      // stats and skills
  std::map<std::string, int32_t> vitals;  // current values
  std::vector<Effect> effects;            // sorted by key
  std::vector<Item> items;                // sorted by id

  bool operator==(const Sheet&) const = default;
};

// Null if the sheet does not hold it.
const Item* find_item(const Sheet& sheet, ItemId id);

// A copy of an item of the sheet and of its contents.
Bundle bundle_of(const Sheet& sheet, ItemId id);

// The definition's name, or the key once the definition has left the content.
std::string_view item_name(const Content& content, const Item& item);

}  // namespace troupe
