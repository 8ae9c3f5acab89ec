#include "shared/text/arguments.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <limits>

#include "shared/core/geometry.h"
#include "shared/core/utf8.h"
#include "shared/text/answers_json.h"
#include "shared/text/words.h"

namespace troupe::grammar {
namespace {

constexpr auto gait_names = std::to_array<std::string_view>({"walk", "run", "sprint"});

struct OutfitWords {
  std::string_view item;
  std::optional<std::string_view> slot;
};

std::vector<OutfitWords> split_outfit(std::string_view list) {
  std::vector<OutfitWords> entries;
  for (size_t start = 0; !list.empty() && start <= list.size();) {
    const std::string_view entry = list.substr(start, list.find(',', start) - start);
    const size_t at = entry.find('@');
    entries.push_back({.item = entry.substr(0, at)});
    if (at != std::string_view::npos) entries.back().slot = entry.substr(at + 1);
    start += entry.size() + 1;
  }
  return entries;
}

bool has_chest(const Scope& scope) {
  return std::any_of(scope.content.fixtures.begin(), scope.content.fixtures.end(),
                     [&](const FixtureDef& fixture) {
                       return fixture.zone == scope.zone && fixture.kind == FixtureKind::chest;
                     });
}

}  // namespace

template <class T>
T Arguments::checked(const Result<T>& result) {
  if (!result) fail(Refused(result.error()));
  return result.value_or(T{});
}

void Arguments::fail(const Refused& refused) {
  const bool outranks = failure_ && failure_->code != Error::bad_request &&
                        refused.value().code == Error::bad_request;
  if (!failure_ || outranks) failure_ = refused.value();
}

Result<> Arguments::finish() {
  if (left() > 0) {
    fail(
        refuse(Error::bad_request, "Did not expect \"{}\". Usage: {}", printable(peek()), syntax_));
  }
  if (failure_) return Refused(*failure_);
  return {};
}

bool Arguments::skip(std::string_view keyword) {
  if (peek() != keyword) return false;
  words_ = words_.subspan(1);
  return true;
}

std::string_view Arguments::word(std::string_view what) {
  const std::string_view next = peek();
  if (next.empty()) fail(refuse(Error::bad_request, "{} is missing. Usage: {}", what, syntax_));
  if (left() > 0) words_ = words_.subspan(1);
  return next;
}

std::string Arguments::checked_key(std::string_view word, std::string_view what) {
  if (word.empty()) fail(refuse(Error::bad_request, "{} is missing. Usage: {}", what, syntax_));
  if (word.size() > max_key_bytes) {
    fail(refuse(Error::bad_request, "{} is {} bytes long; a key has at most {}.", what, word.size(),
                max_key_bytes));
  }
  return std::string(word);
}

std::string Arguments::key(std::string_view what) {
  return checked_key(word(what), what);
}

size_t Arguments::choice(std::span<const std::string_view> options) {
  std::string listed;
  for (size_t index = 0; index < options.size(); ++index) {
    if (skip(options[index])) return index;
    if (index > 0) listed += index + 1 < options.size() ? ", " : " or ";
    listed += options[index];
  }
  const std::string found = left() > 0 ? fmt::format(", not \"{}\"", printable(peek())) : "";
  fail(refuse(Error::bad_request, "Expected {}{}. Usage: {}", listed, found, syntax_));
  return 0;
}

int64_t Arguments::whole(std::string_view what, int64_t least, int64_t most) {
  return checked(parse_whole(word(what), what, least, most));
}

std::optional<int32_t> Arguments::optional_count() {
  if (left() == 0) return std::nullopt;
  // Which counts make sense is a rule, so the server answers for 0 and below.
  using Limits = std::numeric_limits<int32_t>;
  return static_cast<int32_t>(whole("COUNT", Limits::min(), Limits::max()));
}

int32_t Arguments::metres(std::string_view what, int32_t least_mm) {
  const Milli value = checked(parse_decimal(word(what), what));
  if (value >= least_mm && value <= max_coordinate_mm) return static_cast<int32_t>(value);
  fail(refuse(Error::bad_request, "{} must be from {} to {} m, not {}.", what,
              format_milli(least_mm), format_milli(max_coordinate_mm), format_milli(value)));
  return 0;
}

Angle Arguments::angle(std::string_view what) {
  return angle_from_millidegrees(checked(parse_decimal(word(what), what)));
}

SignedAngle Arguments::signed_angle(std::string_view what) {
  constexpr int64_t most = std::numeric_limits<SignedAngle>::max();
  const Milli millidegrees = checked(parse_decimal(word(what), what));
  const int64_t turn = divide_half_up(millidegrees * full_turn, 360'000);
  return static_cast<SignedAngle>(std::clamp(turn, -most, most));
}

Gait Arguments::optional_gait(Gait otherwise) {
  return left() > 0 ? static_cast<Gait>(choice(gait_names)) : otherwise;
}

ItemId Arguments::id_of(std::string_view digits) {
  const int64_t id =
      checked(parse_whole(digits, "An item's id", 0, std::numeric_limits<int64_t>::max()));
  if (id == 0) fail(refuse(Error::not_found, "There is no item 0."));
  return {static_cast<uint64_t>(id)};
}

ItemId Arguments::held_item(std::string_view key, const Rank& rank) {
  const Item* best = nullptr;
  for (const Item& held : scope_.sheet.items) {
    if (held.key == key && (best == nullptr || rank(held) < rank(*best))) best = &held;
  }
  if (best != nullptr) return best->id;
  fail(refuse(Error::not_found, "You have no item \"{}\".", printable(key)));
  return {};
}

ItemId Arguments::item(std::string_view what, const Rank& rank) {
  const std::string_view next = word(what);
  return is_digits(next) ? id_of(next) : held_item(next, rank);
}

ItemId Arguments::loose_item() {
  const std::string_view next = word("ITEM");
  if (is_digits(next)) return id_of(next);
  for (const Item& item : scope_.in_chest) {
    if (item.key == next) return item.id;
  }
  const auto distance = [&](const Thing& thing) {
    return ground_distance_squared(scope_.position, thing.position);
  };
  const Thing* nearest = nullptr;
  for (const Thing& thing : scope_.things) {
    if (!thing.item || thing.key != next) continue;
    if (nearest == nullptr || distance(thing) < distance(*nearest)) nearest = &thing;
  }
  if (nearest != nullptr) return nearest->item;
  fail(refuse(Error::not_found, "No item \"{}\" lies on the ground in view{}.", printable(next),
              !scope_.in_chest.empty() ? ", or in the open chest"
              : has_chest(scope_)      ? ". To take from a chest, open it first"
                                       : ""));
  return {};
}

std::vector<OutfitEntry> Arguments::outfit() {
  if (left() == 0) word("ITEM");
  std::string list;
  // Spaces may stand beside the commas.
  while (left() > 0 && (list.empty() || list.ends_with(',') || peek().starts_with(','))) {
    list += peek();
    words_ = words_.subspan(1);
  }
  const std::vector<OutfitWords> entries = split_outfit(list);

  // Ids come first, so that no key picks an item that is also named by its id.
  std::vector<OutfitEntry> outfit;
  outfit.reserve(entries.size());
  for (const OutfitWords& entry : entries) {
    outfit.push_back({is_digits(entry.item) ? id_of(entry.item) : ItemId{},
                      entry.slot ? checked_key(*entry.slot, "SLOT") : ""});
  }
  const auto taken = [&](ItemId id) {
    return std::any_of(outfit.begin(), outfit.end(),
                       [&](const OutfitEntry& entry) { return entry.item == id; });
  };
  for (size_t index = 0; index < entries.size(); ++index) {
    if (is_digits(entries[index].item)) continue;
    const std::string name = checked_key(entries[index].item, "ITEM");
    const ItemId picked = held_item(name, [&](const Item& held) {
      if (taken(held.id)) return 3;
      if (!held.location.worn()) return 2;
      return held.location.slot == outfit[index].slot ? 0 : 1;
    });
    if (picked && taken(picked)) {
      fail(refuse(Error::not_found, "The outfit names \"{}\" more often than you have it.",
                  printable(name)));
    }
    outfit[index].item = picked;
  }
  return outfit;
}

std::string Arguments::optional_json() {
  if (left() == 0) return {};
  const std::vector<std::string_view> written = *split_outside_quotes(text_, white_space);
  const std::string_view json =
      text_.substr(written[written.size() - left()].data() - text_.data());
  words_ = {};
  if (json.size() > cmd::max_call_bytes) {
    fail(refuse(Error::bad_request, "JSON is {} bytes long; the limit is {}.", json.size(),
                cmd::max_call_bytes));
  } else if (payload_json(json).is_discarded()) {
    fail(refuse(Error::bad_request,
                R"(Expected JSON such as {{"count": 2}}, at most {} deep, not: {})",
                max_payload_depth, printable(json)));
  }
  return std::string(json);
}

EntityId Arguments::character() {
  const std::string_view name = word("NAME");
  const EntityId found = scope_.find_character ? scope_.find_character(name) : EntityId{};
  if (!found) fail(refuse(Error::not_found, "Nobody named \"{}\" is in view.", printable(name)));
  return found;
}

}  // namespace troupe::grammar
