#pragma once

#include <nlohmann/json_fwd.hpp>

#include "shared/sheet/sheet.h"

namespace troupe {

// The owner's view: attributes with their sources, vitals, effects and every item.
nlohmann::ordered_json sheet_json(const Content& content, const Sheet& sheet);

// An item by itself, without its location: that depends on who holds it.
nlohmann::ordered_json item_json(const Content& content, const Item& item);

// An item of a sheet, with either "slot" and "dormant", or "in".
nlohmann::ordered_json item_json(const Content& content, const Sheet& sheet, const Item& item);

}  // namespace troupe
