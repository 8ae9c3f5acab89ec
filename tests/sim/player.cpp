#include "tests/sim/player.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "shared/command/figure_of.h"
#include "tests/sim/workload.h"

namespace troupe::sim {
namespace {

// Time runs on for the few ticks between a client's last frame and the server's last save.
constexpr int64_t effect_slack_ticks = 8;

ClientOptions options_for(const std::string& name, uint64_t nonce, std::optional<Pack> cached) {
  return {.guest_secret = "the guest secret of " + name,
          .name = name,
          .create = Creation{},
          .nonce = nonce,
          .pack = std::move(cached),
          .replica = {.history_ticks = ticks_per_second, .max_changes = 0},
          .ping_every_ms = 500,
          .dead_after_ms = 1500,
          .first_retry_ms = 100,
          .longest_retry_ms = 400};
}

int64_t ticks_left(const Sheet& sheet, const std::string& key) {
  for (const Effect& effect : sheet.effects) {
    if (effect.key == key) return effect.ticks_left;
  }
  return 0;
}

bool has_effects_of(const Sheet& sheet, const Sheet& other) {
  return std::all_of(other.effects.begin(), other.effects.end(), [&](const Effect& effect) {
    return std::abs(ticks_left(sheet, effect.key) - effect.ticks_left) <= effect_slack_ticks;
  });
}

}  // namespace

Player::Player(Run& run, Model& model, std::string name, std::optional<Pack> cached)
    : run_(run),
      model_(model),
      name_(std::move(name)),
      nonce_(run.random.next()),
      born_ms_(run.now_ms),
      clock_start_ms_((int64_t{1} << 32) - run.now_ms - run.random.below(5000)),
      client_(options_for(name_, nonce_, std::move(cached))) {
  run_.trace("{}: starts as {:016x}", name_, nonce_);
}

void Player::connect(std::shared_ptr<Link> link, std::shared_ptr<Chronicle> chronicle) {
  run_.trace("{}: connects as {:016x}", name_, nonce_);
  connection_.emplace(Connection{std::move(link), Witness(run_, name_, std::move(chronicle))});
  version_at_dial_ = model_.book().latest_version(name_);
  client_.on_connected(now_ms());
}

void Player::receive() {
  if (!connection_) return;
  Pipe& pipe = connection_->link->to_client;
  while (const std::optional<Bytes> bytes = pipe.read(run_.now_ms)) feed(*connection_, *bytes);
  client_.update(now_ms());
  if (pipe.has_ended() || client_.should_disconnect()) hang_up();
}

// Stops after each packet, so that every state that the client passes through is checked.
void Player::feed(Connection& connection, std::span<const uint8_t> bytes) {
  while (!bytes.empty() && !run_.has_failed()) {
    const std::span<const uint8_t> before = bytes;
    if (!connection.reader.next(bytes)) run_.fail("protocol", "{} got a broken stream", name_);
    const uint64_t frames = client_.replica().counters().frames;
    client_.receive(before.first(before.size() - bytes.size()), now_ms());
    if (client_.replica().counters().frames != frames)
      connection.witness.on_frame(client_.replica());
    if (std::exchange(sheet_revision_, client_.sheet_revision()) != client_.sheet_revision())
      check_items(version_at_dial_);
    take_replies();
  }
  for (const Notice& notice : client_.take_notices()) {
    run_.trace("{}: notice {}: {}", name_, notice.kind, notice.message);
    run_.count("notice: " + notice.kind);
  }
}

void Player::take_replies() {
  for (const Reply& reply : client_.take_replies()) {
    run_.trace("{}: #{} {}", name_, reply.seq, reply.refusal ? reply.refusal->message : "done");
    if (unanswered_.erase(reply.seq) == 0)
      run_.fail("once", "{} got a second reply to #{}", name_, reply.seq);
    // A restart answers a `quit` that it cut off, and the player is back in the world.
    if (reply.refusal && reply.seq == last_asked_) quitting_ = false;
    if (const size_t shown_in = model_.on_reply(nonce_, reply); shown_in > version_)
      check_items(shown_in);
  }
}

void Player::check_items(size_t least_version) {
  const std::optional<size_t> version =
      model_.book().find_version(name_, client_.sheet().items, std::max(version_, least_version));
  if (!version)
    run_.fail("acknowledged", "{} is shown items that are not on disk, or are stale", name_);
  version_ = version.value_or(version_);
}

void Player::hang_up() {
  if (connection_) connection_->link->close(connection_->link->to_server);
  connection_.reset();
  client_.on_disconnected(now_ms());
  take_replies();
  check_refusal();
}

void Player::check_refusal() {
  const std::optional<Refusal>& why = client_.close_refusal();
  run_.trace("{}: {:016x} is disconnected: {}", name_, nonce_, why ? why->message : "it left");
  if (!why) return;
  run_.count(fmt::format("closed: {}", name_of(why->code)));
  constexpr std::array expected = {
      Error::disconnected,  Error::timed_out,           Error::replaced,
      Error::shutting_down, Error::storage_unavailable, Error::kicked};
  if (std::find(expected.begin(), expected.end(), why->code) == expected.end())
    run_.fail("protocol", "{} was disconnected: {}", name_, why->message);
}

void Player::play() {
  if (client_.status() != ClientStatus::playing || quitting_ || unanswered_.size() > 12) return;
  if (run_.random.one_in(40)) client_.send_input(choose_input(run_, client_));
  if (!run_.random.one_in(4)) return;
  do {
    ask(choose_command(run_, client_));
  } while (run_.random.one_in(4));
}

void Player::quit() {
  if (client_.status() == ClientStatus::playing && !std::exchange(quitting_, true))
    ask(cmd::Quit{});
}

void Player::ask(const Command& command) {
  const uint64_t seq = client_.request(command).value();
  run_.trace("{}: #{} {}", name_, seq, name_of(command));
  unanswered_.insert(seq);
  last_asked_ = seq;
  model_.on_request(name_, nonce_, seq, command, client_.trade());
}

void Player::send(int32_t max_lag_ms) {
  if (connection_)
    Network::carry(run_, max_lag_ms, connection_->link->to_server, client_.take_outgoing());
  if (const std::optional<Refusal>& refusal = client_.join_refusal())
    run_.fail("recovers", "{} may not join: {}", name_, refusal->message);
}

void Player::vanish() {
  client_.close();
  hang_up();
}

bool Player::is_at_rest() const {
  return client_.status() == ClientStatus::playing && unanswered_.empty() && !quitting_ &&
         connection_ && !connection_->link->broken;
}

void Player::check_view() {
  const Replica& replica = client_.replica();
  if (connection_) connection_->witness.check_sees_everyone_near(replica);
  if (replica.find(replica.self())->figure != figure_of(*replica.content(), client_.sheet()))
    run_.fail("same look", "{} is not shown in what the sheet wears", name_);
}

void Player::check_sheet(const Sheet& stored) {
  const Sheet shown = client_.current_sheet();
  const bool vitals_agree = std::equal(  // one point may have regenerated
      shown.vitals.begin(), shown.vitals.end(), stored.vitals.begin(), stored.vitals.end(),
      [](const auto& a, const auto& b) { return std::abs(a.second - b.second) <= 1; });
  if (shown.items != stored.items || shown.base != stored.base || shown.looks != stored.looks)
    run_.fail("survives", "the sheet of {} is not the stored one", name_);
  if (!vitals_agree || !has_effects_of(shown, stored) || !has_effects_of(stored, shown))
    run_.fail("survives", "the vitals or effects of {} are not the stored ones", name_);
}

void Player::count_totals() {
  run_.count("client: joins", client_.counters().joins);
  run_.count("client: resent requests", client_.counters().resent);
  run_.count("seen: frames", client_.replica().counters().frames);
  run_.count("seen: state hashes", client_.replica().counters().hashes_checked);
}

}  // namespace troupe::sim
