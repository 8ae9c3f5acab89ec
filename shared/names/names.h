#pragma once

#include <string>
#include <string_view>

#include "shared/core/result.h"

namespace troupe {

struct Name {
  std::string text;      // NFC, as shown
  std::string folded;    // what a look-up compares
  std::string skeleton;  // also equal for look-alike letters of another script

  bool operator==(const Name&) const = default;
};

// Gives `name_invalid` with the rule that is broken.
Result<Name> parse_name(std::string_view text);

// Name::skeleton, of any text. Stored ones are stale once the rules differ, as with a newer ICU.
std::string skeleton_of(std::string_view text);
std::string skeleton_rules();

// The look-up form of any text, valid or not.
std::string fold_name(std::string_view text);

}  // namespace troupe
