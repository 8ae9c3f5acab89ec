#pragma once

#include <span>
#include <string_view>

#include "shared/sheet/sheet.h"

namespace troupe {

// For an item that has come to a character, or that it has just put on.
void bind_on_arrival(const Content& content, Item& item);
void bind_on_equip(const Content& content, Item& item);

// Gives `bound` if the bundle's item, or anything inside it, is bound. `done` is such as "dropped".
Result<> check_unbound(const Content& content, std::span<const Item> bundle, std::string_view done);

}  // namespace troupe
