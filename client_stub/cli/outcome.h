#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "shared/command/answers.h"
#include "shared/command/sheet_update.h"
#include "shared/replica/replica.h"
#include "shared/text/grammar.h"
#include "shared/text/paperdoll.h"

// What a statement gave, as plain values that can be printed as JSON or as tables.
namespace troupe::cli {

struct Who {
  std::vector<std::string> names;
};

struct Ground {
  std::vector<Thing> things;
  std::vector<PublicState> corpses;
};

struct OpenChest {
  Ref<ZoneDef> zone;
  ChestView view;
};

using Reading =
    std::variant<std::monostate, Sheet, Paperdoll, Who, PublicState, std::vector<SeenEvent>, Ground,
                 TradeView, std::vector<Usage>, OpenChest, ZoneView, Pack>;

struct Outcome {
  std::optional<Refusal> refusal;
  Tick tick = 0;
  ItemId item;
  Reading reading;
  std::shared_ptr<const Content> content;  // that the reading refers to
  std::string result;                      // of a call, as JSON
};

}  // namespace troupe::cli
