#include "server/engine/publisher.h"

#include <algorithm>
#include <utility>

#include "server/engine/owner_news.h"
#include "server/world/mounts.h"
#include "shared/core/prefetch.h"

namespace troupe {
namespace {

// Each takes about 10 ms. Content is only copied, while state is encoded.
constexpr size_t content_bytes_per_tick = size_t{8} << 20;
constexpr int64_t state_bytes_per_tick = int64_t{1} << 20;
constexpr size_t least_content_bytes_each = 1024;
// A request's own charge covers this much of an answer.
constexpr size_t free_news_bytes = 2048;

bool lacks(const Session& session, const Pack& pack) {
  return session.play && session.content_hash != pack.hash;
}

// Each step follows pointers that the step before has fetched.
void prefetch_ahead(std::span<Session* const> rest) {
  if (rest.size() <= 3) return;
  prefetch(*rest[3]);
  if (rest[2]->play) {
    prefetch(rest[2]->play->character->presence);
    prefetch(rest[2]->play->dialogue->notices);
  }
  if (rest[1]->play) rest[1]->play->viewer.prefetch_view();
  prefetch_bytes(rest[1]->outbox.stream().data(), 1);
}

// One whose protocol is too old for it will be sent away instead.
bool awaits(const Session& session, const Pack& next) {
  return lacks(session, next) && session.version >= next.content->least_protocol;
}

}  // namespace

Publisher::Publisher(World& world, Batcher& batcher, Fairness& fairness, Pack pack,
                     uint64_t boot_id)
    : world_(world),
      batcher_(batcher),
      fairness_(fairness),
      pack_(std::move(pack)),
      boot_id_(boot_id) {}

void Publisher::set_pack(Pack pack) {
  pack_ = std::move(pack);
  next_pack_.reset();
}

// A zone's tick begins with its first viewer, so nothing is encoded where nobody is watching.
Replicator& Publisher::replicator_of(const Zone& zone) {
  Replicator& replicator = replicators_[zone.id];
  if (replicator.tick() == world_.tick) return replicator;
  characters_.clear();
  for (const auto& [entity, character] : zone.characters) {
    const Presence& presence = *character->presence;
    const Character* mount = presence.state.pose.riding ? mount_of(*character) : nullptr;
    characters_.push_back({&presence.state, presence.events, character->record.hidden,
                           mount != nullptr ? &mount->presence->state : nullptr});
  }
  for (const Corpse& corpse : zone.corpses) characters_.push_back({&corpse.state});
  things_.clear();
  zone.each_thing([&](const Thing& thing) { things_.push_back(&thing); });
  replicator.begin_tick(world_.tick, pack_, zone.definition, characters_, things_);
  return replicator;
}

bool Publisher::has_sent_next_pack(Sessions& sessions) const {
  size_t lacking = 0;
  size_t most_left = 0;
  for (const Session* session : sessions.in_order()) {
    if (!awaits(*session, *next_pack_) || !session->play->welcomed) continue;
    ++lacking;
    most_left = std::max(most_left, session->transfer.bytes_left(*next_pack_));
  }
  return most_left <= ContentTransfer::window_bytes &&
         most_left * lacking <= content_bytes_per_tick;
}

void Publisher::publish(Sessions& sessions) {
  // A frame cannot be taken back, so it must show nothing that a transaction still could.
  TROUPE_ASSERT(!world_.in_transaction);
  if (world_.tick % ticks_per_second == 0)
    std::erase_if(replicators_,
                  [&](const auto& entry) { return !world_.zones.contains(entry.first); });
  state_bytes_left_ = state_bytes_per_tick;
  content_bytes_each_ = 0;
  for (auto rest = sessions.in_order(); !rest.empty(); rest = rest.subspan(1)) {
    prefetch_ahead(rest);
    Session& session = *rest.front();
    if (!session.play) {
      session.lacks_frame = false;
      session.outbox.release(batcher_.committed());
      continue;
    }
    // Counted only in a tick that needs it. Equal parts let no download starve another.
    if (content_bytes_each_ == 0 && (next_pack_ || lacks(session, pack_))) {
      const auto downloading = std::count_if(rest.begin(), rest.end(), [&](const Session* other) {
        return other->play && (next_pack_ || lacks(*other, pack_));
      });
      content_bytes_each_ = std::max(content_bytes_per_tick / static_cast<size_t>(downloading),
                                     least_content_bytes_each);
    }
    publish(session);
  }
}

void Publisher::publish(Session& session) {
  Play& play = *session.play;
  Outbox& outbox = session.outbox;
  play.owes_frame |=
      !play.prompt_replies.empty() || !play.durable_replies.empty() || !play.ping_stamps.empty();
  hold_private(session);
  const bool has_content = batcher_.committed() >= play.welcome_after && send_content(session);
  if (has_content && !std::exchange(play.welcomed, true))
    outbox.send(msg::Welcome{boot_id_, pack_.hash, play.created, play.first_notice});
  // A client starts to play once it has a sheet and a snapshot. So the first snapshot follows the
  // last part of the sheet, or a game would start with half of its items.
  const bool sheet_first =
      !session.payer.playing && play.sheet_in_parts && outbox.is_delivering_bulk();
  const bool framed = has_content && !sheet_first && write_frame(session);
  session.lacks_frame = !framed && !(has_content && sheet_first);
  if (!session.lacks_frame) outbox.release(batcher_.committed());

  // These reveal nothing stored. They follow what is already due, and overtake what is not.
  const auto send = [&](const ServerMessage& message) {
    if (framed) return outbox.send(message);
    outbox.hold(0, message);
  };
  for (const Reply& reply : std::exchange(play.prompt_replies, {})) send(reply);
  for (const uint64_t stamp : std::exchange(play.ping_stamps, {}))
    send(msg::Pong{stamp, world_.tick});
  if (framed && next_pack_ && awaits(session, *next_pack_))
    session.transfer.send_ahead(*next_pack_, content_bytes_each_, outbox);
}

bool Publisher::send_content(Session& session) {
  if (!lacks(session, pack_)) return true;
  session.play->needs_snapshot = true;
  if (!session.transfer.send(pack_, content_bytes_each_, session.outbox)) return false;
  session.content_hash = pack_.hash;
  return true;
}

void Publisher::hold_private(Session& session) {
  Play& play = *session.play;
  gather_news(session);
  const bool is_whole = play.untold && play.untold->whole_sheet;
  if (session.outbox.is_delivering_bulk() || (is_whole && state_bytes_left_ <= 0)) return;
  // A player pays for what its own requests made it be sent, and never for what others did.
  const bool asked = !play.durable_replies.empty() || !session.payer.playing;
  const size_t bytes = tell_owner(world_, session, batcher_.barrier());
  if (is_whole) state_bytes_left_ -= static_cast<int64_t>(bytes);
  if (asked && bytes > free_news_bytes)
    fairness_.charge(session.payer, {.bytes = static_cast<int64_t>(bytes)}, 0);
}

bool Publisher::write_frame(Session& session) {
  Play& play = *session.play;
  const bool can_snapshot = state_bytes_left_ > 0;
  if (play.needs_snapshot && !can_snapshot) return false;
  // A snapshot is dear, so a client gets at most one a second for the asking.
  const bool resyncs = play.wants_snapshot && can_snapshot && world_.tick >= play.next_snapshot;
  if (resyncs) {
    play.viewer.restart();
    play.wants_snapshot = false;
    play.next_snapshot = world_.tick + ticks_per_second;
  }

  const Presence& presence = *play.character->presence;
  Bytes& stream = session.outbox.stream();
  const size_t before = stream.size();
  replicator_of(*presence.zone)
      .write_frame(play.viewer,
                   {.self = presence.state.entity,
                    .epoch = presence.controls.epoch,
                    .last_input_tick = presence.controls.last_input_tick,
                    .force = std::exchange(play.owes_frame, false),
                    .congested = session.outbox.is_congested(),
                    .speed_percent = play.character->stats.speed_percent},
                   stream);
  const auto bytes = static_cast<int64_t>(stream.size() - before);
  if (std::exchange(play.needs_snapshot, false) || resyncs) state_bytes_left_ -= bytes;
  if (resyncs || !session.payer.playing) fairness_.charge(session.payer, {.bytes = bytes}, 0);
  session.payer.playing = true;
  return true;
}

}  // namespace troupe
