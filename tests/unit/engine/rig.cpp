#include "tests/unit/engine/rig.h"

#include <utility>

#include "server/authoring/load.h"
#include "server/store/sqlite/sqlite_store.h"
#include "shared/derive/activity.h"
#include "tests/support/village/village.h"

namespace troupe::test {

Pack pack_with(const std::string& toml) {
  std::vector<SourceFile> files = builtin_files();
  files.push_back({"more.toml", toml});
  const LoadedContent loaded = load_content(files);
  if (!loaded.pack) throw std::runtime_error(describe(loaded.errors.front()));
  return *loaded.pack;
}

Pack with_pebbles(const std::string& toml) {
  std::vector<SourceFile> files = builtin_files();
  for (SourceFile& file : files) {
    const size_t at = file.text.find("root_container = { max_items = 125");
    if (at != std::string::npos) file.text.replace(file.text.find("125", at), 3, "60000");
  }
  files.push_back({"more.toml", toml + R"(
[item.pebble]
weight = 0
[item.crate]
weight = 0
slot = "backpack"
container = { max_items = 60000, max_weight = 1000 })"});
  return load_content(files).pack.value();
}

std::string Player::sees_doing(std::string_view name) const {
  const PublicState* state = sees(name);
  if (state == nullptr) return "out of view";
  const Content& content = *client.replica().content();
  return content.states[activity(content, *state, client.replica().tick()).state].key;
}

ItemId Player::item(std::string_view key) const {
  return find(client.sheet(), key);
}

Error Player::closed_with() const {
  return client.close_refusal() ? client.close_refusal()->code : Error::unknown;
}

Rig::Rig() : authenticator_(must(make_authenticator({.guests = true}))) {
  static const Pack builtin = pack_with("");
  pack = builtin;
  start();
}

void Rig::TearDown() {
  shut_down();
  EXPECT_EQ(must(store_->audit()).problems, std::vector<std::string>{});
  for (const Player& player : players_)
    EXPECT_EQ(player.client.replica().counters().mismatches, 0U);
}

void Rig::start() {
  for (const Player& player : players_) {
    if (player.wire != nullptr) player.wire->closed = true;
  }
  engine.reset();
  queue_.reset();
  writer_.reset();
  store_.reset();
  disk_stalled = false;
  store_ = must(open_store(data_.path()));
  writer_ = open_writer("server");
  const StartingState state = must(store_->queries().starting_state());
  queue_ = std::make_unique<StoreQueue>(*writer_, store_->queries());
  ++options.seed;
  engine = std::make_unique<Engine>(pack, options, state, now, wires_, *queue_, *authenticator_);
}

void Rig::shut_down() {
  disk_stalled = false;
  engine->begin_shutdown();
  wait_until([&] { return engine->has_stopped(); });
}

ClientOptions Rig::login(const std::string& name, const std::string& account) {
  return {.guest_secret = "the long secret of " + (account.empty() ? name : account),
          .name = name,
          .create = Creation{},
          .nonce = ++last_nonce_,
          .pack = pack};
}

Player& Rig::connect(ClientOptions client_options) {
  return players_.emplace_back(Player{.client = Client(std::move(client_options))});
}

Wires::Wire& Rig::dial(Player& player) {
  player.wire = &wires_.dial(player.peer);
  player.client.on_connected(now.steady_ms);
  return *player.wire;
}

Player& Rig::join(const std::string& name, const std::string& account) {
  Player& player = connect(login(name, account));
  settle(player);
  return player;
}

void Rig::exchange(Player& player) {
  Client& client = player.client;
  client.update(now.steady_ms);
  if (player.wire == nullptr) {
    if (!player.online || !client.should_connect(now.steady_ms)) return;
    dial(player);
  }
  Wires::Wire& wire = *player.wire;
  if (player.reading && !wire.to_client.empty()) {
    // This runs twice a tick.
    const size_t count = std::min(wire.to_client.size(), player.bytes_per_tick / 2);
    client.receive(std::span(wire.to_client).first(count), now.steady_ms);
    wire.to_client.erase(wire.to_client.begin(),
                         wire.to_client.begin() + static_cast<ptrdiff_t>(count));
  }
  const Bytes sent = client.take_outgoing();
  wire.to_server.insert(wire.to_server.end(), sent.begin(), sent.end());
  if (player.online && !wire.closed && !client.should_disconnect()) return;
  wire.cut = true;
  player.wire = nullptr;
  client.on_disconnected(now.steady_ms);
}

void Rig::tick() {
  now.steady_ms += tick_ms;
  now.wall_ms += tick_ms;
  for (Player& player : players_) exchange(player);
  engine->tick(now);
  while (!disk_stalled && (queue_->write(now.wall_ms) || queue_->read())) {
  }
  for (Player& player : players_) exchange(player);
}

void Rig::wait(Tick ticks) {
  for (Tick waited = 0; waited < ticks; ++waited) tick();
}

void Rig::wait_until(const std::function<bool()>& done) {
  for (Tick waited = 0; !done(); ++waited) {
    if (waited == seconds(60)) throw std::runtime_error("waited a minute in vain");
    tick();
  }
}

void Rig::settle(const Player& player) {
  wait_until([&] {
    const Client& client = player.client;
    return client.status() == ClientStatus::playing || client.status() == ClientStatus::closed ||
           client.join_refusal();
  });
}

Reply Rig::reply_to(Player& player, uint64_t seq) {
  std::optional<Reply> reply;
  wait_until([&] { return (reply = player.client.take_reply(seq)).has_value(); });
  return *reply;
}

ItemId Rig::does(Player& player, const Command& command) {
  const Reply reply = reply_to(player, must(player.client.request(command)));
  if (reply.refusal) throw std::runtime_error("refused: " + reply.refusal->message);
  return reply.item;
}

ItemId Rig::change(std::string_view name, const Op& op) {
  ItemId made;
  engine->post([&](Engine& inside) {
    Transaction transaction(inside.world(), {"api", "test"});
    made = must(stage(transaction, *in_world(name), op)).item;
    must(transaction.commit());
  });
  tick();
  return made;
}

ItemId Rig::give_crate(Player& player, int32_t pebbles, const std::vector<Modifier>& modifiers) {
  const std::string name = player.self().name;
  change(name, op::Unequip{player.item("backpack")});
  const ItemId crate = change(name, op::Grant{{.key = "crate"}});
  change(name, op::Equip{{crate}});
  for (int32_t left = pebbles; left > 0; left -= 1000) {
    change(name,
           op::Grant{{.key = "pebble", .count = std::min(left, 1000), .modifiers = modifiers}});
  }
  wait_until(
      [&] { return player.client.sheet().items.size() == in_world(name)->inventory.size(); });
  return crate;
}

Character* Rig::in_world(std::string_view name) {
  for (const auto& [entity, character] : engine->world().present) {
    if (character->name() == name) return character;
  }
  return nullptr;
}

uint64_t Rig::ledger_rows() {
  return must(store_->audit()).ledger_rows;
}

CharacterRecord Rig::stored(std::string_view name) {
  return must(store_->queries().load_character(fold_name(name))).value();
}

std::unique_ptr<Writer> Rig::open_writer(const std::string& name) {
  return must(store_->open_writer(name));
}

}  // namespace troupe::test
