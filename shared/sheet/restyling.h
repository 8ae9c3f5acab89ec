#pragma once

#include <map>
#include <optional>
#include <string>

#include "shared/sheet/sheet.h"

// The rules for how a character and its items look.
namespace troupe {

// What is left out stays as it is.
struct LookChoices {
  std::map<std::string, std::string> choices;
  std::map<std::string, Color> colors;
  std::optional<Milli> scale;
  std::string state;
  std::string body;
};

// Without the state and the body. After a refusal `looks` may be changed in part.
Result<> choose_looks(const BodyDef& body, const LookChoices& chosen, Looks& looks);
// All of them. What a new body lacks is kept, and takes that body's default.
Result<> restyle(const Content& content, const LookChoices& chosen, Looks& looks);

// Whose look a worn item has: the one it `looks_like` if that suits the body and the slot, else its
// own. Null if it is not drawn.
const ItemDef* drawn_as(const Content& content, const Item& item, Ref<BodyDef> body,
                        Ref<SlotDef> slot);

// Refuses a key whose look the item could have in none of its slots.
Result<> check_looks_like(const Content& content, const Item& item, Ref<BodyDef> body,
                          std::string_view key);

}  // namespace troupe
