#pragma once

#include <nlohmann/json_fwd.hpp>

#include <vector>

#include "shared/command/answers.h"
#include "shared/command/sheet_update.h"
#include "shared/presence/state.h"
#include "shared/text/grammar.h"

// The smaller views that every client shows alike.
namespace troupe {

nlohmann::ordered_json thing_json(const Thing& thing);
nlohmann::ordered_json notice_json(const Notice& notice);
// Null if no trade is open.
nlohmann::ordered_json offers_json(const Content& content, const TradeView& trade);
// Null if no chest is open. `zone` is the one that the viewer is in.
nlohmann::ordered_json chest_json(const Content& content, Ref<ZoneDef> zone, const ChestView& view);
nlohmann::ordered_json help_json(const std::vector<Usage>& usages);

}  // namespace troupe
