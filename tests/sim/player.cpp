#include "tests/sim/player.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "shared/cipher/system_cipher.h"
#include "shared/command/figure_of.h"
#include "shared/frames/frame.h"
#include "shared/sheet/properties.h"
#include "shared/sheet/stats.h"
#include "tests/sim/secrets.h"
#include "tests/sim/workload.h"

namespace troupe::sim {
namespace {

// Time runs on for the few ticks between a client's last frame and the server's last save.
constexpr int64_t effect_slack_ticks = 8;

int64_t ticks_left(const Sheet& sheet, const std::string& key) {
  for (const Effect& effect : sheet.effects) {
    if (effect.key == key) return effect.ticks_left;
  }
  return 0;
}

bool has_effects_of(const Sheet& sheet, const Sheet& other) {
  return std::all_of(other.effects.begin(), other.effects.end(), [&](const Effect& effect) {
    const Effect* same = find_effect(sheet, effect.key);
    return std::abs(ticks_left(sheet, effect.key) - effect.ticks_left) <= effect_slack_ticks &&
           (same == nullptr || same->stacks == effect.stacks);
  });
}

bool has_cooldowns_of(const Sheet& sheet, const Sheet& other) {
  return std::all_of(other.cooldowns.begin(), other.cooldowns.end(), [&](const auto& cooldown) {
    const auto same = sheet.cooldowns.find(cooldown.first);
    const int64_t left = same == sheet.cooldowns.end() ? 0 : same->second;
    return std::abs(left - cooldown.second) <= effect_slack_ticks;
  });
}

}  // namespace

ClientOptions Player::options_for(const std::string& owner, std::optional<Pack> cached) {
  return {.guest_secret = "the guest secret of " + owner,
          .follows_redirects = true,
          .name = name_,
          .create = Creation{},
          .nonce = nonce_,
          .pack = std::move(cached),
          .replica = {.history_ticks = ticks_per_second, .max_changes = 0},
          .ping_every_ms = 500,
          .dead_after_ms = 1500,
          .first_retry_ms = 100,
          .longest_retry_ms = 400,
          .datagram_cipher = run_.random.one_in(4) ? nullptr : system_cipher(),
          // A datagram may bring several.
          .before_frame = [this] {
            check_last_frame();
            return true;
          }};
}

Player::Player(Run& run, Model& model, std::string name, const std::string& owner,
               std::optional<Pack> cached)
    : run_(run),
      model_(model),
      name_(std::move(name)),
      nonce_(run.random.next()),
      born_ms_(run.now_ms),
      clock_start_ms_((int64_t{1} << 32) - run.now_ms - run.random.below(5000)),
      client_(options_for(owner, std::move(cached))) {
  run_.trace("{}: starts as {:016x}", name_, nonce_);
}

void Player::dial(Fleet& fleet) {
  const std::optional<Fleet::Dialled> dialled = fleet.dial(client_);
  if (!dialled) return client_.on_disconnected(now_ms());
  run_.trace("{}: connects as {:016x} {}", name_, nonce_, client_.node());
  connection_.emplace(Connection{dialled->link, dialled->airway, dialled->chronicle,
                                 Witness(run_, name_, dialled->chronicle),
                                 model_.hand_offs_of(name_)});
  version_at_dial_ = model_.book().latest_version(name_);
  client_.on_connected(now_ms());
}

void Player::receive() {
  if (!connection_) return;
  Pipe& pipe = connection_->link->to_client;
  while (const std::optional<Bytes> bytes = pipe.read(run_.now_ms)) feed(*connection_, *bytes);
  const uint64_t frames = client_.replica().counters().frames;
  while (const auto datagram = connection_->airway->receive(Airway::To::client)) {
    client_.receive_datagram(datagram->bytes, now_ms());
    check_last_frame();
  }
  run_.count("datagram: frames", client_.replica().counters().frames - frames);
  client_.update(now_ms());
  if (std::exchange(was_on_datagrams_, client_.is_on_datagrams()) && !was_on_datagrams_ &&
      client_.status() == ClientStatus::playing)
    run_.count("datagram: fallbacks");
  if (pipe.has_ended() || client_.should_disconnect()) hang_up();
}

// Stops after each packet, so that every state that the client passes through is checked.
void Player::feed(Connection& connection, std::span<const uint8_t> bytes) {
  while (!bytes.empty() && !run_.has_failed()) {
    const std::span<const uint8_t> before = bytes;
    const auto packet = connection.reader.next(bytes);
    if (!packet) return run_.fail("protocol", "{} got a broken stream", name_);
    if (*packet) check_secret(secret_in_packet(model_.recipes(), (*packet)->payload));
    client_.receive(before.first(before.size() - bytes.size()), now_ms());
    check_last_frame();
    connection.has_played |= client_.status() == ClientStatus::playing;
    check_secret(secret_of_another(model_.recipes(), client_));
    if (std::exchange(chest_revision_, client_.chest_revision()) != client_.chest_revision())
      check_chest();
    if (std::exchange(sheet_revision_, client_.sheet_revision()) != client_.sheet_revision())
      check_items(version_at_dial_);
    take_replies();
  }
  for (const Notice& notice : client_.take_notices()) {
    run_.trace("{}: notice {}: {}", name_, notice.kind, notice.message);
    run_.count("notice: " + notice.kind);
  }
}

void Player::check_last_frame() {
  Replica& replica = client_.replica();
  if (std::exchange(checked_frames_, replica.counters().frames) == replica.counters().frames)
    return;
  // A connection that is ending gets its last replies without a frame.
  if (connection_->has_early_reply) run_.fail("order", "{} got a reply before its frame", name_);
  connection_->witness.on_frame(replica, connection_->link->has_choked);
  check_secret(secret_in_view(model_.recipes(), replica));
}

void Player::take_replies() {
  for (const Reply& reply : client_.take_replies()) {
    run_.trace("{}: #{} {}", name_, reply.seq, reply.refusal ? reply.refusal->message : "done");
    if (unanswered_.erase(reply.seq) == 0)
      run_.fail("once", "{} got a second reply to #{}", name_, reply.seq);
    if (connection_ && !reply.refusal && reply.tick > client_.replica().tick())
      connection_->has_early_reply = true;
    // A restart answers a `quit` that it cut off, and the player is back in the world.
    if (reply.refusal && reply.seq == last_asked_) quitting_ = false;
    if (const size_t shown_in = model_.on_reply(nonce_, reply); shown_in > version_)
      check_items(shown_in);
  }
}

void Player::check_items(size_t least_version) {
  const Sheet& sheet = client_.sheet();
  model_.referee().check_stacks(sheet);
  const std::optional<size_t> version = model_.book().find_version(
      name_, sheet.items, sheet.currencies, std::max(version_, least_version));
  if (!version)
    run_.fail("acknowledged", "{} is shown items or money that are not on disk, or are stale",
              name_);
  version_ = version.value_or(version_);
}

void Player::check_chest() {
  const ChestView& view = client_.chest();
  if (view.chest.empty()) return;
  size_t& last = chest_versions_[view.chest];
  const std::optional<size_t> version =
      model_.book().find_version(model_.chest_name(name_, view.chest), view.items, {}, last);
  if (!version)
    run_.fail("acknowledged", "{} is shown a {} that is not on disk, or is stale", name_,
              view.chest);
  last = version.value_or(last);
  run_.count("seen: chest views");
}

void Player::check_secret(std::string_view key) {
  if (!key.empty()) run_.fail("secret", "{} was sent the property {}", name_, key);
}

void Player::hang_up() {
  if (connection_) {
    check_redirect(*connection_);
    connection_->link->close(connection_->link->to_server);
  }
  connection_.reset();
  client_.on_disconnected(now_ms());
  take_replies();
  check_refusal();
}

// Such a client sends its transient commands again, so the node that ran them must be done with it.
void Player::check_redirect(const Connection& connection) {
  if (!connection.has_played || !client_.is_changing_login()) return;
  run_.count("client: redirected in play");
  if (model_.hand_offs_of(name_) == connection.hand_offs_at_dial)
    run_.fail("redirect", "{} was sent on before a commit had handed it over", name_);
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

bool Player::can_ask() const {
  return client_.status() == ClientStatus::playing && !quitting_ && unanswered_.size() <= 12;
}

void Player::reach_for(ItemId item) {
  if (can_ask()) ask(cmd::Take{item});
}

void Player::play() {
  if (!can_ask()) return;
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
  if (connection_) {
    Network::carry(run_, max_lag_ms, connection_->link->to_server, client_.take_outgoing());
    Airway& airway = *connection_->airway;
    if (Bytes datagram = client_.take_datagram(now_ms()); !datagram.empty())
      airway.send(Airway::To::server, {std::move(datagram), airway.port()});
  }
  if (const std::optional<Refusal>& refusal = client_.join_refusal())
    run_.fail("recovers", "{} may not join: {}", name_, refusal->message);
}

void Player::vanish() {
  client_.close();
  hang_up();
}

bool Player::is_at_rest() const {
  // Poison would go on hurting between the last frame and the last save.
  return client_.status() == ClientStatus::playing && unanswered_.empty() && !quitting_ &&
         find_effect(client_.sheet(), "poison") == nullptr && connection_ &&
         !connection_->link->broken &&
         client_.replica().tick() + max_silent_ticks + 3 >=
             std::ssize(connection_->chronicle->scenes);
}

void Player::check_view() {
  const Replica& replica = client_.replica();
  if (connection_) connection_->witness.check_sees_everyone_near(replica);
  if (replica.find(replica.self())->figure != figure_of(*replica.content(), client_.sheet()))
    run_.fail("same look", "{} is not shown in what the sheet wears", name_);
}

void Player::check_open_chest(const std::string& open) {
  ChestView truth{open};
  if (!open.empty()) {
    const Audience audience = open.starts_with("coffer") ? Audience::everyone : Audience::owner;
    for (Item& item : model_.book().items_of(model_.chest_name(name_, open)))
      truth.items.push_back(seen_by(*client_.replica().content(), audience, std::move(item)));
    run_.count("seen: chests open at the end");
  }
  if (client_.chest() != truth) {
    run_.fail("same chest", "{} sees {} items in \"{}\", not {} in \"{}\"", name_,
              client_.chest().items.size(), client_.chest().chest, truth.items.size(), open);
  }
}

void Player::check_zone(StartingState stored) {
  const Content& content = *client_.replica().content();
  const std::string address =
      zone_address(content.zones[client_.replica().zone()].key, client_.instance());
  if (client_.zone_properties() != readable_properties(content, PropertyOwner::zone,
                                                       Audience::everyone,
                                                       stored.zone_properties[address]))
    run_.fail("survives", "{} does not see the zone's stored properties", name_);
}

void Player::check_sheet(const Sheet& whole) {
  const Sheet stored = seen_by_owner(*client_.replica().content(), whole);
  const Sheet shown = client_.current_sheet();
  if (shown.items != stored.items || shown.base != stored.base || shown.looks != stored.looks ||
      shown.tags != stored.tags || shown.currencies != stored.currencies ||
      shown.properties != stored.properties)
    run_.fail("survives", "the sheet of {} is not the stored one", name_);
  if (shown.vitals != stored.vitals) {
    run_.fail("survives", "the vitals of {} are {}, and not the stored {}", name_, shown.vitals,
              stored.vitals);
  }
  if (!has_effects_of(shown, stored) || !has_effects_of(stored, shown))
    run_.fail("survives", "the effects of {} are not the stored ones", name_);
  if (!has_cooldowns_of(shown, stored) || !has_cooldowns_of(stored, shown))
    run_.fail("survives", "the cooldowns of {} are not the stored ones", name_);
}

void Player::count_totals() {
  run_.count("client: joins", client_.counters().joins);
  run_.count("client: resent requests", client_.counters().resent);
  run_.count("seen: frames", client_.replica().counters().frames);
  run_.count("seen: state hashes", client_.replica().counters().hashes_checked);
}

}  // namespace troupe::sim
