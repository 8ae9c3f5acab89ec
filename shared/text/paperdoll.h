#pragma once

#include <nlohmann/json_fwd.hpp>

#include <optional>
#include <string>
#include <vector>

#include "shared/presence/state.h"
#include "shared/sheet/sheet.h"

namespace troupe {

struct Paperdoll {
  Sheet sheet;
  Figure figure;
};

struct WornItem {
  const Item* item = nullptr;
  std::optional<Refusal> dormancy;
  // The regions, sockets or texture layers that draw it, such as "region body".
  std::vector<std::string> drawn;
  bool hidden = false;  // it could be drawn, but something covers it
};

// By slot. The items are the paperdoll's own.
std::vector<WornItem> worn_items(const Content& content, const Paperdoll& paperdoll);

// Each worn item, with "drawn" and "hidden".
nlohmann::ordered_json paperdoll_json(const Content& content, const Paperdoll& paperdoll);

}  // namespace troupe
