#include "client_stub/load/bot.h"

#include <algorithm>
#include <utility>

#include "shared/derive/activity.h"
#include "shared/derive/appearance.h"

namespace troupe::load {
namespace {

// Enough for an input to arrive before its tick, on a nearby server.
constexpr Tick lead_ticks = 3;
// A bot waits for a server that has stalled, rather than send inputs that would be refused.
constexpr Tick max_lead_ticks = max_input_lead_ticks / 2;
constexpr Tick max_catch_up_ticks = ticks_per_second;

}  // namespace

Result<Bot> Bot::open(StreamLoop& loop, ConnectionOptions options, Diligence diligence) {
  auto viewing = std::make_unique<Viewing>();
  options.client.before_frame = std::bind_front(&Viewing::before_frame, viewing.get());
  Result<Connection> connection = Connection::open(loop, std::move(options));
  TROUPE_TRY(connection);
  return Bot(std::move(viewing), std::move(*connection), diligence);
}

Bot::Bot(std::unique_ptr<Viewing> viewing, Connection connection, Diligence diligence)
    : viewing_(std::move(viewing)), connection_(std::move(connection)), diligence_(diligence) {}

bool Bot::keeps_replica() const {
  return diligence_ > Diligence::skims_once_settled ||
         (diligence_ == Diligence::skims_once_settled && !(habit_ && habit_->is_settled()));
}

std::optional<Refusal> Bot::failure() const {
  return client().join_refusal() ? client().join_refusal() : connection_.failure();
}

void Bot::quit() {
  habit_.reset();
  Client& client = connection_.client();
  if (!is_playing() || !client.request(cmd::Quit{})) client.close();
}

void Bot::service(bool turn, Tally& tally) {
  exchange(tally);
  if (!turn || !habit_ || !is_playing()) return;
  play(tally);
  if (client().has_outgoing()) exchange(tally);
}

void Bot::exchange(Tally& tally) {
  const ClientCounters before = client().counters();
  // A replica that has missed a frame can take no other.
  if (!keeps_replica()) diligence_ = Diligence::skims;
  viewing_->begin(client(), !keeps_replica());
  connection_.service();
  const ClientCounters& after = client().counters();
  tally.bytes_sent += after.bytes_sent - before.bytes_sent;
  tally.writes += after.bytes_sent > before.bytes_sent ? 1 : 0;
  if (after.bytes_received == before.bytes_received) return;
  tally.bytes_received += after.bytes_received - before.bytes_received;
  ++tally.reads;
  viewing_->end(Connection::now_ms(), tally.frame_late_ms);
  observe(tally);
  take_answers(tally);
}

void Bot::observe(Tally& tally) {
  const Replica& replica = client().replica();
  const Tick tick = replica.tick();
  const Tick before = std::exchange(seen_tick_, tick);
  if (tick == before || !is_playing()) return;
  TickCount& count = tally.ticks[client().boot_id()];
  if (tick > count.latest.tick) count.latest = {tick, Connection::now_ms()};
  if (count.first.tick == no_tick) count.first = count.latest;
  if (!keeps_replica()) return;
  if (tick / ticks_per_second != before / ticks_per_second) {
    ++tally.views_sampled;
    for (const PublicState* state : replica.characters()) {
      if (state->entity == replica.self()) continue;
      ++tally.visible;
      tally.visible_moving += state->motion.speed_mm_s > 0 ? 1 : 0;
    }
  }
  if (diligence_ != Diligence::derives) return;
  for (const PublicState* state : replica.characters()) {
    const Appearance look = appearance(*replica.content(), state->figure);
    const Activity doing = activity(*replica.content(), *state, tick);
    tally.derived += look.body != nullptr && doing.state ? 1 : 0;
  }
}

void Bot::take_answers(Tally& tally) {
  Client& client = connection_.client();
  for (const Notice& notice : client.take_notices()) {
    if (notice.error) ++tally.refusals[notice.kind];
  }
  for (const Reply& reply : client.take_replies()) {
    if (reply.refusal) ++tally.refusals[std::string(name_of(reply.refusal->code))];
    tally.commands_done += reply.refusal ? 0 : 1;
    const auto pending = std::find_if(durable_.begin(), durable_.end(),
                                      [&](const Pending& sent) { return sent.seq == reply.seq; });
    if (pending == durable_.end()) continue;
    if (!reply.refusal) {
      auto& times = pending->changes_zone ? tally.zone_change_ms : tally.durable_reply_ms;
      ++times[Connection::now_ms() - pending->sent_ms];
      tally.item_operations += pending->moves_item ? 1 : 0;
      item_operations_ += pending->moves_item ? 1 : 0;
      tally.trades += pending->closes_trade ? 1 : 0;
    }
    durable_.erase(pending);
  }
}

void Bot::play(Tally& tally) {
  Client& client = connection_.client();
  const int64_t now_ms = Connection::now_ms();
  const Sighting& latest = tally.ticks[client.boot_id()].latest;
  const Tick unseen_ticks = (now_ms - latest.at_ms) / tick_ms;
  const Tick due = latest.tick + std::min(unseen_ticks + lead_ticks, max_lead_ticks);
  if (std::exchange(played_boot_, client.boot_id()) != client.boot_id()) played_tick_ = due - 1;
  if (const Tick skipped = due - max_catch_up_ticks - played_tick_; skipped > 0) {
    tally.skipped_ticks += skipped;
    played_tick_ += skipped;
  }
  std::vector<Errand> errands;
  while (played_tick_ < due) habit_->play(client, ++played_tick_, errands);
  for (Errand& errand : errands) {
    const bool durable = is_durable(errand.command);
    const bool closes = errand.moves_item && std::holds_alternative<cmd::Accept>(errand.command);
    const bool enters = std::holds_alternative<cmd::Enter>(errand.command);
    const Result<uint64_t> seq = client.request(std::move(errand.command));
    if (!seq) ++tally.refusals[std::string(name_of(seq.error().code))];
    if (seq && durable) durable_.push_back({*seq, now_ms, errand.moves_item, closes, enters});
  }
}

}  // namespace troupe::load
