#include "tests/sim/staff_cast.h"

#include "server/api/json.h"
#include "shared/text/grammar.h"

namespace troupe::sim::staff {
namespace {

constexpr auto errand_lines = std::to_array<const char*>(
    {"drop lantern", "take lantern", "drop ruby 1", "take ruby", "put lantern vault",
     "put ruby vault 1", "put ruby bank 1", "open vault", "open bank", "put ruby root 1",
     "perform sell_ruby", "perform buy_ruby", "use tonic", "equip lantern"});

ClientOptions any_login(Run& run, const Pack& cached) {
  ClientOptions options{.follows_redirects = true,
                        .nonce = run.random.next(),
                        .pack = cached,
                        .replica = {.history_ticks = ticks_per_second, .max_changes = 0},
                        .ping_every_ms = 500,
                        .dead_after_ms = 1500,
                        .first_retry_ms = 100,
                        .longest_retry_ms = 400};
  const bool is_guest = run.random.one_in(2);
  (is_guest ? options.guest_secret : options.token) = run.pick(is_guest ? secrets : tokens);
  if (run.random.one_in(6)) return options;
  options.name = run.pick(name_pool);
  options.create = Creation{.template_key = "knight"};
  return options;
}

}  // namespace

std::vector<std::string> all_accounts() {
  std::vector<std::string> accounts(tokens.begin(), tokens.end());
  for (const char* secret : secrets) accounts.push_back(account_of_guest(secret).value());
  return accounts;
}

Player::Player(Run& run, const Pack& cached) : run_(run), client_(any_login(run, cached)) {
  if (client_.delete_character(run.pick(name_pool))) ++account_changes_;
}

void Player::step(Fleet& fleet, bool busy) {
  if (link_) receive();
  if (!link_ && client_.should_connect(run_.now_ms)) {
    if (const auto dialled = fleet.dial(client_)) link_ = dialled->link;
    link_ ? client_.on_connected(run_.now_ms) : hang_up();
  }
  for (const AccountAnswer& answer : client_.take_account_answers()) {
    if (account_changes_-- == 0) run_.fail("once", "a change of an account was answered twice");
    if (!answer.refusal) run_.count(answer.name.empty() ? "done: link" : "done: delete");
  }
  client_.take_replies();
  if (busy && client_.status() == ClientStatus::playing) play();
  if (link_ && client_.has_outgoing())
    Network::carry(run_, fleet.machine().max_lag_ms, link_->to_server, client_.take_outgoing());
  if (client_.replica().counters().mismatches > 0) run_.fail("same state", "a hash did not match");
  if (!is_done()) return;
  client_.close();
  hang_up();
}

void Player::receive() {
  const std::string name = client_.sheet().name;
  while (const std::optional<Bytes> bytes = link_->to_client.read(run_.now_ms))
    client_.receive(*bytes, run_.now_ms);
  if (!name.empty() && name != client_.sheet().name) run_.count("seen: its own new name");
  client_.update(run_.now_ms);
  if (link_->to_client.has_ended() || client_.should_disconnect()) hang_up();
}

void Player::hang_up() {
  if (link_) link_->close(link_->to_server);
  link_.reset();
  client_.on_disconnected(run_.now_ms);
}

void Player::play() {
  if (run_.random.one_in(120) && client_.link(run_.pick(tokens))) return void(++account_changes_);
  if (client_.unanswered() > 8 || !run_.random.one_in(2)) return;
  const Replica& replica = client_.replica();
  std::vector<Thing> things;
  for (const Thing* thing : replica.things()) things.push_back(*thing);
  const Result<Statement> statement =
      parse_statement({.content = *replica.content(),
                       .sheet = client_.sheet(),
                       .zone = replica.zone(),
                       .position = replica.find(replica.self())->motion.position,
                       .things = things,
                       .find_character = [](std::string_view /*name*/) { return EntityId{}; },
                       .in_chest = client_.chest().items},
                      run_.pick(errand_lines));
  if (statement) client_.request(std::get<Command>(*statement));
}

bool Player::is_done() const {
  return client_.status() == ClientStatus::closed ||
         (client_.status() == ClientStatus::lobby && account_changes_ == 0);
}

bool Player::is_at_rest() const {
  return client_.status() == ClientStatus::playing && client_.unanswered() == 0 &&
         account_changes_ == 0;
}

std::string Player::describe() const {
  return fmt::format(
      "the client of \"{}\" has status {}, and waits for {} replies and {} changes: {}",
      client_.sheet().name, static_cast<int>(client_.status()), client_.unanswered(),
      account_changes_, client_.close_refusal().value_or(Refusal{}).message);
}

std::string Office::start(std::string method, std::string target, std::string body) {
  const std::string key = fmt::format("call-{}", calls_.size());
  calls_.push_back(
      {{std::move(method), std::move(target), key, std::move(body), admin_authorization}});
  return key;
}

std::string Office::transact(const std::string& ops) {
  return start("POST", "/v1/transactions",
               fmt::format(R"({{"reason": "errand", "ops": [{}]}})", ops));
}

std::string Office::any_name(bool deleted) {
  const std::vector<std::string> known = book_.names(deleted);
  return known.empty() || run_.random.one_in(6) ? run_.pick(name_pool) : run_.pick(known);
}

void Office::erase(const std::string& account) {
  start("DELETE", "/v1/accounts/" + api::percent_encoded(account));
}

void Office::start_any() {
  const uint32_t roll = run_.random.below(40);
  const std::string name = any_name();
  const std::string other = any_name();
  const std::string path = "/v1/characters/" + api::percent_encoded(name);
  const uint64_t item = ItemId(run_.pick(book_.items())).value;
  const std::string account = run_.pick(all_accounts());
  const std::string new_name = run_.pick(name_pool);
  if (roll < 8) {
    book_.expect_gift(
        transact(fmt::format(
            R"({{"op": "grant", "character": "{0}", "item": "lantern", "modifiers": [{{"attribute": "int", "flat": {1}}}]}},)"
            R"({{"op": "grant", "character": "{0}", "item": "ruby", "count": 3}},)"
            R"({{"op": "add_base", "character": "{2}", "attribute": "str", "amount": 1}})",
            name, calls_.size() + 1, other)),
        name);
  } else if (roll < 14) {
    transact(fmt::format(R"({{"op": "take", "id": "{}", "count": 1}})", item));
  } else if (roll < 18) {
    transact(
        fmt::format(R"({{"op": "transfer", "id": "{}", "to": "{}", "count": 1}})", item, name));
  } else if (roll < 20) {
    transact(fmt::format(
        R"({{"op": "take", "id": "{}"}}, {{"op": "pay", "to": "{}", "currency": "gold", "amount": 5}})",
        item, name));
  } else if (roll < 27) {
    start("POST", path + "/rollback",
          fmt::format(R"({{"to": "{}"}})",
                      api::timestamp(start_ms_ + run_.random.below(run_.now_ms + 1))));
  } else if (roll < 32) {
    start("PATCH", path, fmt::format(R"({{"name": "{}"}})", new_name));
  } else if (roll < 34) {
    start(
        "PATCH", path,
        fmt::format(R"({{"account": "{}", "name": "{}"}})", account, roll == 32 ? name : new_name));
  } else if (roll < 36) {
    start("DELETE", path);
  } else if (roll < 39) {
    start("POST", fmt::format("/v1/characters/{}/undelete", api::percent_encoded(any_name(true))));
  } else {
    erase(account);
  }
}

void Office::step(Fleet& fleet) {
  for (Call& call : calls_) {
    Server* server = call.done || run_.now_ms < call.due_ms ? nullptr : fleet.any_server();
    if (server == nullptr) continue;
    call.due_ms = run_.now_ms + run_.random.between(300, 1000);
    server->api().handle(call.request, [this, &call](const http::Response& response) {
      const http::Request& request = call.request;
      run_.trace("office: {} {} {} gives {} {}", request.method, request.target, request.body,
                 response.status, response.body);
      if (api::is_transient(response)) return;
      if (response.status >= 300 && response.status != 404 && response.status != 422)
        run_.fail("protocol", "{} gave {}", request.target, response.body);
      if (!book_.has_answer(request.idempotency_key))
        run_.fail("acknowledged", "{} was answered before it was on disk", request.target);
      call.done = response.status != 202;
    });
  }
}

bool Office::is_at_rest() const {
  return std::all_of(calls_.begin(), calls_.end(), [](const Call& call) { return call.done; });
}

void Reader::step(Fleet& fleet) {
  if (connection_ && connection_->waits) return;
  if (connection_ && connection_->stream) {
    connection_->waits = true;
    // Its end is the sink's too.
    return connection_->stream->pull(
        [this, &connection = *connection_](const http::Stream::Piece& piece) {
          connection.waits = false;
          take(piece.text);
        });
  }
  Server* server = fleet.any_server();
  if (server == nullptr) return;
  connection_ = std::make_shared<Connection>();
  server->api().handle({.method = "GET",
                        .target = "/v1/events?after=0",
                        .authorization = admin_authorization,
                        .last_event_id = ids_.empty() ? "" : std::to_string(ids_.back())},
                       [weak = std::weak_ptr(connection_)](const http::Response& response) {
                         if (const auto connection = weak.lock())
                           *connection = {response.stream, false};
                       });
}

void Reader::take(const std::string& text) {
  text_ += text;
  for (size_t at = 0; at < text.size(); at = text.find("\n\n", at) + 2)
    ids_.push_back(std::stoull(text.substr(at + std::string_view("id: ").size(), 20)));
}

}  // namespace troupe::sim::staff
