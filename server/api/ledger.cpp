// These read the disk alone, so they reveal nothing that a crash could undo. Their responses are
// made on the queries' thread, which keeps a long page off the tick.

#include "server/api/console.h"
#include "server/api/entries.h"
#include "server/api/routes.h"
#include "shared/text/sheet_json.h"

namespace troupe::api {
namespace {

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
                        {"history", entries_json(*history, Shape::first_release)},
                        {"next", more ? Json(std::to_string(history->back().id)) : Json()}});
}

// It looks at a bounded number of rows, so a page of a rare kind can be short and still have more.
Result<Response> read_feed(Queries& store, const Page& page, const Kinds& kinds, Shape shape) {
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
      {{"entries", entries_json(entries, shape)}, {"next", std::to_string(next)}, {"more", more}});
}

Result<Response> read_losses(Queries& store, CharacterId character, const Page& page) {
  Result<std::vector<LedgerEntry>> entries = store.losses_of(character, page.after, page.limit + 1);
  TROUPE_TRY(entries);
  const bool more = entries->size() > page.limit;
  if (more) entries->pop_back();
  return json_response({{"entries", entries_json(*entries, Shape::first_release)},
                        {"next", more ? Json(std::to_string(entries->back().id)) : Json()}});
}

Result<Response> read_actions(Queries& store, const std::string& actor, const Page& page) {
  constexpr size_t shown_entries = 20;
  Result<std::vector<LedgerEntry>> deeds = store.staff_deeds(actor, page.after, page.limit + 1);
  TROUPE_TRY(deeds);
  const bool more = deeds->size() > page.limit;
  if (more) deeds->pop_back();
  Json actions = Json::array();
  for (const LedgerEntry& first : *deeds) {
    Result<std::vector<LedgerEntry>> entries = store.entries_of_deed(first.deed, shown_entries + 1);
    TROUPE_TRY(entries);
    const bool is_cut = entries->size() > shown_entries;
    if (is_cut) entries->pop_back();
    actions.push_back({{"deed", std::to_string(first.deed)},
                       {"at", timestamp(first.at_ms)},
                       {"actor", first.cause.actor},
                       {"reason", first.cause.reason},
                       {"entries", entries_json(*entries, Shape::whole)},
                       {"more", is_cut}});
  }
  return json_response({{"actions", actions}, {"next", more ? actions.back()["deed"] : Json()}});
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

Result<Job> list_actions(const Call& call) {
  const Result<Page> page = page_of(call);
  TROUPE_TRY(page);
  return [actor = call.parameter("actor"), page = *page](Engine& engine, const Respond& respond) {
    respond_from_store(engine, respond,
                       [=](Queries& store) { return read_actions(store, actor, page); });
  };
}

Result<Job> show_ledger(const Call& call) {
  const Result<Page> page = page_of(call);
  TROUPE_TRY(page);
  // An older reader knows only these two.
  const Result<Kinds> kinds = kinds_of(call, "item,sheet");
  TROUPE_TRY(kinds);
  const Shape shape = call.query.contains("kinds") ? Shape::whole : Shape::first_release;
  return [page = *page, kinds = *kinds, shape](Engine& engine, const Respond& respond) {
    respond_from_store(engine, respond,
                       [=](Queries& store) { return read_feed(store, page, kinds, shape); });
  };
}

}  // namespace troupe::api
