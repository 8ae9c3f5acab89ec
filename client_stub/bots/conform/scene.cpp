#include "client_stub/bots/conform/scene.h"

#include <algorithm>

#include "shared/core/geometry.h"

namespace troupe::bots {

Scene::Scene(const Target& target, const ConformOptions& options)
    : Flock(int64_t{options.wait_s} * 1000), target_(target), options_(options) {}

ConnectionOptions Scene::login_of(Role role) const {
  ConnectionOptions login = target_.bot(static_cast<size_t>(role));
  login.client.create = Creation{.template_key = options_.template_key};
  return login;
}

Client& Scene::enter(Role role) {
  return *entered_.emplace_back(&join(login_of(role)));
}

Client& Scene::enter_beside(Role role, const Client& other) {
  Client& client = enter(role);
  const Rules& rules = content_of(client).rules;
  walk_near(client, own_state(other).motion.position,
            std::min(rules.reach_mm, rules.trade_reach_mm) / 2);
  // A crowded view is filled in over several frames.
  until("two neighbours to see each other", [&] {
    return client.replica().find(other.replica().self()) != nullptr &&
           other.replica().find(client.replica().self()) != nullptr;
  });
  return client;
}

void Scene::walk_near(Client& client, const Vec3& place, int32_t within_mm) {
  const auto away_mm = [&] { return ground_distance_mm(own_state(client).motion.position, place); };
  if (away_mm() <= within_mm) return;
  const Speeds& speeds = content_of(client).rules.speeds;
  // In legs, each of which ends well within the patience even at a swim or a laden walk.
  const int64_t leg_mm =
      int64_t{std::min(speeds.walk_mm_s, speeds.swim_mm_s)} * options_.wait_s / 2;
  constexpr int most_legs = 6;
  for (int leg = 0; leg < most_legs && away_mm() <= (most_legs - leg) * leg_mm; ++leg) {
    const auto short_mm = std::max<int64_t>(within_mm / 2, away_mm() - leg_mm);
    must(client, cmd::GoTo{place.x, place.z, static_cast<int32_t>(short_mm), Gait::sprint});
    until("a walk to end", [&] { return own_state(client).motion.speed_mm_s == 0; });
    if (away_mm() <= within_mm) return;
  }
  throw Skipped(
      fmt::format("There is no short, straight way to a place {} m off.", format_milli(away_mm())));
}

BareClient Scene::connect_bare() {
  const ConnectionOptions login = login_of(Role::actor);
  return {*this, login.address, login.stream};
}

msg::Hello Scene::hello_of(Role role) const {
  const ClientOptions client = login_of(role).client;
  return {.guest_secret = client.guest_secret, .token = client.token};
}

void Scene::require_refusal(Client& client, const Command& command, Error code) {
  const Reply reply = ask(client, command);
  require(reply.refusal && reply.refusal->code == code, "`{}` should give {}, but gave {}",
          name_of(command), name_of(code), describe(reply.refusal));
  require(!reply.refusal->message.empty(), "{} came without a message.", name_of(code));
}

PublicState Scene::seen_at(Client& witness, const Client& actor, Tick tick) {
  if (witness.replica().tick() < tick) catch_up(witness);
  const std::optional<PublicState> seen = witness.replica().state_at(actor.replica().self(), tick);
  require(seen.has_value(), "{} did not see {} at tick {}.", witness.sheet().name,
          actor.sheet().name, tick);
  return *seen;
}

void Scene::drop_item(Client& client, ItemId item) {
  dropped_.emplace_back(&client, item);
  const Reply reply = ask(client, cmd::Drop{item});
  if (reply.refusal && reply.refusal->code == Error::container_full) {
    throw Skipped(reply.refusal->message);
  }
  require(!reply.refusal, "`drop` was refused: {}", describe(reply.refusal));
}

void Scene::require_unbroken() const {
  for (const Client* client : entered_) {
    const ReplicaCounters& counters = client->replica().counters();
    require(counters.mismatches == 0, "{} of {} state hashes did not match.", counters.mismatches,
            counters.hashes_checked);
    require(client->counters().joins == 1 && client->status() != ClientStatus::offline,
            "{} lost the connection.", client->sheet().name);
  }
}

void Scene::clear_up() {
  for (const auto& [client, item] : dropped_) {
    catch_up(*client);
    if (sees_on_ground(*client, item)) must(*client, cmd::Take{item});
  }
  dropped_.clear();
  entered_.clear();
  disband();
}

const Content& content_of(const Client& client) {
  return *client.replica().content();
}

bool sees_on_ground(const Client& client, ItemId item) {
  const auto things = client.replica().things();
  return std::any_of(things.begin(), things.end(),
                     [&](const Thing* thing) { return thing->item == item; });
}

void require_closed(BareClient& client, Error code) {
  const auto closed = client.await<msg::Closed>("the server to close");
  require(closed.refusal && closed.refusal->code == code,
          "The server should close with {}, but gave {}", name_of(code), describe(closed.refusal));
  require(!closed.retry, "{} came with an invitation to retry.", name_of(code));
}

}  // namespace troupe::bots
