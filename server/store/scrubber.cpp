#include "server/store/scrubber.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "server/records/records.h"

namespace troupe {
namespace {

using Json = nlohmann::ordered_json;

std::string lowered(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

// Any byte of a letter outside ASCII counts.
bool is_letter_at(std::string_view lower, size_t at) {
  if (at >= lower.size()) return false;
  const auto c = static_cast<unsigned char>(lower[at]);
  return c >= 0x80 || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_';
}

bool names_content(std::string_view field) {
  return field == "key" || field == "error" || field == "body" || field == "zone";
}

}  // namespace

Scrubber::Scrubber(const std::vector<std::string>& erased) {
  for (const std::string& word : erased) {
    if (word.empty() || !words_.insert(lowered(word)).second) continue;
    const std::string quoted = Json(word).dump(-1, ' ', false, Json::error_handler_t::replace);
    json_words_.push_back(lowered(quoted.substr(1, quoted.size() - 2)));
  }
}

std::string Scrubber::name(std::string_view text) const {
  return std::string(words_.contains(lowered(text)) ? erased_mark : text);
}

// From the last word, so that "ann lee" goes before "ann".
std::string Scrubber::sentence(std::string_view text) const {
  std::string kept(text);
  std::string lower = lowered(text);
  for (auto word = words_.rbegin(); word != words_.rend(); ++word) {
    for (size_t at = 0; (at = lower.find(*word, at)) != std::string::npos; ++at) {
      if (is_letter_at(lower, at - 1) || is_letter_at(lower, at + word->size())) continue;
      kept.replace(at, word->size(), erased_mark);
      lower.replace(at, word->size(), erased_mark.size(), '.');
    }
  }
  return kept;
}

std::string Scrubber::json(std::string_view text) const {
  const std::string lower = lowered(text);
  const auto is_in = [&](const std::string& word) { return lower.find(word) != std::string::npos; };
  if (std::none_of(json_words_.begin(), json_words_.end(), is_in)) return std::string(text);
  std::string field;
  bool changed = false;
  const auto scrub = [&](int /*depth*/, Json::parse_event_t event, Json& value) {
    if (event == Json::parse_event_t::key) field = value.get<std::string>();
    if (event != Json::parse_event_t::value || !value.is_string() || names_content(field))
      return true;
    auto& said = value.get_ref<std::string&>();
    std::string kept = field == "message" ? sentence(said) : name(said);
    changed |= kept != said;
    said = std::move(kept);
    return true;
  };
  const Json scrubbed = Json::parse(text, scrub, false);
  if (scrubbed.is_discarded()) return sentence(text);
  return changed ? scrubbed.dump() + (text.ends_with('\n') ? "\n" : "") : std::string(text);
}

}  // namespace troupe
