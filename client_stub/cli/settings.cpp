#include "client_stub/cli/settings.h"

#include <charconv>
#include <limits>

#include "shared/core/utf8.h"
#include "shared/text/words.h"

namespace troupe::cli {
namespace {

Result<std::string> parse_option(std::string_view text, std::string_view /*flag*/) {
  return std::string(text);
}

Result<Color> parse_color(std::string_view text, std::string_view flag) {
  if (text.size() != 6 || text.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) {
    return refuse(Error::bad_request, "{} takes a colour such as ff8000, not \"{}\".", flag,
                  printable(text));
  }
  Color color{};
  for (size_t channel = 0; channel < color.size(); ++channel) {
    const std::string_view digits = text.substr(2 * channel, 2);
    std::from_chars(digits.data(), digits.data() + digits.size(), color[channel], 16);
  }
  return color;
}

template <class Value>
Result<> parse_pairs(std::string_view flag, const std::vector<std::string>& entries,
                     Result<Value> (*parse)(std::string_view, std::string_view),
                     std::map<std::string, Value>& values) {
  for (const std::string& entry : entries) {
    const size_t equals = entry.find('=');
    if (equals == 0 || equals == std::string::npos) {
      return refuse(Error::bad_request, "{} takes KEY=VALUE, not \"{}\".", flag, printable(entry));
    }
    const std::string key = entry.substr(0, equals);
    const Result<Value> value = parse(std::string_view(entry).substr(equals + 1), flag);
    TROUPE_TRY(value);
    if (!values.emplace(key, *value).second) {
      return refuse(Error::bad_request, "{} gives \"{}\" twice.", flag, printable(key));
    }
  }
  return {};
}

}  // namespace

Result<Creation> parse_creation(const Settings& settings) {
  Creation creation{.template_key = settings.template_key};
  TROUPE_TRY(parse_pairs("--stat", settings.stats, parse_decimal, creation.stats));
  TROUPE_TRY(parse_pairs("--skill", settings.skills, parse_decimal, creation.skills));
  TROUPE_TRY(parse_pairs("--look", settings.looks, parse_option, creation.choices));
  TROUPE_TRY(parse_pairs("--color", settings.colors, parse_color, creation.colors));
  if (!settings.scale.empty()) {
    const Result<Milli> scale = parse_decimal(settings.scale, "--scale");
    TROUPE_TRY(scale);
    creation.scale = *scale;
  }
  if (!settings.seed.empty()) {
    const auto seed = parse_whole(settings.seed, "--seed", 0, std::numeric_limits<int64_t>::max());
    TROUPE_TRY(seed);
    creation.seed = *seed;
  }
  return creation;
}

}  // namespace troupe::cli
