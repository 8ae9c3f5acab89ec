#pragma once

#include <string_view>

#include "shared/content/content.h"

namespace troupe::authoring {

// A verb's or an effect's formula is between two characters, so it may read `target.KEY` and roll.
enum class FormulaUse : uint8_t { one_character, two_characters };

// A refusal's message points at the place in the text.
Result<Formula> parse_formula(std::string_view text, const Table<AttributeDef>& attributes,
                              FormulaUse use);

}  // namespace troupe::authoring
