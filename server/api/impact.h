#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/records/records.h"

namespace troupe::api {

// One thing that new content does to a character.
struct Impact {
  // Of an item: dormant, awake, inert, restored or renamed. Otherwise body_gone, zone_gone,
  // displaced, overloaded, changed, tag_gone, currency_gone, property_gone or chest_gone.
  std::string_view kind;
  ItemId item;
  std::string key;  // of the item, or of whatever has gone
  std::string message;
};

// `chests` are those in which it has something.
std::vector<Impact> impacts_of(const Content& old, const Content& next, const Sheet& stored,
                               const Whereabouts& whereabouts, const std::vector<InChest>& chests);

// On a zone's own properties, and those of its own chests that hold something.
std::vector<Impact> impacts_of_zone(const Content& old, const Content& next,
                                    const Properties& values, const std::vector<InChest>& chests);

}  // namespace troupe::api
