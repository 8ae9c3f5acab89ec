#include "client_stub/load/habit.h"

namespace troupe::load {

const Item* find_carried(const Sheet& sheet, std::string_view key) {
  for (const Item& item : sheet.items) {
    if (item.key == key && !item.location.worn()) return &item;
  }
  return nullptr;
}

std::optional<Errand> change_hat(const Sheet& sheet) {
  for (const std::string_view key : {"wizards_hat", "leather_cap"}) {
    if (const Item* hat = find_carried(sheet, key)) return Errand{cmd::Equip{hat->id}, true};
  }
  return std::nullopt;
}

}  // namespace troupe::load
