#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string_view>

#include "shared/derive/activity.h"
#include "shared/derive/appearance.h"
#include "shared/presence/events.h"

namespace troupe {

// {"name", "state", "appearance", "activity"}: the same for the owner and for every observer.
nlohmann::ordered_json look_json(const Content& content, const PublicState& state, Tick tick);

nlohmann::ordered_json appearance_json(const Content& content, const Appearance& appearance);
nlohmann::ordered_json activity_json(const Content& content, const Activity& activity);

// {"who", "kind", "key", "seq", "tick"}. The key is null for a kind that has none.
nlohmann::ordered_json event_json(const Content& content, std::string_view who,
                                  const ActionEvent& event, std::string_view target = {});
// Adds "target" to an event that names another character, which is null if that one is not in view,
// and "amount" to a hit.
void add_event_details(const ActionEvent& event, std::string_view target,
                       nlohmann::ordered_json& json);

}  // namespace troupe
