#include "shared/text/words.h"

#include <algorithm>
#include <charconv>

#include "shared/core/utf8.h"

namespace troupe {
namespace {

constexpr int64_t max_decimal = 1'000'000'000;

// Whether it was a minus.
bool remove_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

// Nothing if it overflows.
std::optional<int64_t> value_of(std::string_view digits) {
  int64_t value = 0;
  if (digits.empty()) return value;
  const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return parsed.ec == std::errc() ? std::optional(value) : std::nullopt;
}

Milli thousandths_of(std::string_view fraction) {
  std::string digits(fraction.substr(0, 4));
  digits.resize(4, '0');
  return divide_half_up(*value_of(digits), 10);
}

}  // namespace

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

Result<std::vector<std::string_view>> split_outside_quotes(std::string_view text,
                                                           std::string_view separators) {
  if (!is_valid_utf8(text)) return refuse(Error::bad_request, "The line is not valid UTF-8.");
  std::vector<std::string_view> pieces;
  const auto keep = [&](std::string_view piece) {
    const size_t first = piece.find_first_not_of(white_space);
    if (first == std::string_view::npos) return;
    pieces.push_back(piece.substr(first, piece.find_last_not_of(white_space) + 1 - first));
  };
  bool quoted = false;
  size_t start = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    // As in JSON, which a call's arguments are.
    if (quoted && text[at] == '\\') {
      ++at;
      continue;
    }
    if (text[at] == '"') quoted = !quoted;
    if (quoted || separators.find(text[at]) == std::string_view::npos) continue;
    keep(text.substr(start, at - start));
    start = at + 1;
  }
  if (quoted) return refuse(Error::bad_request, "A quote is opened and never closed.");
  keep(text.substr(start));
  return pieces;
}

Result<std::vector<std::string>> split_words(std::string_view text) {
  const auto pieces = split_outside_quotes(text, white_space);
  TROUPE_TRY(pieces);
  std::vector<std::string> words(pieces->begin(), pieces->end());
  for (std::string& word : words) std::erase(word, '"');
  return words;
}

Result<Milli> parse_decimal(std::string_view text, std::string_view what) {
  std::string_view whole = text;
  const bool negative = remove_sign(whole);
  const size_t point = std::min(whole.find('.'), whole.size());
  const std::string_view fraction = whole.substr(std::min(point + 1, whole.size()));
  whole = whole.substr(0, point);
  if (!is_digits(std::string(whole).append(fraction))) {
    return refuse(Error::bad_request, "{} must be a number such as 12 or -0.5, not \"{}\".", what,
                  printable(text));
  }
  const std::optional<int64_t> units = value_of(whole);
  if (!units || *units > max_decimal) {
    return refuse(Error::bad_request, "{} must be from -{} to {}, not {}.", what, max_decimal,
                  max_decimal, printable(text));
  }
  const Milli size = *units * milli_one + thousandths_of(fraction);
  return negative ? -size : size;
}

Result<int64_t> parse_whole(std::string_view text, std::string_view what, int64_t least,
                            int64_t most) {
  std::string_view digits = text;
  const bool negative = remove_sign(digits);
  if (!is_digits(digits)) {
    return refuse(Error::bad_request, "{} must be a whole number, not \"{}\".", what,
                  printable(text));
  }
  if (const std::optional<int64_t> size = value_of(digits)) {
    const int64_t value = negative ? -*size : *size;
    if (value >= least && value <= most) return value;
  }
  return refuse(Error::bad_request, "{} must be from {} to {}, not {}.", what, least, most,
                printable(text));
}

}  // namespace troupe
