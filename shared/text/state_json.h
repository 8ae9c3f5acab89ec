#pragma once

#include <nlohmann/json_fwd.hpp>

#include "shared/presence/state.h"

// A public state by keys, in metres, degrees and ticks: the input of the conformance vectors.
namespace troupe {

// Leaves out what is at its default. Reading it back gives exactly the same state.
nlohmann::ordered_json state_json(const Content& content, const PublicState& state);

// Only "body" is required. A refusal names the field, and what is accepted is valid for the
// content.
Result<PublicState> state_from_json(const Content& content, const nlohmann::ordered_json& json);

}  // namespace troupe
