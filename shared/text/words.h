#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shared/core/result.h"
#include "shared/core/units.h"

// The words and numbers of the command language.
namespace troupe {

inline constexpr std::string_view white_space = " \t\r\n";

// Cuts text at each of `separators` outside double quotes, and leaves out blank pieces.
Result<std::vector<std::string_view>> split_outside_quotes(std::string_view text,
                                                           std::string_view separators);

// Cuts text at white space, and removes the quotes.
Result<std::vector<std::string>> split_words(std::string_view text);

// A number such as "-12.5", rounded to thousandths. `what` names it in the refusal.
Result<Milli> parse_decimal(std::string_view text, std::string_view what);
Result<int64_t> parse_whole(std::string_view text, std::string_view what, int64_t least,
                            int64_t most);

bool is_digits(std::string_view text);

}  // namespace troupe
