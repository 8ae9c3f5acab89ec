#pragma once

#include <map>
#include <string>
#include <vector>

#include "server/models/model.h"

namespace troupe {

// From logical state to clip, by the words in the clips' names. Case, separators, numbers,
// "Armature|" prefixes, -ing forms and "_Loop" make no difference. States with no likely clip are
// left out, and so take their fallbacks.
std::map<std::string, std::string> guess_states(const std::vector<ModelClip>& clips);

}  // namespace troupe
