#include "server/engine/request_runner.h"

#include <utility>

#include "server/world/actions.h"
#include "server/world/tick.h"
#include "shared/core/overloaded.h"

namespace troupe {
namespace {

// About what a change of one character or pile takes in a frame.
constexpr int64_t record_bytes = 32;

bool is_about_trade(const Command& command) {
  return is_any_of<cmd::Trade, cmd::Offer, cmd::Accept, cmd::Cancel>(command);
}

}  // namespace

bool RequestRunner::repeat_answer(Play& play, const msg::Request& request) const {
  const std::optional<Outcome> earlier =
      play.dialogue->replay.recall(play.character->record, request);
  if (earlier)
    play.durable_replies.push_back(
        {request.seq, world_.tick, earlier->refusal, earlier->item, earlier->result});
  return earlier.has_value();
}

// Nothing is remembered, so the same seq can still run, until a later one has.
void RequestRunner::turn_away(Session& session, const msg::Request& request, Refusal why) {
  if (session.play && repeat_answer(*session.play, request)) return;
  ++statistics_.commands[name_of(why.code)];
  Reply reply{request.seq, world_.tick, std::move(why)};
  if (session.play) {
    session.play->prompt_replies.push_back(std::move(reply));
  } else {
    session.outbox.send(reply);
  }
}

Cost RequestRunner::run(Session& session, const msg::Request& request) {
  if (!session.play || session.play->quitting) {
    turn_away(session, request,
              {Error::bad_request, "Commands need a character in the world. Join first."});
    return {};
  }
  Play& play = *session.play;
  Character& character = *play.character;
  if (std::holds_alternative<cmd::Quit>(request.command)) {
    play.quitting = true;
    if (character.presence->verb) interrupt(world_, character);
    mark_unsaved(world_, character);
    play.durable_replies.push_back({request.seq, world_.tick});
    return {};
  }
  if (repeat_answer(play, request)) return {};
  const bool reveals = reveals_stored_state(request.command);
  if (const Result<> accepting = reveals ? batcher_.check_accepting() : Result<>(); !accepting) {
    turn_away(session, request, accepting.error());
    return {};
  }

  Replay& replay = play.dialogue->replay;
  const size_t deeds_before = world_.unsaved.deeds.size();
  bool& trade_news = character.presence->news.trade;
  const bool had_trade_news = std::exchange(trade_news, false);
  std::string result;
  const Result<ItemId> done =
      execute(world_, character, request.command,
              fmt::format("{:016x}:{}", replay.nonce(), request.seq), &result);
  if (world_.sharing.lack) {
    trade_news = had_trade_news;
    return {};
  }
  // Only a partner's changes wait their turn: a reply follows its caller's current view.
  if (trade_news || is_about_trade(request.command)) play.next_trade_view = 0;
  trade_news |= had_trade_news;
  if (is_any_of<cmd::Open, cmd::Put, cmd::Take>(request.command)) play.next_chest_view = 0;

  // The outcome is stored in the same batch as the changes, so a resend is answered, and not run.
  const bool durable = reveals || world_.unsaved.deeds.size() > deeds_before;
  if (durable) {
    batcher_.count_operation();
    mark_unsaved(world_, character);
  }
  Reply reply{request.seq, world_.tick, done ? std::nullopt : std::optional(done.error()),
              done.value_or(ItemId{}), std::move(result)};
  ++statistics_.commands[done ? "ok" : name_of(done.error().code)];
  replay.remember(character.record, reply, durable);
  (durable ? play.durable_replies : play.prompt_replies).push_back(std::move(reply));
  // Sight is mutual, so those whom it sees are those who are sent what it did.
  const auto audience = static_cast<int64_t>(play.viewer.characters_in_view());
  return {.rows = durable ? 1 : 0, .bytes = done ? audience * record_bytes : 0};
}

}  // namespace troupe
