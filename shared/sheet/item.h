#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shared/content/content.h"

namespace troupe {

struct Modifier {
  std::string attribute;
  Milli flat = 0;
  int32_t percent = 0;

  TROUPE_FIELDS(self.attribute, field(self.flat, as::signed_amount),
                field(self.percent, as::signed_percent));
  bool operator==(const Modifier&) const = default;
};

// In a slot, in a container, or with neither in the root container.
struct Location {
  std::string slot;
  ItemId container;

  bool worn() const { return !slot.empty(); }
  bool operator==(const Location&) const = default;
};

inline constexpr std::string_view hidden_look = "none";

struct Item {
  ItemId id;
  std::string key;
  int32_t count = 1;
  Location location;
  std::vector<Modifier> modifiers;  // this instance's own
  std::optional<Dye> dye;           // replaces the look's
  std::string condition;            // empty for the default
  ItemId split_from;
  bool bound = false;
  std::optional<int32_t> durability;  // the points that it has left; none while it has them all
  std::string looks_like;             // another item's key, or hidden_look
  Properties properties;

  TROUPE_FIELDS(field(self.id, as::needed), self.key, field(self.count, as::whole(1)),
                self.location.slot, self.location.container,
                field(self.modifiers, as::at_most(max_instance_modifiers)), self.dye,
                self.condition, self.split_from, self.bound,
                field(self.durability, as::count_or_zero), self.looks_like,
                field(self.properties, as::at_most(max_item_properties)));
  bool operator==(const Item&) const = default;
};

// An item and all that is inside it, on its way between owners. The outermost comes first, with an
// empty location.
using Bundle = std::vector<Item>;

}  // namespace troupe
