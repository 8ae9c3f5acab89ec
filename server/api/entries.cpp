#include "server/api/entries.h"

#include <fmt/ranges.h>

#include <array>

#include "shared/core/overloaded.h"
#include "shared/core/utf8.h"

namespace troupe::api {
namespace {

constexpr auto entry_kinds =
    std::to_array<std::string_view>({"item", "sheet", "currency", "tag", "property", "looks",
                                     "hidden", "joined", "left", "teleported", "staff", "custom"});

std::string id_text(ItemId item) {
  return std::to_string(item.value);
}

// A chest's owner: a character by name, an account, or nothing for the zone.
std::string owner_text(const InChest& chest, const std::string& name) {
  return chest.owner.starts_with(account_owner_prefix)
             ? chest.owner.substr(account_owner_prefix.size())
             : name;
}

void add_zone(const std::string& address, Json& json) {
  json["zone"] = key_in(address);
  if (const std::string instance = instance_in(address); !instance.empty())
    json["instance"] = instance;
}

Json holder_json(const Holder& holder, const std::string& name) {
  const Overloaded of_kind{[&](CharacterId) { return Json{{"character", name}}; },
                           [](const OnGround& ground) {
                             Json json = Json::object();
                             add_zone(ground.zone, json);
                             json["position"] = json_units::metres(ground.position);
                             return json;
                           },
                           [&](const InChest& chest) {
                             Json json = {{"zone", chest.zone},
                                          {"position", json_units::metres(chest.position)},
                                          {"chest", chest.chest}};
                             if (!chest.owner.empty()) json["owner"] = owner_text(chest, name);
                             return json;
                           }};
  return std::visit(of_kind, holder);
}

std::string place_text(const HeldItem& held, const std::string& owner) {
  const Location& location = held.item->location;
  std::string holder = owner;
  if (const auto* ground = std::get_if<OnGround>(&held.holder))
    holder = "the ground of " + ground->zone;
  if (const auto* chest = std::get_if<InChest>(&held.holder)) {
    holder = fmt::format("{} {} in {}",
                         chest->owner.empty() ? "the chest" : owner_text(*chest, owner) + "'s",
                         chest->chest, chest->zone);
  }
  if (location.worn()) return fmt::format("{} (worn on {})", holder, location.slot);
  if (location.container) return fmt::format("{} (inside {})", holder, location.container.value);
  return holder;
}

// Such as "bound, broken". Empty if only its count or key differs.
std::string differences_text(const Item& before, const Item& after) {
  std::vector<std::string> said;
  if (before.bound != after.bound) said.emplace_back(after.bound ? "bound" : "unbound");
  if (before.durability != after.durability) {
    const bool is_repaired =
        after.durability.value_or(INT32_MAX) > before.durability.value_or(INT32_MAX);
    said.emplace_back(is_repaired ? "repaired" : after.durability == 0 ? "broken" : "worn down");
  }
  if (before.condition != after.condition && !after.condition.empty())
    said.push_back("now " + after.condition);
  if (before.modifiers != after.modifiers) said.emplace_back("new modifiers");
  if (before.dye != after.dye) said.emplace_back(after.dye ? "dyed" : "undyed");
  if (before.looks_like != after.looks_like) said.emplace_back("a new look");
  if (before.properties != after.properties) said.emplace_back("new properties");
  return fmt::format("{}", fmt::join(said, ", "));
}

struct Description {
  std::string_view change;
  std::string summary;
};

Description describe_arrival(const HeldItem& after, const std::string& owner) {
  const Item& item = *after.item;
  const std::string place = place_text(after, owner);
  if (!item.split_from)
    return {"made", fmt::format("{} {} made for {}", item.count, item.key, place)};
  return {"split", fmt::format("{} {} split from {} to {}", item.count, item.key,
                               item.split_from.value, place)};
}

Description describe_change(const LedgerEntry& entry, const ItemChange& change) {
  if (!change.before) return describe_arrival(*change.after, entry.to_name);
  const Item& item = *change.before->item;
  const std::string from = place_text(*change.before, entry.from_name);
  const int32_t left = change.after ? change.after->item->count : 0;
  if (change.merged_into) {
    return {"merged", fmt::format("{} {} of {} merged into {}", item.count - left, item.key,
                                  item.id.value, change.merged_into.value)};
  }
  if (!change.after)
    return {"destroyed", fmt::format("{} {} destroyed at {}", item.count, item.key, from)};
  if (const std::string to = place_text(*change.after, entry.to_name); to != from)
    return {"moved", fmt::format("{} {} moved from {} to {}", left, item.key, from, to)};
  if (const std::string how = differences_text(item, *change.after->item);
      !how.empty() && item.key == change.after->item->key && item.count == left) {
    return {"changed", fmt::format("{} {} at {}: {}", left, item.key, from, how)};
  }
  return {"changed", fmt::format("{} {} became {} {} at {}", item.count, item.key, left,
                                 change.after->item->key, from)};
}

void add_item_change(const LedgerEntry& entry, const ItemChange& change, Json& json) {
  const Item& item = item_of(change);
  const Description description = describe_change(entry, change);
  json["change"] = description.change;
  json["item"] = id_text(item.id);
  json["key"] = item.key;
  json["from"] = place_json(change.before, entry.from_name);
  json["to"] = place_json(change.after, entry.to_name);
  if (!change.before && item.split_from) json["split_from"] = id_text(item.split_from);
  if (change.merged_into) json["merged_into"] = id_text(change.merged_into);
  json["summary"] = description.summary;
}

Json value_json(const std::string& field, const std::optional<int64_t>& number,
                const std::optional<PropertyValue>& property) {
  if (field == "currency") return number.value_or(0);
  if (field == "tag") return number.has_value();
  if (field == "hidden") return number == 1;
  if (property) return json_units::property(*property);
  return number ? json_units::decimal(field == "effect" ? *number * tick_ms : *number) : Json();
}

void add_sheet_change(const LedgerEntry& entry, const SheetChange& change, Json& json) {
  json["change"] = change.field;
  if (change.character) {
    json["character"] = entry.to_name;
  } else {
    add_zone(change.zone, json);
  }
  json["key"] = change.key;
  json["from"] = value_json(change.field, change.from, change.from_property);
  json["to"] = value_json(change.field, change.to, change.to_property);
  if (change.field == "currency") json["minted"] = change.minted;
}

Json whereabouts_json(const Whereabouts& place) {
  return holder_json(OnGround{place.zone, place.position}, "");
}

std::string action_text(const std::string& action, const std::string& character, const Json& data) {
  const auto said = [&](const char* field) { return data.value(field, ""); };
  const std::string why = said("reason").empty() ? "" : ": " + said("reason");
  const std::map<std::string_view, std::string> texts = {
      {"kick", fmt::format("kicked {}{}", character, why)},
      {"ban", fmt::format("banned {}{}{}", said("account"),
                          said("until").empty() ? "" : " until " + said("until"), why)},
      {"unban", "lifted the ban of " + said("account")},
      {"reload", "reloaded the content"},
      {"drain", "drained the node " + said("node")},
      {"announce", "announced: " + said("text")},
      {"rename", fmt::format("renamed {} to {}", said("former_name"), said("name"))},
      {"move",
       fmt::format("moved {} from {} to {}", character, said("former_account"), said("account"))},
      {"link",
       fmt::format("linked {} to {}", character.empty() ? said("former_account") : character,
                   said("account"))},
      {"delete", "deleted " + character},
      {"undelete", "undeleted " + character},
      {"purge", fmt::format("destroyed {}, 30 days after its deletion", character)},
      {"rollback", fmt::format("rolled back {} base values and {} items of {}", said("bases"),
                               said("items"), character)},
      {"export", "exported " + said("account")},
      {"erase", fmt::format("erased an account with {} characters", said("characters"))},
      {"command", fmt::format("told {}: {}", character, said("line"))},
      {"make_token", fmt::format("made the token {} ({})", said("token"), said("scopes"))},
      {"end_token", "ended the token " + said("token")}};
  const auto text = texts.find(action);
  return text != texts.end() ? text->second : action;
}

void add_event(const LedgerEntry& entry, const SheetChange& event, Json& json) {
  const std::string& name = entry.to_name;
  const Json data = Json::parse(event.data, nullptr, false);
  json["change"] = event.field == "staff" ? event.key : event.field;
  if (event.character) json["character"] = name;
  if (event.field == "custom") json["topic"] = event.key;
  if (!data.is_discarded()) json["data"] = data;
  const std::optional<Whereabouts>& place = event.to_place ? event.to_place : event.from_place;
  if (place) json.update(whereabouts_json(*place));
  if (event.from_place && event.to_place) {
    json["from"] = whereabouts_json(*event.from_place);
    json["to"] = whereabouts_json(*event.to_place);
    json["summary"] =
        fmt::format("{} teleported from {} to {}", name, event.from_place->zone, place->zone);
  } else if (place) {
    json["summary"] = fmt::format("{} {} in {}", name, event.field, place->zone);
  } else if (event.field == "staff") {
    json["summary"] = entry.cause.actor + ' ' +
                      action_text(event.key, name, data.is_object() ? data : Json::object());
  } else {
    json["summary"] = event.character ? fmt::format("{} for {}", event.key, name) : event.key;
  }
}

bool is_event(std::string_view kind) {
  const auto* first = std::find(entry_kinds.begin(), entry_kinds.end(), "joined");
  return std::find(first, entry_kinds.end(), kind) != entry_kinds.end();
}

}  // namespace

std::string_view kind_of(const LedgerEntry& entry) {
  if (entry.item) return "item";
  const auto* own = std::find(entry_kinds.begin(), entry_kinds.end(), entry.sheet->field);
  return own != entry_kinds.end() ? *own : "sheet";
}

Result<Kinds> kinds_of(const Call& call, const std::string& usual) {
  const std::string list = call.query.contains("kinds") ? call.parameter("kinds") : usual;
  if (list == "all") return Kinds(entry_kinds.begin(), entry_kinds.end());
  Kinds kinds;
  for (size_t start = 0; start <= list.size();) {
    const std::string word = list.substr(start, list.find(',', start) - start);
    const auto* known = std::find(entry_kinds.begin(), entry_kinds.end(), word);
    if (known == entry_kinds.end()) {
      return refuse(Error::bad_request, "kinds must be all, or some of {}, not \"{}\".",
                    fmt::join(entry_kinds, ", "), printable(word));
    }
    kinds.insert(*known);
    start += word.size() + 1;
  }
  return kinds;
}

Json place_json(const std::optional<HeldItem>& held, const std::string& owner) {
  if (!held) return nullptr;
  const Location& location = held->item->location;
  Json place = holder_json(held->holder, owner);
  if (location.worn()) {
    place["slot"] = location.slot;
  } else if (location.container || character_of(held->holder)) {
    place["in"] = location.container ? id_text(location.container) : "root";
  }
  place["count"] = held->item->count;
  return place;
}

Json entry_json(const LedgerEntry& entry) {
  const Cause& cause = entry.cause;
  Json json = {{"id", std::to_string(entry.id)},
               {"deed", std::to_string(entry.deed)},
               {"at", timestamp(entry.at_ms)},
               {"actor", cause.actor},
               {"reason", cause.reason},
               {"request", cause.request.empty() ? Json() : Json(cause.request)},
               {"kind", kind_of(entry)}};
  if (!cause.script.empty()) json["script"] = cause.script;
  if (!cause.verb.empty()) json["verb"] = cause.verb;
  if (!cause.fixture.empty()) json["fixture"] = cause.fixture;
  if (entry.item) add_item_change(entry, *entry.item, json);
  if (entry.sheet)
    (is_event(entry.sheet->field) ? add_event : add_sheet_change)(entry, *entry.sheet, json);
  return json;
}

Json entries_json(const std::vector<LedgerEntry>& entries, Shape shape) {
  Json list = Json::array();
  for (const LedgerEntry& entry : entries) {
    Json& json = list.emplace_back(entry_json(entry));
    if (shape == Shape::whole) continue;
    json.erase("verb");
    json.erase("fixture");
  }
  return list;
}

}  // namespace troupe::api
