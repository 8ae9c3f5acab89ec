#include "client_stub/cli/interpreter.h"

#include <algorithm>
#include <utility>

#include "client_stub/cli/queries.h"
#include "shared/core/geometry.h"

namespace troupe::cli {
namespace {

constexpr int64_t arrival_tolerance_mm = 50;

template <class Kind>
const Kind* command_as(const Result<Statement>& statement) {
  return statement ? std::get_if<Kind>(std::get_if<Command>(&*statement)) : nullptr;
}

// What follows one of these has to wait for it.
bool ends_batch(const Result<Statement>& statement) {
  return statement && (!std::holds_alternative<Command>(*statement) ||
                       command_as<cmd::GoTo>(statement) || command_as<cmd::Open>(statement) ||
                       command_as<cmd::Enter>(statement) || command_as<cmd::Quit>(statement));
}

// Whom the character's walking moves: itself, or what it rides.
const PublicState* walker(const Replica& replica) {
  const PublicState* self = replica.find(replica.self());
  return self != nullptr && self->pose.riding ? replica.find(self->pose.riding.mount) : self;
}

// Whether its words were looked up in something that others can change.
bool may_be_stale(const Result<Statement>& statement) {
  if (!statement) return statement.error().code == Error::not_found;
  const auto* cast = command_as<cmd::Cast>(statement);
  const auto* go_to = command_as<cmd::GoTo>(statement);
  return (cast != nullptr && cast->target) || (go_to != nullptr && go_to->short_mm > 0) ||
         command_as<cmd::Take>(statement) || command_as<cmd::Attack>(statement) ||
         command_as<cmd::Follow>(statement) || command_as<cmd::Ride>(statement) ||
         command_as<cmd::Trade>(statement) || command_as<cmd::Accept>(statement);
}

}  // namespace

Interpreter::Interpreter(Link& link, bool watches_trade)
    : link_(link), watches_trade_(watches_trade), random_(Connection::now_ms()) {}

Outcome Interpreter::now() const {
  const Replica& replica = link_.client().replica();
  return {.tick = replica.tick(), .content = replica.content()};
}

Outcome Interpreter::refused(const Refusal& why) const {
  Outcome outcome = now();
  outcome.refusal = why;
  return outcome;
}

Vec3 Interpreter::position() const {
  const PublicState* self = walker(link_.client().replica());
  return self != nullptr ? self->motion.position : Vec3{};
}

Result<Statement> Interpreter::parse(std::string_view text) const {
  const Client& client = link_.client();
  const Replica& replica = client.replica();
  std::vector<Thing> things;
  for (const Thing* thing : replica.things()) things.push_back(*thing);
  const Scope scope{
      .content = *replica.content(),
      .sheet = client.sheet(),
      .zone = replica.zone(),
      .position = position(),
      .things = things,
      .find_character = [&](std::string_view name) { return find_living(replica, name); },
      .trade_revision = client.trade().revision,
      .offered = client.trade().mine,
      .in_chest = client.chest().items,
  };
  return parse_statement(scope, text);
}

std::vector<Result<Statement>> Interpreter::parse_batch(std::span<const std::string> texts) const {
  std::vector<Result<Statement>> batch;
  for (const std::string& text : texts) {
    batch.push_back(parse(text));
    if (ends_batch(batch.back())) break;
  }
  return batch;
}

std::vector<Outcome> Interpreter::run(std::string_view line) {
  const Result<std::vector<std::string>> texts = split_statements(line);
  if (!texts) return {refused(texts.error())};
  std::vector<Outcome> outcomes;
  while (outcomes.size() < texts->size()) {
    run_batch(std::span(*texts).subspan(outcomes.size()), outcomes);
  }
  return outcomes;
}

void Interpreter::run_batch(std::span<const std::string> texts, std::vector<Outcome>& outcomes) {
  const uint32_t seen_revision = link_.client().trade().revision;
  std::vector<Result<Statement>> batch = parse_batch(texts);
  if (std::any_of(batch.begin(), batch.end(), may_be_stale) && link_.catch_up()) {
    batch = parse_batch(texts);
  }

  // Nothing is written until the first wait, so these leave together.
  std::vector<Result<uint64_t>> requests;
  for (Result<Statement>& statement : batch) {
    if (!statement) {
      requests.emplace_back(Refused(statement.error()));
      continue;
    }
    if (const auto* wander = std::get_if<Wander>(&*statement)) *statement = pick_place(*wander);
    if (watches_trade_ && seen_revision != 0 && command_as<cmd::Accept>(statement)) {
      *statement = cmd::Accept{seen_revision};
    }
    const auto* command = std::get_if<Command>(&*statement);
    if (command != nullptr && !command_as<cmd::Quit>(statement)) {
      requests.push_back(link_.client().request(*command));
    }
  }
  for (const Result<uint64_t>& request : requests) outcomes.push_back(await_reply(request));

  if (requests.size() < batch.size()) {
    outcomes.push_back(run_locally(*batch.back()));
  } else if (const auto* go_to = command_as<cmd::GoTo>(batch.back())) {
    if (!outcomes.back().refusal) outcomes.back() = await_arrival(*go_to);
  } else if (command_as<cmd::Open>(batch.back()) && !outcomes.back().refusal) {
    outcomes.back().content = link_.client().replica().content();
    outcomes.back().reading = OpenChest{link_.client().replica().zone(), link_.client().chest()};
  }
}

Outcome Interpreter::await_reply(const Result<uint64_t>& seq) {
  if (!seq) return refused(seq.error());
  std::optional<Reply> reply;
  const Result<> waited = link_.until([&] {
    reply = link_.client().take_reply(*seq);
    return reply.has_value();
  });
  if (!waited) return refused(waited.error());
  // The client's own `disconnected` says less than the reason for it.
  if (reply->refusal && reply->refusal->code == Error::disconnected && link_.failure()) {
    return refused(*link_.failure());
  }
  return {
      .refusal = reply->refusal, .tick = reply->tick, .item = reply->item, .result = reply->result};
}

Outcome Interpreter::await_arrival(const cmd::GoTo& go_to) {
  const Replica& replica = link_.client().replica();
  const Result<> stopped = link_.until([&] {
    const PublicState* self = walker(replica);
    return self == nullptr || self->motion.speed_mm_s == 0;
  });
  if (!stopped) return refused(stopped.error());
  const Vec3 at = position();
  const int64_t away_mm = ground_distance_mm(at, {go_to.x_mm, 0, go_to.z_mm});
  if (away_mm <= go_to.short_mm + arrival_tolerance_mm) return now();
  return refused(refuse(Error::out_of_reach, "You were stopped at {}, {}, which is {} m short.",
                        format_milli(at.x), format_milli(at.z), format_milli(away_mm))
                     .value());
}

Outcome Interpreter::run_locally(const Statement& statement) {
  if (const auto* query = std::get_if<Query>(&statement)) {
    Result<Reading> reading = answer(link_, *query);
    if (!reading) return refused(reading.error());
    Outcome outcome = now();
    outcome.tick = query->at.value_or(outcome.tick);
    outcome.reading = std::move(*reading);
    return outcome;
  }
  if (const auto* wait = std::get_if<Wait>(&statement)) {
    const Result<> waited =
        link_.catch_up().and_then([&] { return link_.pass_ticks(wait->ticks); });
    return waited ? now() : refused(waited.error());
  }
  if (const std::optional<Refusal> why = link_.failure()) return refused(*why);
  link_.quit();
  has_quit_ = true;
  return now();
}

cmd::GoTo Interpreter::pick_place(const Wander& wander) {
  const auto heading = static_cast<Angle>(random_.below(full_turn));
  const int64_t distance_mm = random_.between(0, wander.radius_mm);
  const Vec3 from = position();
  return {.x_mm = from.x + static_cast<int32_t>(distance_mm * sine(heading) / trig_one),
          .z_mm = from.z + static_cast<int32_t>(distance_mm * cosine(heading) / trig_one),
          .gait = wander.gait};
}

}  // namespace troupe::cli
