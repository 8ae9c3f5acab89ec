#include "server/rehearsal/stage.h"

#include <algorithm>

#include "server/store/sqlite/sqlite_store.h"
#include "server/world/statements.h"
#include "shared/core/utf8.h"

namespace troupe {
namespace {

constexpr Tick patience_ticks = Tick{60} * ticks_per_second;

// A flinch is none of the statement's doing.
bool is_under_way(const Character& character) {
  const Presence& presence = *character.presence;
  const ActionKind action = presence.state.pose.action.kind;
  return presence.controls.destination || presence.state.pose.airborne() ||
         (action != ActionKind::hit && is_busy(character));
}

}  // namespace

Result<std::unique_ptr<Stage>> Stage::open(Pack pack, uint64_t seed, ScriptLog log) {
  std::unique_ptr<Stage> stage(
      new Stage(std::move(pack), {.seed = seed, .script_log = std::move(log)}));
  Result<std::unique_ptr<Authenticator>> authenticator = make_authenticator({.guests = true});
  TROUPE_TRY(authenticator);
  stage->authenticator_ = std::move(*authenticator);
  Result<std::unique_ptr<Store>> store = open_memory_store();
  TROUPE_TRY(store);
  stage->store_ = std::move(*store);
  TROUPE_TRY(stage->start());
  return stage;
}

Result<> Stage::start() {
  engine_.reset();
  queue_.reset();
  Result<std::unique_ptr<Writer>> writer = store_->open_writer("server");
  TROUPE_TRY(writer);
  writer_ = std::move(*writer);
  const Result<StartingState> state = store_->queries().starting_state();
  TROUPE_TRY(state);
  queue_ = std::make_unique<StoreQueue>(*writer_, store_->queries());
  ++options_.seed;
  engine_ =
      std::make_unique<Engine>(pack_, options_, *state, now_, wires_, *queue_, *authenticator_);
  // The first reserves ids, and the second opens the zones.
  tick();
  tick();
  return {};
}

Result<> Stage::restart() {
  for (const auto& [name, actor] : actors_) {
    if (actor.wire != nullptr) actor.wire->closed = true;
  }
  TROUPE_TRY(start());
  return wait_until("the players to come back", [&] {
    return std::all_of(actors_.begin(), actors_.end(), [](const auto& entry) {
      return entry.second.client.status() == ClientStatus::playing;
    });
  });
}

void Stage::exchange(Actor& actor) {
  Client& client = actor.client;
  client.update(now_.steady_ms);
  if (actor.wire == nullptr) {
    if (!client.should_connect(now_.steady_ms)) return;
    actor.wire = &wires_.dial({"127.0.0.1", true});
    client.on_connected(now_.steady_ms);
  }
  Wires::Wire& wire = *actor.wire;
  if (!wire.to_client.empty()) client.receive(std::exchange(wire.to_client, {}), now_.steady_ms);
  for (Notice& notice : client.take_notices()) actor.notices.push_back(std::move(notice));
  const Bytes sent = client.take_outgoing();
  wire.to_server.insert(wire.to_server.end(), sent.begin(), sent.end());
  if (!wire.closed && !client.should_disconnect()) return;
  wire.cut = true;
  actor.wire = nullptr;
  client.on_disconnected(now_.steady_ms);
}

void Stage::tick() {
  now_.steady_ms += tick_ms;
  now_.wall_ms += tick_ms;
  for (auto& [name, actor] : actors_) exchange(actor);
  engine_->tick(now_);
  while (queue_->write(now_.wall_ms) || queue_->read()) {
  }
  for (auto& [name, actor] : actors_) exchange(actor);
}

Result<> Stage::wait_until(std::string_view what, const std::function<bool()>& done) {
  for (Tick waited = 0; !done(); ++waited) {
    if (waited == patience_ticks)
      return refuse(Error::timed_out, "Waited a minute in vain for {}.", what);
    tick();
  }
  return {};
}

Result<Stage::Actor*> Stage::join(const std::string& name, const std::string& account,
                                  Creation creation) {
  const std::string folded = fold_name(name);
  if (actors_.contains(folded))
    return refuse(Error::bad_request, "{} is already playing.", printable(name));
  Client client(
      {.guest_secret = "the secret of the account " + (account.empty() ? folded : account),
       .name = name,
       .create = std::move(creation),
       .nonce = ++last_nonce_,
       .pack = pack_});
  Actor& actor = actors_.emplace(folded, Actor{std::move(client)}).first->second;
  const Client& joining = actor.client;
  TROUPE_TRY(wait_until("a login", [&] {
    return joining.status() == ClientStatus::playing || joining.status() == ClientStatus::closed ||
           joining.join_refusal();
  }));
  if (joining.status() == ClientStatus::playing) return &actor;
  const Refusal why = joining.join_refusal() ? *joining.join_refusal() : *joining.close_refusal();
  if (actor.wire != nullptr) actor.wire->cut = true;
  actors_.erase(folded);
  return Refused(why);
}

Result<Stage::Actor*> Stage::find(const std::string& name) {
  const auto found = actors_.find(fold_name(name));
  if (found != actors_.end() && found->second.client.status() == ClientStatus::playing)
    return &found->second;
  return refuse(Error::disconnected, "{} is not playing.", printable(name));
}

// A verb can still fail when its result is due, and then only a notice says so.
Result<Reply> Stage::perform(Actor& actor, Character& character, const Command& command) {
  const size_t heard = actor.notices.size();
  const Result<uint64_t> seq = actor.client.request(command);
  TROUPE_TRY(seq);
  std::optional<Reply> reply;
  TROUPE_TRY(
      wait_until("a reply", [&] { return (reply = actor.client.take_reply(*seq)).has_value(); }));
  if (reply->refusal) return Refused(*reply->refusal);
  // A call has ended with its reply, whatever it has set going.
  TROUPE_TRY(wait_until("the command to end", [&] {
    return std::holds_alternative<cmd::Call>(command) ||
           (!is_under_way(character) && engine_->world().tick >= character.presence->busy_until);
  }));
  // What it caused reaches the clients once it is stored.
  tick();
  for (const Notice& notice : std::span(actor.notices).subspan(heard)) {
    if (notice.kind == "verb_failed")
      return Refused(Refusal{notice.error.value_or(Error::wrong_posture), notice.message});
  }
  return *reply;
}

Result<Reply> Stage::perform(const std::string& name, std::string_view line) {
  const Result<std::vector<std::string>> statements = split_statements(line);
  TROUPE_TRY(statements);
  Reply last;
  for (const std::string& text : *statements) {
    const Result<Actor*> actor = find(name);
    TROUPE_TRY(actor);
    Character& character = *find_by_handle(engine_->world(), name);
    const Result<Statement> statement =
        parse_for(engine_->world(), character, text, Naming::nearest);
    TROUPE_TRY(statement);
    const Command* command = std::get_if<Command>(&*statement);
    if (const auto* wait = std::get_if<Wait>(&*statement)) {
      for (Tick waited = 0; waited < wait->ticks; ++waited) tick();
    } else if (command == nullptr || std::holds_alternative<cmd::Quit>(*command)) {
      return refuse(Error::bad_request, "\"{}\" is not for a test.", printable(text));
    } else {
      Result<Reply> reply = perform(**actor, character, *command);
      TROUPE_TRY(reply);
      last = std::move(*reply);
    }
  }
  return last;
}

Result<> Stage::leave(const std::string& name) {
  const Result<Actor*> actor = find(name);
  TROUPE_TRY(actor);
  TROUPE_TRY((*actor)->client.request(cmd::Quit{}));
  TROUPE_TRY(wait_until("a player to leave", [&] {
    return (*actor)->wire == nullptr && find_by_handle(engine_->world(), name) == nullptr;
  }));
  actors_.erase(fold_name(name));
  tick();
  return {};
}

Result<> Stage::check() {
  tick();
  for (const auto& [name, actor] : actors_) {
    if (actor.client.replica().counters().mismatches > 0)
      return refuse(Error::unknown, "The client of {} fell out of step with the server.", name);
  }
  const Result<AuditReport> report = store_->audit();
  TROUPE_TRY(report);
  if (report->ok()) return {};
  return refuse(Error::unknown, "The audit failed: {}", report->problems.front());
}

}  // namespace troupe
