// The ledger as server-sent events. An event's id is its entry's, which only ever rises and is
// stored with the entry, so a reader that names the last one it had can miss and repeat nothing.

#include "server/api/entries.h"
#include "server/api/routes.h"
#include "shared/core/utf8.h"

namespace troupe::api {
namespace {

constexpr size_t entries_per_read = 500;
constexpr size_t event_piece_bytes = size_t{128} << 10;
// After so many that it did not want, a reader is told the cursor, or pruning could overtake it.
constexpr size_t max_unmentioned_entries = 1000;

// Without data it is no event, but it sets the id that a reader resumes from.
std::string cursor_text(uint64_t cursor) {
  return fmt::format("id: {}\n\n", cursor);
}

struct Follower {
  Kinds kinds;
  CharacterId character;
  std::string handle;  // the character's, as it was lately
  std::optional<uint64_t> cursor;
  std::string greeting;
  size_t unmentioned = 0;

  bool holds(const std::optional<HeldItem>& state) const {
    const auto* chest = state ? std::get_if<InChest>(&state->holder) : nullptr;
    return chest != nullptr ? chest->owner == chest_owner(character)
                            : state && character_of(state->holder) == character;
  }

  bool wants(const LedgerEntry& entry) {
    const bool is_own = entry.sheet && entry.sheet->character == character;
    if (character && is_own) handle = handle_for(entry.to_name);
    if (!kinds.contains(kind_of(entry))) return false;
    if (!character || is_own || (!entry.cause.by_staff && entry.cause.actor == handle)) return true;
    return entry.item && (holds(entry.item->before) || holds(entry.item->after));
  }

  std::optional<Streams::Piece> read(Queries& store) {
    const Result<std::vector<LedgerEntry>> entries = store.ledger(*cursor, entries_per_read);
    // It is told why when it connects again.
    if (!entries) return Streams::Piece{.next = Streams::Piece::Next::end};
    if (entries->empty() && greeting.empty()) return std::nullopt;
    std::string text = std::exchange(greeting, {});
    for (const LedgerEntry& entry : *entries) {
      if (text.size() >= event_piece_bytes) break;
      cursor = entry.id;
      if (wants(entry)) {
        text += fmt::format("id: {}\ndata: {}\n", entry.id, json_response(entry_json(entry)).body);
        unmentioned = 0;
      } else if (++unmentioned == max_unmentioned_entries) {
        text += cursor_text(entry.id);
        unmentioned = 0;
      }
    }
    return Streams::Piece{std::move(text)};
  }
};

Result<std::optional<uint64_t>> cursor_of(const Call& call) {
  // A browser that reconnects sends the header, and the URL as it first was.
  const bool resumes = !call.request.last_event_id.empty();
  if (!resumes && !call.query.contains("after")) return std::nullopt;
  const std::string text = resumes ? call.request.last_event_id : call.parameter("after");
  if (const std::optional<uint64_t> cursor = parse_id(text)) return cursor;
  return refuse(Error::bad_request, "{} must be the id of an event, or 0, not \"{}\".",
                resumes ? "Last-Event-ID" : "after", printable(text));
}

// Gives `not_found` for a cursor that is stale.
Result<Follower> place(Queries& store, Follower follower) {
  if (follower.cursor)
    return store.ledger(*follower.cursor, 0).map([&](const auto& /*none*/) { return follower; });
  return store.cursor_at(INT64_MAX).map([&](uint64_t end) {
    follower.cursor = end;
    follower.greeting = cursor_text(end);
    return follower;
  });
}

}  // namespace

Result<Job> stream_events(const Call& call) {
  const Result<Kinds> kinds = kinds_of(call, "all");
  TROUPE_TRY(kinds);
  const Result<std::optional<uint64_t>> cursor = cursor_of(call);
  TROUPE_TRY(cursor);
  const auto open = [&streams = call.streams, staff = call.staff,
                     caller = call.caller](const Result<Follower>& placed) {
    if (!placed && placed.error().code == Error::not_found)
      return error_response(
          410, {Error::not_found, "The cursor is stale: " + placed.error().message + "."});
    if (!placed) return error_response(placed.error());
    const auto stream = streams.open(
        [staff, caller, follower = *placed](Queries& store) mutable {
          return staff->still_holds(caller) ? follower.read(store)
                                            : Streams::Piece{.next = Streams::Piece::Next::end};
        },
        ":\n");
    if (!stream) return error_response(stream.error());
    return Response{.content_type = "text/event-stream",
                    .headers = {{"X-Accel-Buffering", "no"}},
                    .stream = *stream};
  };
  const auto begin = [open](Engine& engine, const Respond& respond, const Follower& follower) {
    engine.batcher().store().ask<Follower>(
        [follower](Queries& store) { return place(store, follower); },
        [open, respond](const Result<Follower>& placed) { respond(open(placed)); });
  };
  const Follower wanted{.kinds = *kinds, .cursor = *cursor};
  if (!call.query.contains("character"))
    return
        [begin, wanted](Engine& engine, const Respond& respond) { begin(engine, respond, wanted); };
  return
      [begin, wanted, name = call.parameter("character")](Engine& engine, const Respond& respond) {
        find_stored(engine, name, Intention::look, [=, &engine](const Result<CharacterPtr>& found) {
          if (!found) return respond(lookup_error_response(found.error()));
          Follower follower = wanted;
          follower.character = (*found)->record.id;
          follower.handle = (*found)->handle();
          begin(engine, respond, follower);
        });
      };
}

}  // namespace troupe::api
