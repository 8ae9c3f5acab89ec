#include "server/engine/sessions.h"

#include <algorithm>

#include "server/engine/log.h"
#include "server/engine/owner_news.h"
#include "server/world/actions.h"
#include "server/world/chests.h"
#include "server/world/locomotion.h"
#include "server/world/placement.h"
#include "server/world/trade.h"
#include "shared/core/prefetch.h"
#include "shared/wire/message_codec.h"

namespace troupe {
namespace {

// How long a goodbye waits for the disk, so that the replies before it can be sent.
constexpr int64_t goodbye_ms = 3000;
// The client library gives up after as long.
constexpr int64_t absence_ms = 300'000;
constexpr size_t max_absences = 10'000;
// They pile up only behind a large sheet that the client is slow to take.
constexpr size_t max_untold_replies = 4096;
// A larger write is rare, and its memory is given back.
constexpr size_t kept_write_bytes = size_t{256} << 10;

}  // namespace

Sessions::Sessions(World& world, Batcher& batcher, Fairness& fairness, Transport& transport,
                   const Limits& limits, Statistics& statistics)
    : world_(world),
      batcher_(batcher),
      fairness_(fairness),
      transport_(transport),
      limits_(limits),
      statistics_(statistics) {}

void Sessions::on_open(ConnectionId connection, const Peer& peer) {
  Session opened{connection, peer, fairness_.open(peer.network(), peer.loopback),
                 Inbox(limits_, world_.now.steady_ms)};
  Session& session = sessions_.emplace(connection, std::move(opened)).first->second;
  const auto is_earlier = [&](const Session* other) { return other->connection < connection; };
  in_order_.insert(std::partition_point(in_order_.begin(), in_order_.end(), is_earlier), &session);
  const size_t from_address = Fairness::connections_at(session.payer);
  if (sessions_.size() > limits_.connections) {
    close(session,
          refuse(Error::server_full, "The server has its limit of {} connections.",
                 limits_.connections)
              .value(),
          true);
  } else if (!peer.loopback && from_address > limits_.connections_per_address) {
    close(session,
          refuse(Error::server_full, "Your address has its limit of {} connections.",
                 limits_.connections_per_address)
              .value(),
          true);
  }
}

void Sessions::on_data(ConnectionId connection, std::span<const uint8_t> bytes) {
  statistics_.received_bytes += bytes.size();
  if (Session* session = find(connection)) session->inbox.receive(bytes, world_.now.steady_ms);
}

// What it sent before it went, such as `quit`, still runs in this tick.
void Sessions::on_close(ConnectionId connection) {
  if (const auto session = sessions_.find(connection); session != sessions_.end())
    session->second.gone = true;
}

void Sessions::on_fault(ConnectionId connection, const Refusal& fault) {
  if (Session* session = find(connection)) session->inbox.fail(fault);
}

Session* Sessions::find(ConnectionId connection) {
  const auto session = sessions_.find(connection);
  return session == sessions_.end() || session->second.closing ? nullptr : &session->second;
}

Session* Sessions::player_of(const Character& character) {
  const auto player = players_.find(character.record.id);
  return player == players_.end() ? nullptr : &sessions_.at(player->second);
}

std::optional<uint64_t> Sessions::holder_of(const Character& character) {
  if (const Session* player = player_of(character)) return player->play->dialogue->replay.nonce();
  const auto absence = absences_.find(character.record.id);
  if (absence == absences_.end()) return std::nullopt;
  return absence->second.dialogue->replay.nonce();
}

std::shared_ptr<Dialogue> Sessions::resume_dialogue(Character& character, const msg::Join& join) {
  open_nonce(character.record, join.nonce, join.sent_through);
  // A client may use one nonce for every login. But what may be the resume of a client that counts
  // no notices keeps its place, so that a later login still wins when it comes back.
  if (join.sent_through == 0 || join.next_notice != 0) make_latest(character.record, join.nonce);
  const auto absence = absences_.extract(character.record.id);
  if (!absence.empty() && absence.mapped().dialogue->replay.nonce() == join.nonce) {
    absence.mapped().dialogue->notices.rewind(join.next_notice);
    return absence.mapped().dialogue;
  }
  // Numbered from the time, so that a number from before a restart is none of this log's.
  const auto first_notice = static_cast<uint64_t>(std::max<int64_t>(world_.now.wall_ms, 1)) << 10;
  return std::make_shared<Dialogue>(
      Dialogue{Replay(character.record, join.nonce), NoticeLog(first_notice)});
}

Play& Sessions::attach(Session& session, const CharacterPtr& character, const msg::Join& join) {
  if (Session* former = player_of(*character)) {
    close(
        *former,
        refuse(Error::replaced, "{} has logged in from somewhere else.", character->name()).value(),
        false);
  }
  lingering_until_ms_.erase(character->record.id);
  if (!character->presence) enter_world(world_, *character);
  character->presence->controls.last_input_tick = no_tick;
  players_.emplace(character->record.id, session.connection);
  Play& play = session.play.emplace(
      Play{.character = character, .dialogue = resume_dialogue(*character, join)});
  play.first_notice = play.dialogue->notices.next();
  return play;
}

// What has run is answered, however the session ends. What has not is left for the client to send
// again, or refused if it is not to come back.
void Sessions::settle_replies(Session& session) {
  Play& play = *session.play;
  // No welcome will come now, and a sheet that arrives without one breaks the protocol.
  if (session.gone || !play.welcomed) {
    session.outbox.drop_held();
    play.dialogue->notices.rewind(play.welcomed ? 0 : play.first_notice);
    return;
  }
  gather_news(session);
  if (const msg::Closed& closed = *session.closing; !closed.retry) {
    const Refusal why = closed.refusal.value_or(Refusal{Error::bad_request, "You have quit."});
    for (const Queued& queued : session.queue) {
      const auto* request = std::get_if<msg::Request>(&queued.arrival.message);
      if (request == nullptr) continue;
      const Outcome outcome = play.dialogue->replay.recall(play.character->record, *request)
                                  .value_or(Outcome{.refusal = why});
      play.durable_replies.push_back(
          {request->seq, world_.tick, outcome.refusal, outcome.item, outcome.result});
    }
  }
  for (const Reply& reply : play.prompt_replies) session.outbox.send(reply);
  // A stop waits for the disk in any case, so the client is left with the sheet that was saved.
  const bool is_stopping =
      session.closing->refusal && session.closing->refusal->code == Error::shutting_down;
  // The next node answers these from their outcomes, after a frame that shows what they did.
  const bool is_redirected = !session.closing->redirect.empty();
  if (is_redirected) play.durable_replies.clear();
  if (is_stopping || is_redirected || !play.durable_replies.empty()) {
    play.next_trade_view = play.next_chest_view = 0;
    tell_owner(world_, session, batcher_.barrier());
  }
}

void Sessions::detach(Session& session) {
  if (session.play) {
    settle_replies(session);
    const Play play = *std::exchange(session.play, std::nullopt);
    Character& character = *play.character;
    players_.erase(character.record.id);
    cancel_trade(character, fmt::format("{} has lost the connection.", character.name()));
    close_chest(character);
    halt(world_, character);
    // Quitting is no way out of a fight.
    const Tick fought = character.presence->last_fight_tick;
    const bool fights = fought != no_tick && (world_.tick - fought) * tick_ms <= limits_.linger_ms;
    const int64_t stay_ms = play.quitting && !fights ? 0 : limits_.linger_ms;
    const int64_t now_ms = world_.now.steady_ms;
    lingering_until_ms_[character.record.id] = {play.character, now_ms + stay_ms};
    // Even after a quit: its reply may be lost, and the client then asks again for earlier ones.
    absences_[character.record.id] = {
        play.dialogue, now_ms + stay_ms + absence_ms,
        world_.sharing.is_on ? character.record.marks : std::vector<NonceMark>()};
  }
  session.queue.clear();
}

void Sessions::leave(Character& character) {
  // It goes as soon as it is back.
  if (character.is_lent) {
    if (character.is_player())
      lingering_until_ms_.at(character.record.id).second = world_.now.steady_ms;
    return;
  }
  log(Severity::info, "{} left", character.name());
  interrupt(world_, character);
  keep_notices(character);
  leave_world(world_, character);
  lingering_until_ms_.erase(character.record.id);
}

void Sessions::close(Session& session, Refusal why, bool retry) {
  if (session.closing) return;
  const bool routine = why.code == Error::shutting_down || why.code == Error::server_full;
  log(routine ? Severity::debug : Severity::info, "closing {}{}: {}: {}", session.peer.address,
      session.play ? fmt::format(" ({})", session.play->character->name()) : "", name_of(why.code),
      why.message);
  if (why.code != Error::too_slow) session.close_by_ms = world_.now.steady_ms + goodbye_ms;
  ++statistics_.disconnects[name_of(why.code)];
  session.closing = msg::Closed{std::move(why), retry};
  detach(session);
}

void Sessions::redirect(Session& session, const std::string& address) {
  if (session.closing) return;
  if (!session.follows_redirects) {
    return close(session,
                 {Error::version_mismatch,
                  "This character is on another server, and this client cannot follow a redirect. "
                  "Update the client."},
                 false);
  }
  ++statistics_.disconnects["redirected"];
  session.close_by_ms = world_.now.steady_ms + goodbye_ms;
  session.closing = msg::Closed{Refusal{Error::disconnected, "The character is on another server."},
                                true, address};
  detach(session);
  session.redirect_after = batcher_.barrier();
}

void Sessions::receive(const CharacterPtr& character) {
  // Long enough to follow, even where dropped players leave at once.
  constexpr int64_t least_stay_ms = 10'000;
  enter_world(world_, *character, Passage::between_nodes);
  lingering_until_ms_[character->record.id] = {
      character, world_.now.steady_ms + std::max<int64_t>(limits_.linger_ms, least_stay_ms)};
}

void Sessions::send_off(Character& character, const std::string& address) {
  mark_unsaved(world_, character);  // first, since the redirect must wait for that batch
  interrupt(world_, character);
  if (Session* session = player_of(character)) redirect(*session, address);
  leave_world(world_, character, Passage::between_nodes);
  lingering_until_ms_.erase(character.record.id);
  absences_.erase(character.record.id);
}

void Sessions::review_absence(const Character& character) {
  const auto absence = absences_.find(character.record.id);
  if (absence != absences_.end() && absence->second.marks != character.record.marks)
    absences_.erase(absence);
}

void Sessions::expel(Character& character, const Refusal& why, bool retry) {
  if (Session* session = player_of(character)) close(*session, why, retry);
  if (!character.presence) return;
  // A client that missed the goodbye would come straight back, so its nonce keeps the answer.
  if (why.code == Error::kicked) {
    for (NonceMark& mark : character.record.marks) mark.kicked = why.message;
  }
  leave(character);
}

void Sessions::keep_notices(Character& character) {
  std::vector<Notice>& notices = character.presence->notices;
  const auto absence = notices.empty() ? absences_.end() : absences_.find(character.record.id);
  if (absence == absences_.end()) return;
  for (Notice& notice : notices) absence->second.dialogue->notices.add(std::move(notice));
  notices.clear();
}

void Sessions::keep_notices_of_lingerers() {
  for (const auto& [id, stay] : lingering_until_ms_) keep_notices(*stay.first);
}

// The oldest go early if there are too many.
void Sessions::forget_absences() {
  int64_t due_ms = world_.now.steady_ms;
  if (absences_.size() > max_absences) {
    std::vector<int64_t> times;
    times.reserve(absences_.size());
    for (const auto& [id, absence] : absences_) times.push_back(absence.until_ms);
    const auto last_due = times.end() - max_absences - 1;
    std::nth_element(times.begin(), last_due, times.end());
    due_ms = std::max(due_ms, *last_due);
  }
  std::erase_if(absences_, [&](const auto& entry) { return entry.second.until_ms <= due_ms; });
}

void Sessions::remove_leavers() {
  const int64_t now_ms = world_.now.steady_ms;
  for (Session* next : in_order_) {
    Session& session = *next;
    if (!session.play || !session.play->quitting) continue;
    ++statistics_.disconnects["quit"];
    session.closing = msg::Closed{};
    session.close_by_ms = now_ms + goodbye_ms;
    detach(session);
  }
  std::vector<CharacterPtr> due;
  for (const auto& [id, stay] : lingering_until_ms_) {
    if (now_ms >= stay.second) due.push_back(stay.first);
  }
  for (const CharacterPtr& character : due) leave(*character);
  if (world_.tick % ticks_per_second == 0) forget_absences();
}

void Sessions::drop_failed() {
  const int64_t now_ms = world_.now.steady_ms;
  const Tick nudge_ticks = limits_.silence_ms / 4 / tick_ms;
  const bool is_time_to_nudge = world_.tick % nudge_ticks == 0;
  for (Session* next : in_order_) {
    Session& session = *next;
    // A browser all but stops a hidden tab's timers, so its client pings only when a message wakes
    // it. In play the frames do that.
    if (is_time_to_nudge && !session.play && !session.account.empty() && !session.closing &&
        session.inbox.silence_ms(now_ms) >= nudge_ticks * tick_ms) {
      session.outbox.send(msg::Unknown{});
    }
    session.outbox.set_backlog(transport_.unsent_bytes(session.connection));
    if (session.gone) {
      if (!session.closing)
        ++statistics_.disconnects[session.play && session.play->quitting ? "quit" : "dropped"];
      session.closing.emplace();
      detach(session);
    } else if (std::optional<Refusal> fault = session.inbox.fault(now_ms)) {
      const bool retry = fault->code == Error::timed_out || fault->code == Error::rate_limited;
      close(session, std::move(*fault), retry);
    } else if (auto slow = session.outbox.check_pace(limits_, now_ms)) {
      close(session, std::move(*slow), true);
    } else if (session.play && session.play->durable_replies.size() > max_untold_replies &&
               session.outbox.is_delivering_bulk()) {
      close(session,
            refuse(Error::too_slow, "Over {} replies wait behind your sheet.", max_untold_replies)
                .value(),
            true);
    }
  }
}

void Sessions::write(const Session& session) {
  if (write_.empty()) return;
  transport_.send(session.connection, write_);
  statistics_.sent_bytes += write_.size();
  ++statistics_.writes;
}

void Sessions::flush() {
  waiting_for_disk_.clear();
  sent_through_batch_ = batcher_.committed();
  size_t kept = 0;
  for (size_t index = 0; index < in_order_.size(); ++index) {
    if (index + 2 < in_order_.size()) {
      prefetch(*in_order_[index + 2]);
      prefetch_elements(in_order_[index + 1]->outbox.stream());
    }
    Session* session = in_order_[index];
    if (flush(*session)) {
      sessions_.erase(sessions_.find(session->connection));
    } else {
      in_order_[kept++] = session;
      if ((session->outbox.is_holding() || session->closing) && !session->lacks_frame)
        waiting_for_disk_.push_back(session);
    }
  }
  in_order_.resize(kept);
  if (write_.capacity() > kept_write_bytes) write_ = Bytes();
}

void Sessions::send_stored() {
  if (std::exchange(sent_through_batch_, batcher_.committed()) == batcher_.committed()) return;
  std::erase_if(waiting_for_disk_, [&](Session* session) {
    session->outbox.release(batcher_.committed());
    // The tick removes it, as it does one whose peer has gone.
    session->gone = flush(*session);
    return session->gone || (!session->outbox.is_holding() && !session->closing);
  });
}

bool Sessions::flush(Session& session) {
  if (session.gone) return true;
  const bool is_handed_over = batcher_.committed() >= session.redirect_after;
  const bool has_sent_all = !session.outbox.is_holding() && is_handed_over;
  const bool done_waiting = has_sent_all || world_.now.steady_ms >= session.close_by_ms;
  write_.clear();
  session.outbox.take(write_);
  if (session.closing && done_waiting) {
    // A redirect promises that the character has gone, and that no transient command is unanswered.
    if (!has_sent_all) session.closing->redirect.clear();
    append_server_message(*session.closing, write_);
    write(session);
    transport_.close(session.connection);
    return true;
  }
  write(session);
  if (std::exchange(session.wants_datagrams, false)) transport_.offer_datagrams(session.connection);
  return false;
}

}  // namespace troupe
