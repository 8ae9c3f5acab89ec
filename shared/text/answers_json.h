#pragma once

#include <nlohmann/json_fwd.hpp>

#include <vector>

#include "shared/command/answers.h"
#include "shared/presence/state.h"
#include "shared/text/grammar.h"

// The smaller views that every client shows alike.
namespace troupe {

nlohmann::ordered_json thing_json(const Thing& thing);
nlohmann::ordered_json notice_json(const Notice& notice);
// Null if no trade is open.
nlohmann::ordered_json offers_json(const Content& content, const TradeView& trade);
nlohmann::ordered_json help_json(const std::vector<Usage>& usages);

}  // namespace troupe
