#include "shared/command/commands.h"

#include <array>

namespace troupe {
namespace {

constexpr auto command_names = std::to_array<std::string_view>(
    {"equip",  "unequip", "dress", "put",    "drop",   "take",   "use",   "walk",
     "goto",   "stop",    "face",  "jump",   "head",   "stance", "sit",   "unsit",
     "lift",   "putdown", "emote", "gather", "craft",  "cast",   "guard", "block",
     "attack", "perform", "trade", "offer",  "accept", "cancel", "quit",  "unreadable"});
static_assert(command_names.size() == std::variant_size_v<Command>);

template <class... Kinds>
bool is_one_of(const Command& command) {
  return (std::holds_alternative<Kinds>(command) || ...);
}

}  // namespace

bool is_durable(const Command& command) {
  using namespace cmd;
  return is_one_of<Equip, Unequip, Dress, Put, Drop, Take, Use, Gather, Craft, Cast, Perform, Trade,
                   Offer, Accept, Cancel>(command);
}

std::string_view name_of(const Command& command) {
  return command_names[command.index()];
}

}  // namespace troupe
