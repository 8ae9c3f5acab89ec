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
// A payload is the game's own JSON: a call's arguments or its result, or a message's data.
inline constexpr int max_payload_depth = 16;
// It `is_discarded()` if the text is not JSON, or is nested deeper.
nlohmann::ordered_json payload_json(std::string_view text);
nlohmann::ordered_json payload_or_null(std::string_view text);

nlohmann::ordered_json notice_json(const Notice& notice);
// Null if no trade is open.
nlohmann::ordered_json offers_json(const Content& content, const TradeView& trade);
// Null if no chest is open. `zone` is the one that the viewer is in.
nlohmann::ordered_json chest_json(const Content& content, Ref<ZoneDef> zone, const ChestView& view);
nlohmann::ordered_json help_json(const std::vector<Usage>& usages);

}  // namespace troupe
