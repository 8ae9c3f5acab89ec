#include "server/tools/look.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "server/authoring/load.h"
#include "server/authoring/report.h"
#include "shared/content/seeded_looks.h"
#include "shared/core/utf8.h"
#include "shared/presence/figure.h"
#include "shared/text/look_json.h"

namespace troupe {
namespace {

using Names = std::vector<std::string_view>;

// More than this many are not listed in a refusal.
constexpr size_t max_listed_names = 24;

template <class Def>
Names keys_of(const Table<Def>& table) {
  Names keys;
  for (const Def& def : table) keys.emplace_back(def.key);
  return keys;
}

// The position of `name`. `what` completes "There is no ...".
Result<uint16_t> position_of(std::string_view name, const Names& names, std::string_view what,
                             Error code) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return static_cast<uint16_t>(found - names.begin());
  std::string hint = authoring::suggestion(name, names);
  if (hint.empty() && !names.empty() && names.size() <= max_listed_names) {
    for (const std::string_view known : names) {
      hint += fmt::format("{}{}", hint.empty() ? " Choose from: " : ", ", known);
    }
    hint += '.';
  }
  return refuse(code, "There is no {} \"{}\".{}", what, printable(name), hint);
}

// ITEM[@SLOT][:CONDITION]
struct Wish {
  std::string_view item;
  std::optional<std::string_view> slot;
  std::optional<std::string_view> condition;
};

Wish parse_wish(std::string_view text) {
  const auto cut = [&](char mark) -> std::optional<std::string_view> {
    const size_t at = text.find(mark);
    if (at == std::string_view::npos) return std::nullopt;
    const std::string_view after = text.substr(at + 1);
    text = text.substr(0, at);
    return after;
  };
  Wish wish;
  wish.condition = cut(':');
  wish.slot = cut('@');
  wish.item = text;
  return wish;
}

// The slots to try, in order. Naming one overrides the item's own, so artists can try any pairing.
Result<std::vector<const BodySlot*>> slots_for(const Content& content, const BodyDef& body,
                                               const ItemDef& item, const Wish& wish) {
  std::vector<const BodySlot*> slots;
  if (wish.slot) {
    Names names;
    for (const BodySlot& own : body.slots) names.emplace_back(content.slots[own.slot].key);
    const auto index = position_of(*wish.slot, names, body.key + " slot", Error::wrong_slot);
    TROUPE_TRY(index);
    slots.push_back(&body.slots[*index]);
    return slots;
  }
  if (item.slots.empty()) return refuse(Error::wrong_slot, "{} is not worn in any slot.", item.key);
  for (const Ref<SlotDef> slot : item.slots) {
    if (const BodySlot* own = body.find_slot(slot)) slots.push_back(own);
  }
  if (!slots.empty()) return slots;
  return refuse(Error::wrong_body, "{} is worn in the slot {}, which the body {} lacks.", item.key,
                content.slots[item.slots.front()].key, body.key);
}

Result<> check_body(const Content& content, const ItemDef& item, Ref<BodyDef> body) {
  if (item.looks.empty() || item.find_look(body) != nullptr) return {};
  std::string bodies;
  for (const ItemLook& look : item.looks) {
    bodies += (bodies.empty() ? "" : ", ") + content.bodies[look.body].key;
  }
  return refuse(Error::wrong_body, "{} has no look for the body {}, only for: {}.", item.key,
                content.bodies[body].key, bodies);
}

Result<> put_on(const Content& content, const Wish& wish, Figure& figure) {
  const auto item_index = position_of(wish.item, keys_of(content.items), "item", Error::not_found);
  TROUPE_TRY(item_index);
  const ItemDef& item = content.items[{*item_index}];
  const Names conditions(content.rules.conditions.begin(), content.rules.conditions.end());
  const auto condition = position_of(wish.condition.value_or(conditions[0]), conditions,
                                     "condition", Error::not_found);
  TROUPE_TRY(condition);
  TROUPE_TRY(check_body(content, item, figure.body));
  const auto slots = slots_for(content, content.bodies[figure.body], item, wish);
  TROUPE_TRY(slots);
  for (const BodySlot* slot : *slots) {
    const auto in_slot = [&](const WornPiece& piece) { return piece.slot == slot->slot; };
    if (std::count_if(figure.worn.begin(), figure.worn.end(), in_slot) >= slot->capacity) continue;
    wear(
        figure,
        {.slot = slot->slot, .item = {*item_index}, .condition = static_cast<uint8_t>(*condition)});
    return {};
  }
  const BodySlot& full = *slots->back();
  return refuse(Error::slot_full, "{} does not fit: the slot {} is full, and holds {}.", item.key,
                content.slots[full.slot].key, full.capacity);
}

Result<Figure> staged_figure(const Content& content, const LookOptions& options) {
  const auto index = position_of(options.body, keys_of(content.bodies), "body", Error::not_found);
  TROUPE_TRY(index);
  const BodyDef& body = content.bodies[{*index}];
  Looks looks{.body = body.key, .state = options.state};
  if (!options.state.empty()) {
    TROUPE_TRY(
        position_of(options.state, keys_of(body.states), body.key + " state", Error::not_found));
  }
  if (options.seed) {
    for (const Choice& choice : body.choices) {
      looks.choices[choice.key] = choice.options[seeded_option(choice, *options.seed)].key;
    }
  }
  Figure figure = bare_figure(content, looks);
  for (const std::string& text : options.wear) {
    if (!text.empty()) TROUPE_TRY(put_on(content, parse_wish(text), figure));
  }
  // What is never drawn takes up its slot, but is no part of a figure.
  std::erase_if(figure.worn,
                [&](const WornPiece& piece) { return content.items[piece.item].looks.empty(); });
  if (figure.worn.size() <= max_drawn_pieces) return figure;
  return refuse(Error::too_large, "That is {} drawn items, and the limit is {}.",
                figure.worn.size(), max_drawn_pieces);
}

int report(const Refusal& refusal, bool as_json) {
  fmt::print(stderr, "{}: {}\n", name_of(refusal.code), refusal.message);
  if (as_json) {
    const nlohmann::ordered_json json = {
        {"ok", false}, {"error", name_of(refusal.code)}, {"message", refusal.message}};
    fmt::print("{}\n", json.dump());
  }
  return refusal.code == Error::bad_request ? exit_usage : exit_failed;
}

}  // namespace

Result<PublicState> staged_state(const Content& content, const LookOptions& options) {
  const double speed_mm_s = std::round(options.speed_m_s * milli_one);
  if (std::isnan(speed_mm_s) || speed_mm_s < 0 || speed_mm_s > max_speed_mm_s) {
    return refuse(Error::bad_request, "The speed is {} m/s, and must be from 0 to {}.",
                  options.speed_m_s, format_milli(max_speed_mm_s));
  }
  const auto direction =
      position_of(options.direction, {direction_names.begin(), direction_names.end()}, "direction",
                  Error::bad_request);
  TROUPE_TRY(direction);
  const auto stance = position_of(
      options.stance, {name_of(Stance::stand), name_of(Stance::crouch), name_of(Stance::prone)},
      "stance", Error::bad_request);
  TROUPE_TRY(stance);
  auto figure = staged_figure(content, options);
  TROUPE_TRY(figure);
  return PublicState{
      .figure = std::move(*figure),
      .motion = {.heading = static_cast<Angle>(*direction * (full_turn / 8)),
                 .speed_mm_s = static_cast<int32_t>(speed_mm_s)},
      .pose = {.stance = static_cast<Stance>(*stance)},
  };
}

int run_look(const LookOptions& options) {
  const LoadedContent loaded = options.content_folder.empty()
                                   ? load_builtin_content()
                                   : load_content_folder(options.content_folder);
  if (!loaded.pack) {
    for (const Diagnostic& error : loaded.errors) fmt::print(stderr, "{}\n", describe(error));
    return exit_failed;
  }
  const Content& content = *loaded.pack->content;
  const auto state = staged_state(content, options);
  if (!state) return report(state.error(), options.json);
  if (!options.json) {
    fmt::print("{}", look_table(content, *state));
    return exit_ok;
  }
  const nlohmann::ordered_json json = {
      {"appearance", appearance_json(content, appearance(content, state->figure))},
      {"activity", activity_json(content, activity(content, *state, 0))},
  };
  fmt::print("{}\n", json.dump());
  return exit_ok;
}

}  // namespace troupe
