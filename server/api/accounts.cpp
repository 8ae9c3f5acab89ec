#include "server/api/call.h"
#include "server/api/chests_json.h"
#include "server/api/entries.h"
#include "server/api/routes.h"
#include "server/api/summaries.h"
#include "server/auth/token.h"
#include "server/engine/staff_log.h"
#include "shared/text/answers_json.h"
#include "shared/text/sheet_json.h"

namespace troupe::api {
namespace {

struct Holdings {
  std::vector<CharacterSummary> characters;
  std::vector<HeldItem> chest_items;
};

Json bans_json(Engine& engine, const std::string& account) {
  const Ban* ban = engine.bans().find(account);
  return ban != nullptr ? Json::array({ban_json(*ban)}) : Json::array();
}

// Responds itself if nothing is stored. The refusal leaves the account out, since it may be kept.
void find_account(Engine& engine, const std::string& account, const Respond& respond,
                  const std::function<void(const Holdings&)>& found) {
  engine.batcher().store().ask<Holdings>(
      [account](Queries& store) -> Result<Holdings> {
        auto characters = store.characters_of(account);
        TROUPE_TRY(characters);
        return store.chest_items_of(account).map([&](std::vector<HeldItem> items) {
          return Holdings{std::move(*characters), std::move(items)};
        });
      },
      [&engine, account, respond, found](const Result<Holdings>& stored) {
        if (!stored) return respond(error_response(stored.error()));
        if (stored->characters.empty() && stored->chest_items.empty() &&
            engine.bans().find(account) == nullptr)
          return respond(
              error_response(404, {Error::not_found, "Nothing is stored about this account."}));
        found(*stored);
      });
}

Json stored_chests_json(const Content& content, const std::vector<HeldItem>& items,
                        const std::string& owner) {
  std::vector<ChestCopy> chests;
  for (const auto& [holder, item] : items) {
    const auto& place = std::get<InChest>(holder);
    if (place.owner != owner) continue;
    auto chest = std::find_if(chests.begin(), chests.end(),
                              [&](const ChestCopy& each) { return each.holder == place; });
    (chest != chests.end() ? *chest : chests.emplace_back(place)).items.push_back(*item);
  }
  return chests_json(content, chests);
}

Result<Json> exported_json(Queries& store, const Content& content,
                           const CharacterSummary& summary) {
  const Result<std::optional<CharacterRecord>> stored = store.load_character(summary.name.folded);
  TROUPE_TRY(stored);
  const Result<std::vector<std::string>> former_names = store.former_names_of(summary.id);
  TROUPE_TRY(former_names);
  const CharacterRecord& record = stored->value();
  Json json = {{"name", record.name.text},
               {"former_names", *former_names},
               {"created", timestamp(record.created_ms)},
               {"seen", timestamp(summary.seen_ms)},
               {"zone", record.whereabouts.zone},
               {"position", json_units::metres(record.whereabouts.position)},
               {"hidden", record.hidden},
               {"sheet", sheet_json(content, record.sheet)},
               {"chests", stored_chests_json(content, record.chest_items, chest_owner(record.id))},
               {"timers", Json::array()},
               {"replies", Json::array()}};
  add_deletion(record.deleted_ms, json);
  for (const Alarm& alarm : record.alarms) {
    json["timers"].push_back({{"timer", alarm.timer},
                              {"due", timestamp(alarm.due_ms)},
                              {"args", payload_or_null(alarm.args)}});
  }
  for (const Outcome& outcome : record.outcomes) {
    json["replies"].push_back(
        {{"request", fmt::format("{}:{}", outcome.nonce, outcome.seq)},
         {"message", outcome.refusal ? Json(outcome.refusal->message) : Json()},
         {"result", payload_or_null(outcome.result)}});
  }
  return json;
}

// One JSON object. Its last member is the ledger, which can be too long to hold.
struct Export {
  std::shared_ptr<const Content> content;
  std::string account;
  Json bans;
  std::optional<uint64_t> cursor;
  bool has_entries = false;

  static std::string text_of(const Json& json) {
    std::string text = json_response(json).body;
    text.pop_back();
    return text;
  }

  Result<Streams::Piece> begin(Queries& store) {
    const auto characters = store.characters_of(account);
    TROUPE_TRY(characters);
    const auto chest_items = store.chest_items_of(account);
    TROUPE_TRY(chest_items);
    Json json = {{"account", account},
                 {"bans", bans},
                 {"chests", stored_chests_json(*content, *chest_items, chest_owner(account))},
                 {"characters", Json::array()}};
    for (const CharacterSummary& summary : *characters)
      TROUPE_TRY(exported_json(store, *content, summary).map([&](Json each) {
        json["characters"].push_back(std::move(each));
      }));
    cursor = 0;
    std::string text = text_of(json);
    text.pop_back();
    return Streams::Piece{text + R"(,"ledger":[)"};
  }

  Result<Streams::Piece> go_on(Queries& store) {
    const Result<LedgerStretch> stretch = store.entries_about(account, *cursor);
    TROUPE_TRY(stretch);
    std::string text;
    for (const LedgerEntry& entry : stretch->entries)
      text += (std::exchange(has_entries, true) ? ",\n" : "\n") + text_of(entry_json(entry));
    cursor = stretch->more_after;
    return cursor ? Streams::Piece{text} : Streams::Piece{text + "]}\n", Streams::Piece::Next::end};
  }
};

}  // namespace

Result<Job> show_account(const Call& call) {
  TROUPE_TRY(check_account(call.subject, Error::bad_request));
  return [account = call.subject](Engine& engine, const Respond& respond) {
    find_account(engine, account, respond, [&engine, account, respond](const Holdings& stored) {
      Json characters = Json::array();
      for (const CharacterSummary& summary : stored.characters)
        characters.push_back(summary_json(engine.world(), summary));
      respond_once_stored(engine, respond,
                          json_response({{"account", account},
                                         {"characters", characters},
                                         {"bans", bans_json(engine, account)}}));
    });
  };
}

Result<Job> export_account(const Call& call) {
  TROUPE_TRY(check_account(call.subject, Error::bad_request));
  return [account = call.subject, &streams = call.streams, staff = call.staff,
          caller = call.caller](Engine& engine, const Respond& respond) {
    find_account(engine, account, respond, [=, &engine, &streams](const Holdings& stored) {
      if (const Result<> admitted = admit_change(engine); !admitted)
        return respond(error_response(admitted.error()));
      const auto stream = streams.open(
          [staff, caller,
           state = Export{engine.world().content, account, bans_json(engine, account)}](
              Queries& store) mutable {
            Streams::Piece broken{.next = Streams::Piece::Next::broken};
            if (!staff->still_holds(caller)) return broken;
            return (state.cursor ? state.go_on(store) : state.begin(store)).value_or(broken);
          },
          "\n");
      if (!stream) return respond(error_response(stream.error()));
      // If only a ban is left, the account may have been erased, and must not be written again.
      const bool is_only_banned = stored.characters.empty() && stored.chest_items.empty();
      record_action(engine.world(), staff_cause(caller.name, "export"), nullptr,
                    {{"account", is_only_banned ? engine.bans().find(account)->account : account}});
      respond_once_stored(engine, respond, {.stream = *stream});
    });
  };
}

Result<Job> erase_account(const Call& call) {
  TROUPE_TRY(Body(call.request.body, {}).check());
  TROUPE_TRY(check_account(call.subject, Error::bad_request));
  return
      [account = call.subject, staff = call.caller.name](Engine& engine, const Respond& respond) {
        engine.registrar().erase(account, staff, [respond](const Result<size_t>& characters) {
          respond(characters ? json_response({{"erased", true}, {"characters", *characters}})
                             : lookup_error_response(characters.error()));
        });
      };
}

}  // namespace troupe::api
