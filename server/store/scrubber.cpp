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

bool holds_name(const Json& object, std::string_view field) {
  // What has a key is a piece of content, and what has scopes is a token.
  if (field == "name") return !object.contains("key") && !object.contains("scopes");
  return field == "character" || field == "handle" || field == "from" || field == "owner";
}

bool was_erased_at(const auto& stretches, std::string_view word, uint64_t entry) {
  const auto [first, end] = stretches.equal_range(word);
  return std::any_of(first, end, [&](const auto& each) {
    return entry > each.second.after_entry && entry <= each.second.through_entry;
  });
}

// `scrub` gets each text, with its field and the object or list that has it.
std::string with_texts(std::string_view text, const auto& scrub) {
  Json whole = Json::array({Json::parse(text, nullptr, false)});
  bool changed = false;
  for (std::vector<Json*> open{&whole}; !open.empty();) {
    Json& holder = *open.back();
    open.pop_back();
    for (const auto& member : holder.items()) {
      Json& value = member.value();
      if (value.is_structured()) open.push_back(&value);
      if (!value.is_string()) continue;
      auto& said = value.get_ref<std::string&>();
      std::string kept = scrub(holder, member.key(), said);
      changed |= kept != said;
      said = std::move(kept);
    }
  }
  return changed ? whole.front().dump() + (text.ends_with('\n') ? "\n" : "") : std::string(text);
}

}  // namespace

Scrubber::Scrubber(const std::vector<ErasedWord>& erased) {
  for (const ErasedWord& word : erased) {
    if (word.is_account) {
      accounts_.emplace(word.text, word);
    } else {
      names_.emplace(lowered(word.text), word);
      if (!word.is_taken) free_names_.insert(lowered(word.text));
    }
    const std::string quoted = Json(word.text).dump(-1, ' ', false, Json::error_handler_t::replace);
    json_words_.push_back(lowered(quoted.substr(1, quoted.size() - 2)));
  }
}

std::string Scrubber::actor(std::string_view text, uint64_t entry) const {
  return std::string(was_erased_at(names_, lowered(text), entry) ? erased_mark : text);
}

std::string Scrubber::account(std::string_view text, uint64_t entry) const {
  return std::string(was_erased_at(accounts_, text, entry) ? erased_mark : text);
}

std::string Scrubber::name(std::string_view text) const {
  return std::string(free_names_.contains(lowered(text)) ? erased_mark : text);
}

std::string Scrubber::any_account(std::string_view text) const {
  return std::string(accounts_.contains(text) ? erased_mark : text);
}

// From the last word, so that "ann lee" goes before "ann".
std::string Scrubber::sentence(std::string_view text) const {
  std::string kept(text);
  std::string lower = lowered(text);
  for (const std::string& word : free_names_) {
    for (size_t at = 0; (at = lower.find(word, at)) != std::string::npos; ++at) {
      if (is_letter_at(lower, at - 1) || is_letter_at(lower, at + word.size())) continue;
      kept.replace(at, word.size(), erased_mark);
      lower.replace(at, word.size(), erased_mark.size(), '.');
    }
  }
  return kept;
}

bool Scrubber::may_be_in(std::string_view json) const {
  const std::string lower = lowered(json);
  return std::ranges::any_of(
      json_words_, [&](const std::string& word) { return lower.find(word) != std::string::npos; });
}

std::string Scrubber::answer(std::string_view text) const {
  if (!may_be_in(text)) return std::string(text);
  return with_texts(text, [&](const Json& holder, std::string_view field, std::string_view said) {
    if (field == "message") return sentence(said);
    std::string kept = holds_name(holder, field) ? name(said) : std::string(said);
    return field == "account" || field == "owner" ? any_account(kept) : kept;
  });
}

std::string Scrubber::result(std::string_view text) const {
  if (!may_be_in(text)) return std::string(text);
  return with_texts(text, [&](const Json& /*holder*/, std::string_view /*field*/,
                              std::string_view said) { return name(said); });
}

}  // namespace troupe
