#include "server/engine/dispatch.h"

#include <algorithm>
#include <map>
#include <queue>
#include <utility>

#include "server/world/locomotion.h"
#include "shared/core/overloaded.h"

namespace troupe {
namespace {

// Any longer, and a player would rather hear no.
constexpr int64_t max_wait_ms = 5000;
// `commands-per-second` already bounds these, and keeps its meaning for commands so small.
constexpr int64_t free_rows_per_command = 4;
// These are mostly paid in later ticks and on other threads, where no meter sees them.
constexpr Cost roster_cost{.cpu_us = 100};
constexpr Cost join_cost{.rows = 2, .cpu_us = 250};
constexpr Cost creation_cost{.rows = 32, .cpu_us = 250};

// The rest have rates so low, and costs so even, that they need no accounting.
bool is_work(const Arrival& arrival) {
  return !arrival.too_frequent &&
         is_any_of<msg::Hello, msg::ListCharacters, msg::Join, msg::DeleteCharacter, msg::Request>(
             arrival.message);
}

const Command* command_in(const Queued& queued) {
  const auto* request = std::get_if<msg::Request>(&queued.arrival.message);
  return request != nullptr ? &request->command : nullptr;
}

bool may_write(const Queued& queued) {
  const Command* command = command_in(queued);
  return queued.creates || (command != nullptr && is_durable(*command));
}

bool waits_for_a_node(const World& world, const Session& session, const Queued& queued) {
  return world.tick < queued.not_before || (session.play && is_held_up(*session.play->character));
}

// The first four replace the inputs that wait. The rest do the same wherever the character is.
bool ignores_inputs(const Command& command) {
  if (const auto* put = std::get_if<cmd::Put>(&command)) return put->chest.empty();
  return is_any_of<cmd::Walk, cmd::GoTo, cmd::Follow, cmd::Stop, cmd::Equip, cmd::Unequip,
                   cmd::Dress, cmd::Offer, cmd::Cancel, cmd::Quit, cmd::Unreadable>(command);
}

// Inputs come in runs, so one notice a tick stands for them all.
void refuse_input(Session& session, const Refusal& why) {
  Character& character = *session.play->character;
  const std::vector<Notice>& notices = character.presence->notices;
  const Notice notice{.kind = "input_refused", .message = why.message, .error = why.code};
  if (std::none_of(notices.begin(), notices.end(),
                   [&](const Notice& other) { return other.kind == notice.kind; })) {
    notify(character, notice);
  }
}

}  // namespace

Dispatch::Dispatch(World& world, Batcher& batcher, Sessions& sessions, Logins& logins,
                   Fairness& fairness, const Limits& limits, const CpuClock& cpu_clock,
                   Statistics& statistics)
    : world_(world),
      batcher_(batcher),
      sessions_(sessions),
      logins_(logins),
      fairness_(fairness),
      limits_(limits),
      cpu_clock_(cpu_clock),
      statistics_(statistics),
      requests_(world, batcher, statistics) {}

void Dispatch::run() {
  waiting_.clear();
  for (Session* next : sessions_.in_order()) {
    Session& session = *next;
    for (Arrival& arrival : session.inbox.take()) {
      if (session.closing) break;
      if (session.queue.empty() && !is_work(arrival)) {
        run_free(session, arrival);
      } else {
        session.queue.push_back({std::move(arrival), world_.now.steady_ms});
      }
    }
    while (step(session, Lane::ordinary)) {
    }
    if (!session.queue.empty()) waiting_.push_back(&session);
  }
  serve_heavy();
  for (Session* session : waiting_) review_waiting(*session);
}

void Dispatch::serve_heavy() {
  using Turn = std::pair<int64_t, size_t>;  // a load, and an index into waiting_
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  for (size_t index = 0; index < waiting_.size(); ++index)
    turns.emplace(fairness_.load(waiting_[index]->payer), index);
  while (!turns.empty() && fairness_.share().has_time()) {
    const size_t index = turns.top().second;
    turns.pop();
    Session& session = *waiting_[index];
    if (step(session, Lane::shared)) turns.emplace(fairness_.load(session.payer), index);
  }
}

bool Dispatch::step(Session& session, Lane lane) {
  if (session.queue.empty()) return false;
  const bool charged = is_work(session.queue.front().arrival);
  if (charged && !may_run(session, session.queue.front(), lane)) return false;
  Queued next = std::move(session.queue.front());
  session.queue.pop_front();
  world_.sharing.lack.reset();
  charged ? run_charged(session, next) : run_free(session, next.arrival);
  if (world_.sharing.lack && command_in(next) != nullptr) {
    next.not_before = world_.tick + 1;
    session.queue.push_front(std::move(next));
  }
  return true;
}

// A predicting client sends its inputs ahead of their ticks. A player who stops and then casts
// would otherwise be refused for running.
bool Dispatch::has_inputs_to_follow(Session& session, Queued& queued) {
  const Command* command = command_in(queued);
  if (command == nullptr || !session.play || ignores_inputs(*command)) return false;
  Character& character = *session.play->character;
  const std::vector<Input>& inputs = character.presence->controls.queued;
  if (!queued.follows_input) queued.follows_input = inputs.empty() ? no_tick : inputs.back().tick;
  apply_due_inputs(world_, character);
  return !session.gone && !inputs.empty() && inputs.front().tick <= *queued.follows_input;
}

bool Dispatch::may_run(Session& session, Queued& queued, Lane lane) {
  if (session.greeting || session.deleting || has_inputs_to_follow(session, queued)) return false;
  if (waits_for_a_node(world_, session, queued)) return false;
  const Command* command = command_in(queued);
  if (command != nullptr && std::holds_alternative<cmd::Quit>(*command)) return true;
  const bool writes = may_write(queued);
  if (writes && fairness_.ledger_wait_ms(session.payer) > 0) return false;
  if (fairness_.is_ordinary(session.payer)) return true;
  // A disk that fails frees no room, and the refusal that it causes should not wait for any.
  const bool has_disk = fairness_.share().has_disk() || batcher_.progress().failure;
  return lane == Lane::shared && (!writes || has_disk) &&
         (!queued.creates || fairness_.take_creation(session.payer));
}

// Only requests are refused for the time that they wait. A login has no more to lose by waiting.
std::optional<Refusal> Dispatch::why_not_wait(const Session& session, const Queued& queued,
                                              size_t ahead) const {
  const size_t most = std::max<size_t>(remembered_replies, limits_.command_burst);
  if (ahead >= most) {
    return refuse(Error::rate_limited, "The limit of {} of your messages are waiting their turn.",
                  most)
        .value();
  }
  const Command* command = command_in(queued);
  if (command == nullptr || std::holds_alternative<cmd::Quit>(*command)) return std::nullopt;
  const int64_t ledger_ms = may_write(queued) ? fairness_.ledger_wait_ms(session.payer) : 0;
  if (world_.now.steady_ms + ledger_ms - queued.came_ms <= max_wait_ms) return std::nullopt;
  if (waits_for_a_node(world_, session, queued))
    return Refusal{Error::storage_unavailable,
                   "This needs another server, which has not answered. Try again."};
  if (ledger_ms == 0) {
    return Refusal{Error::rate_limited,
                   "Your commands have cost more than your share of the server. Try again."};
  }
  return refuse(Error::rate_limited,
                "Your commands have moved more than the limit of {} items a second. Try again in "
                "{} s.",
                limits_.ledger_rows_per_second, (ledger_ms + 999) / 1000)
      .value();
}

// Lets through what need not wait, and refuses what cannot.
void Dispatch::review_waiting(Session& session) {
  std::list<Queued> kept;
  // Taken one by one from the front, since acting on one can close the session and empty its queue.
  while (!session.queue.empty()) {
    std::list<Queued> taken;
    taken.splice(taken.end(), session.queue, session.queue.begin());
    Queued& queued = taken.front();
    if (!is_work(queued.arrival)) {
      run_free(session, queued.arrival);
    } else if (std::optional<Refusal> why = why_not_wait(session, queued, kept.size())) {
      const auto* request = std::get_if<msg::Request>(&queued.arrival.message);
      request != nullptr ? requests_.turn_away(session, *request, std::move(*why))
                         : sessions_.close(session, std::move(*why), true);
    } else {
      // Before any later input is let through, which it must not wait for.
      const bool is_new = queued.came_ms == world_.now.steady_ms;
      if (is_new && !session.greeting && !has_inputs_to_follow(session, queued))
        ++statistics_.slowed;
      kept.splice(kept.end(), taken);
    }
  }
  if (!session.closing) session.queue = std::move(kept);
}

void Dispatch::run_charged(Session& session, const Queued& queued) {
  const Meter meter(world_, cpu_clock_);
  const Cost unmetered = run_work(session, queued);
  const Cost metered = meter.cost();
  fairness_.charge(session.payer,
                   {.rows = metered.rows + unmetered.rows,
                    .cpu_us = metered.cpu_us + unmetered.cpu_us,
                    .bytes = unmetered.bytes},
                   batcher_.barrier());
  fairness_.charge_ledger(session.payer, metered.rows - free_rows_per_command);
}

void Dispatch::charge_for(std::span<const Deed> deeds) {
  if (deeds.empty()) return;
  std::map<std::string_view, int64_t> rows_by_actor;
  for (const Deed& deed : deeds) rows_by_actor[deed.cause.actor] += rows_of(deed);
  for (const Session* session : sessions_.in_order()) {
    if (!session->play) continue;
    const auto rows = rows_by_actor.find(session->play->character->handle());
    if (rows == rows_by_actor.end()) continue;
    fairness_.charge(session->payer, {.rows = rows->second}, batcher_.barrier());
    fairness_.charge_ledger(session->payer, rows->second);
  }
}

Cost Dispatch::run_work(Session& session, const Queued& queued) {
  const Overloaded handlers{
      [&](const msg::Hello& hello) {
        logins_.greet(session, hello);
        return hello.links_guest ? creation_cost : Cost{};
      },
      [&](const msg::DeleteCharacter& request) {
        logins_.delete_character(session, request);
        return creation_cost;
      },
      [&](const msg::ListCharacters&) {
        logins_.list_characters(session);
        return roster_cost;
      },
      [&](const msg::Join& join) {
        queued.creates ? logins_.create(session, join) : logins_.join(session, join);
        return queued.creates ? creation_cost : join_cost;
      },
      [&](const msg::Request& request) { return requests_.run(session, request); },
      [](const auto& /*free*/) { return Cost{}; }};
  return std::visit(handlers, queued.arrival.message);
}

void Dispatch::run_free(Session& session, const Arrival& arrival) {
  if (arrival.too_frequent) return turn_away(session, arrival.message);
  const Overloaded handlers{[&](const Input& input) {
                              if (!session.play || session.play->quitting) return;
                              const Result<> accepted =
                                  accept_input(world_, *session.play->character, input);
                              if (!accepted) refuse_input(session, accepted.error());
                            },
                            [&](const msg::Ping& ping) {
                              if (session.play) {
                                session.play->ping_stamps.push_back(ping.stamp);
                              } else {
                                session.outbox.send(msg::Pong{ping.stamp, world_.tick});
                              }
                            },
                            [&](const msg::Resync&) {
                              ++statistics_.snapshots_requested;
                              if (session.play) session.play->wants_snapshot = true;
                            },
                            [](const auto& /*unknown or work*/) {}};
  std::visit(handlers, arrival.message);
}

void Dispatch::turn_away(Session& session, const ClientMessage& message) {
  if (const auto* request = std::get_if<msg::Request>(&message)) {
    requests_.turn_away(
        session, *request,
        refuse(Error::rate_limited, "The limit is {} commands a second, in bursts of {}.",
               limits_.commands_per_second, limits_.command_burst)
            .value());
  } else if (std::holds_alternative<Input>(message)) {
    if (session.play)
      refuse_input(session, {Error::rate_limited, "The limit is one input a tick."});
  } else {
    sessions_.close(
        session,
        {Error::rate_limited, "Pings and other messages came more often than twice a tick."}, true);
  }
}

}  // namespace troupe
