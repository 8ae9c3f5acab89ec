// These read the disk alone, so they reveal nothing that a crash could undo. Their responses are
// made on the queries' thread, which keeps a long page off the tick.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <set>

#include "server/api/console.h"
#include "server/api/json.h"
#include "server/api/routes.h"
#include "shared/core/overloaded.h"
#include "shared/text/sheet_json.h"

namespace troupe::api {
namespace {

using json_units::decimal;

struct Page {
  uint64_t after = 0;
  size_t limit = 0;
};

Result<Page> page_of(const Call& call) {
  const Result<size_t> limit = call.limit();
  TROUPE_TRY(limit);
  if (!call.query.contains("after")) return Page{0, *limit};
  if (const std::optional<uint64_t> after = parse_id(call.parameter("after")))
    return Page{*after, *limit};
  return refuse(Error::bad_request, "after must be the id of a ledger entry, or 0, not \"{}\".",
                printable(call.parameter("after")));
}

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

const Item& item_of(const ItemChange& change) {
  return *(change.after ? change.after : change.before)->item;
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

// An older reader knows only the first two, so the feed gives the rest only when asked.
constexpr auto entry_kinds = std::to_array<std::string_view>(
    {"item", "sheet", "currency", "tag", "property", "looks", "hidden"});
using Kinds = std::set<std::string_view>;

std::string_view kind_of(const LedgerEntry& entry) {
  if (entry.item) return "item";
  const auto* own = std::find(entry_kinds.begin(), entry_kinds.end(), entry.sheet->field);
  return own != entry_kinds.end() ? *own : "sheet";
}

Result<Kinds> kinds_of(const Call& call) {
  if (!call.query.contains("kinds")) return Kinds{"item", "sheet"};
  const std::string list = call.parameter("kinds");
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

Json value_json(const std::string& field, const std::optional<int64_t>& number,
                const std::optional<PropertyValue>& property) {
  if (field == "currency") return number.value_or(0);
  if (field == "tag") return number.has_value();
  if (field == "hidden") return number == 1;
  if (property) return json_units::property(*property);
  return number ? decimal(field == "effect" ? *number * tick_ms : *number) : Json();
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

Json entries_json(const std::vector<LedgerEntry>& entries) {
  Json list = Json::array();
  for (const LedgerEntry& entry : entries) {
    Json json = {{"id", std::to_string(entry.id)},
                 {"deed", std::to_string(entry.deed)},
                 {"at", timestamp(entry.at_ms)},
                 {"actor", entry.cause.actor},
                 {"reason", entry.cause.reason},
                 {"request", entry.cause.request.empty() ? Json() : Json(entry.cause.request)},
                 {"kind", kind_of(entry)}};
    if (!entry.cause.script.empty()) json["script"] = entry.cause.script;
    if (entry.item) add_item_change(entry, *entry.item, json);
    if (entry.sheet) add_sheet_change(entry, *entry.sheet, json);
    list.push_back(std::move(json));
  }
  return list;
}

// As the ledger last saw it. Past the bound on rows, as it was by then.
Result<Item> remains_of(Queries& store, ItemId id) {
  constexpr size_t max_rows = 20'000;
  const Result<std::vector<LedgerEntry>> entries = store.item_history(id, 0, max_rows);
  TROUPE_TRY(entries);
  Result<Item> last = refuse(Error::not_found, "There is no record of an item {}.", id.value);
  for (const LedgerEntry& entry : *entries) {
    if (entry.item && item_of(*entry.item).id == id) last = item_of(*entry.item);
  }
  return last;
}

Result<Response> read_item(Queries& store, const Content& content, ItemId id, const Page& page) {
  const Result<std::optional<HeldItem>> held = store.load_item(id);
  TROUPE_TRY(held);
  const Result<Item> item = *held ? *(*held)->item : remains_of(store, id);
  TROUPE_TRY(item);
  const Result<std::optional<CharacterSummary>> owner = store.owner_of(id);
  TROUPE_TRY(owner);
  Result<std::vector<LedgerEntry>> history = store.item_history(id, page.after, page.limit + 1);
  TROUPE_TRY(history);
  const bool more = history->size() > page.limit;
  if (more) history->pop_back();

  Json shown = item_json(content, *item);
  shown["destroyed"] = !held->has_value();
  shown["place"] = place_json(*held, *owner ? (*owner)->name.text : "");
  return json_response({{"item", shown},
                        {"history", entries_json(*history)},
                        {"next", more ? Json(std::to_string(history->back().id)) : Json()}});
}

// It looks at a bounded number of rows, so a page of a rare kind can be short and still have more.
Result<Response> read_feed(Queries& store, const Page& page, const Kinds& kinds) {
  constexpr size_t max_rows = 10'000;
  std::vector<LedgerEntry> entries;
  uint64_t next = page.after;
  bool more = true;
  for (size_t rows = 0; more && entries.size() < page.limit && rows < max_rows;) {
    const size_t wanted = rows == 0 ? page.limit : 1000;
    Result<std::vector<LedgerEntry>> read = store.ledger(next, wanted + 1);
    if (!read && read.error().code == Error::not_found)
      return error_response(410,
                            {Error::not_found, "after is stale: " + read.error().message + "."});
    TROUPE_TRY(read);
    auto row = read->begin();
    for (; row != read->end() && entries.size() < page.limit; ++row, ++rows) {
      next = row->id;
      if (kinds.contains(kind_of(*row))) entries.push_back(std::move(*row));
    }
    more = row != read->end() || read->size() > wanted;
  }
  return json_response(
      {{"entries", entries_json(entries)}, {"next", std::to_string(next)}, {"more", more}});
}

Result<Response> read_losses(Queries& store, CharacterId character, const Page& page) {
  Result<std::vector<LedgerEntry>> entries = store.losses_of(character, page.after, page.limit + 1);
  TROUPE_TRY(entries);
  const bool more = entries->size() > page.limit;
  if (more) entries->pop_back();
  return json_response({{"entries", entries_json(*entries)},
                        {"next", more ? Json(std::to_string(entries->back().id)) : Json()}});
}

void respond_from_store(Engine& engine, const Respond& respond,
                        const std::function<Result<Response>(Queries&)>& read) {
  engine.batcher().store().ask<Response>(read, [respond](Result<Response> response) {
    respond(response ? std::move(*response) : lookup_error_response(response.error()));
  });
}

}  // namespace

Result<Job> show_item(const Call& call) {
  const std::optional<uint64_t> id = parse_id(call.subject);
  if (!id) {
    return refuse(Error::bad_request, "id must be an item's id, such as 88, not \"{}\".",
                  printable(call.subject));
  }
  const Result<Page> page = page_of(call);
  TROUPE_TRY(page);
  return [item = ItemId{*id}, page = *page](Engine& engine, const Respond& respond) {
    respond_from_store(engine, respond,
                       [item, page, content = engine.world().content](Queries& store) {
                         return read_item(store, *content, item, page);
                       });
  };
}

Result<Job> show_losses(const Call& call) {
  const Result<Page> page = page_of(call);
  TROUPE_TRY(page);
  return [name = call.subject, page = *page](Engine& engine, const Respond& respond) {
    find_stored(engine, name, Intention::look,
                [&engine, respond, page](const Result<CharacterPtr>& found) {
                  if (!found) return respond(lookup_error_response(found.error()));
                  respond_from_store(engine, respond,
                                     [character = (*found)->record.id, page](Queries& store) {
                                       return read_losses(store, character, page);
                                     });
                });
  };
}

Result<Job> show_ledger(const Call& call) {
  const Result<Page> page = page_of(call);
  TROUPE_TRY(page);
  const Result<Kinds> kinds = kinds_of(call);
  TROUPE_TRY(kinds);
  return [page = *page, kinds = *kinds](Engine& engine, const Respond& respond) {
    respond_from_store(engine, respond,
                       [page, kinds](Queries& store) { return read_feed(store, page, kinds); });
  };
}

}  // namespace troupe::api
