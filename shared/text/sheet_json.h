#pragma once

#include <nlohmann/json_fwd.hpp>

#include <span>

#include "shared/sheet/stats.h"

namespace troupe {

// The owner's view: attributes with their sources, vitals, effects and every item. With a pack of
// protocol version 2 it also has tags, currencies, properties and cooldowns.
nlohmann::ordered_json sheet_json(const Content& content, const Sheet& sheet);

// The pieces of that, for a reader who wants only some. The outline has no attributes and no items.
nlohmann::ordered_json sheet_outline_json(const Content& content, const Sheet& sheet,
                                          const Stats& stats);
nlohmann::ordered_json attribute_json(const AttributeValue& value);
nlohmann::ordered_json placed_item_json(const Content& content, const Stats& stats,
                                        const Item& item);

// An item by itself, without its location: that depends on who holds it. The audience keeps
// a default from standing in for a property that its reader was not sent.
nlohmann::ordered_json item_json(const Content& content, const Item& item,
                                 Audience audience = Audience::server);

// Items that nobody wears. One that is in another has "in".
nlohmann::ordered_json loose_items_json(const Content& content, std::span<const Item> items,
                                        Audience audience);

// An item of a sheet, with either "slot" and "dormant", or "in".
nlohmann::ordered_json item_json(const Content& content, const Sheet& sheet, const Item& item);

}  // namespace troupe
