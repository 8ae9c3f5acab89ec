#include "tests/sim/marsh_player.h"

#include "shared/text/grammar.h"

namespace troupe::sim::marsh {
namespace {

constexpr auto town_lines = std::to_array<const char*>({"call quest",
                                                        "call quest",
                                                        "call quest",
                                                        "call commission",
                                                        R"(call buy {"item": "potion"})",
                                                        R"(call sell {"item": "pelt"})",
                                                        R"(call say {"text": "Hi"})",
                                                        R"(call shake {"who": "Ann"})",
                                                        R"(call shake {"who": "Bob"})",
                                                        R"(call invite {"who": "Bob"})",
                                                        "call join",
                                                        "call vanish",
                                                        "ride Cart",
                                                        "ride Cart",
                                                        "ride Horse",
                                                        "unsit",
                                                        "goto 2 2",
                                                        "goto bank",
                                                        "walk 45",
                                                        "follow Ann",
                                                        "stop",
                                                        "enter gate"});
constexpr auto wild_lines = std::to_array<const char*>(
    {"attack Wolf", "attack Wolf", "attack Wolf", "cast envenom Wolf", "follow Wolf", "take pelt",
     "drop log 1", "enter barrow", "enter barrow", "enter stairs", "enter gate"});

constexpr std::string_view whim_prefix = "Whim ";

}  // namespace

Player::Player(Run& run, Book& book, std::string name, const Pack& cached)
    : run_(run),
      book_(book),
      name_(std::move(name)),
      client_({.guest_secret = "the guest secret of " + name_,
               .follows_redirects = true,
               .name = name_,
               .create = Creation{.template_key = name_ == "Bob" ? "rogue" : "warrior"},
               .nonce = run.random.next(),
               .pack = cached,
               .replica = {.history_ticks = ticks_per_second, .max_changes = 0},
               .ping_every_ms = 500,
               .dead_after_ms = 1500,
               .first_retry_ms = 100,
               .longest_retry_ms = 400}) {}

void Player::dial(Fleet& fleet) {
  const std::optional<Fleet::Dialled> dialled = fleet.dial(client_);
  if (!dialled) return hang_up();
  connection_.emplace(Connection{dialled->link, Witness(run_, name_, dialled->chronicle)});
  client_.on_connected(run_.now_ms);
}

void Player::hang_up() {
  if (connection_) connection_->link->close(connection_->link->to_server);
  connection_.reset();
  client_.on_disconnected(run_.now_ms);
  take_answers();
}

void Player::receive() {
  if (!connection_) return;
  Pipe& pipe = connection_->link->to_client;
  while (const std::optional<Bytes> bytes = pipe.read(run_.now_ms)) feed(*connection_, *bytes);
  client_.update(run_.now_ms);
  if (pipe.has_ended() || client_.should_disconnect()) hang_up();
}

// Stops after each packet, so that every frame is checked.
void Player::feed(Connection& connection, std::span<const uint8_t> bytes) {
  while (!bytes.empty() && !run_.has_failed()) {
    const std::span<const uint8_t> before = bytes;
    if (!connection.reader.next(bytes))
      return run_.fail("protocol", "{} got a broken stream", name_);
    const uint64_t frames = client_.replica().counters().frames;
    client_.receive(before.first(before.size() - bytes.size()), run_.now_ms);
    if (client_.replica().counters().frames != frames) {
      connection.witness.on_frame(client_.replica(), connection.link->has_choked);
      check_frame();
    }
    take_answers();
  }
}

void Player::check_frame() {
  const Replica& replica = client_.replica();
  for (const PublicState* seen : replica.characters()) {
    if (seen->name.starts_with(whim_prefix))
      book_.on_whim_seen(name_, std::stoll(seen->name.substr(whim_prefix.size())));
    if (!seen->pose.riding) continue;
    const PublicState* mount = replica.find(seen->pose.riding.mount);
    if (mount == nullptr)
      return run_.fail("same state", "{} sees {} without its mount", name_, seen->name);
    if (mount->motion.speed_mm_s > 0) run_.count("seen: riders in motion");
  }
}

void Player::take_answers() {
  for (const Notice& notice : client_.take_notices()) {
    if (notice.topic == "whim") book_.on_whim_heard(name_, std::stoll(notice.data));
  }
  for (const Reply& reply : client_.take_replies()) {
    const auto asked = unanswered_.extract(reply.seq);
    if (asked.empty()) continue;
    const auto& [line, whim] = asked.mapped();
    run_.trace("{}: {}: {}", name_, line, reply.refusal ? reply.refusal->message : reply.result);
    run_.count(reply.refusal ? fmt::format("refused: {}", name_of(reply.refusal->code))
                             : "done: " + line.substr(0, line.find(" {")));
    if (whim != 0) book_.on_whim_answered(whim, reply);
    if (reply.result == R"({"stage":"done"})") book_.on_quest_done(name_);
  }
}

void Player::ask(const Asked& asked) {
  const Replica& replica = client_.replica();
  std::vector<Thing> things;
  for (const Thing* thing : replica.things()) things.push_back(*thing);
  const auto find_character = [&](std::string_view name) {
    const PublicState* found = replica.find(name);
    return found != nullptr ? found->entity : EntityId{};
  };
  const Result<Statement> statement =
      parse_statement({.content = *replica.content(),
                       .sheet = client_.sheet(),
                       .zone = replica.zone(),
                       .position = replica.find(replica.self())->motion.position,
                       .things = things,
                       .find_character = find_character},
                      asked.line);
  if (statement) unanswered_[client_.request(std::get<Command>(*statement)).value()] = asked;
}

void Player::play() {
  if (client_.status() != ClientStatus::playing || unanswered_.size() > 8 || !run_.random.one_in(3))
    return;
  if (run_.random.one_in(6)) {
    const uint32_t ending = run_.random.below(7);
    const int64_t token = book_.new_whim(ending >= 1 && ending <= 3);
    return ask({fmt::format(R"(call whim {{"token": {}, "ending": {}}})", token, ending), token});
  }
  const Replica& replica = client_.replica();
  ask({replica.content()->zones[replica.zone()].key == "town" ? run_.pick(town_lines)
                                                              : run_.pick(wild_lines)});
}

void Player::send(int32_t max_lag_ms) {
  if (connection_ && client_.has_outgoing())
    Network::carry(run_, max_lag_ms, connection_->link->to_server, client_.take_outgoing());
}

}  // namespace troupe::sim::marsh
