#include "client_stub/cli/queries.h"

#include <algorithm>

#include "shared/core/utf8.h"
#include "shared/names/names.h"

namespace troupe::cli {
namespace {

Who who_is_in(const Replica& replica) {
  Who who;
  for (const PublicState* state : replica.characters()) {
    if (!state->corpse) who.names.push_back(state->name);
  }
  std::sort(who.names.begin(), who.names.end());
  return who;
}

Ground ground_of(const Replica& replica) {
  Ground ground;
  for (const Thing* thing : replica.things()) ground.things.push_back(*thing);
  for (const PublicState* state : replica.characters()) {
    if (state->corpse) ground.corpses.push_back(*state);
  }
  return ground;
}

Result<> reach_tick(Link& link, Tick tick) {
  const Replica& replica = link.client().replica();
  if (tick - replica.tick() > max_look_ahead_ticks) {
    return refuse(Error::bad_request, "It is tick {}, and `look` waits at most {} ticks for {}.",
                  replica.tick(), max_look_ahead_ticks, tick);
  }
  TROUPE_TRY(link.pass_ticks(tick - replica.tick()));
  if (tick < replica.oldest_tick() || tick > replica.tick()) {
    return refuse(Error::not_found, "Tick {} is not among those this client remembers, {} to {}.",
                  tick, replica.oldest_tick(), replica.tick());
  }
  return {};
}

Result<Reading> look(Link& link, const Query& query) {
  const Replica& replica = link.client().replica();
  if (query.at) TROUPE_TRY(reach_tick(link, *query.at));
  const Tick tick = query.at.value_or(replica.tick());
  const std::string& name = query.name.empty() ? link.client().sheet().name : query.name;
  const std::string wanted = fold_name(name);
  const std::vector<PublicState> states = replica.characters_at(tick);
  // Entities rise with time, so this meets the newest corpse first.
  const auto found = std::find_if(states.rbegin(), states.rend(), [&](const PublicState& state) {
    return fold_name(state.corpse ? "corpse of " + state.name : state.name) == wanted;
  });
  if (found != states.rend()) return *found;
  return refuse(Error::not_found, "Nobody named \"{}\" is in view at tick {}.", printable(name),
                tick);
}

Result<Reading> paperdoll(const Client& client) {
  const PublicState* self = client.replica().find(client.replica().self());
  if (self == nullptr) return refuse(Error::not_found, "Your character is not in view.");
  return Paperdoll{client.current_sheet(), self->figure};
}

}  // namespace

Result<Reading> answer(Link& link, const Query& query) {
  if (query.kind != Query::Kind::help) TROUPE_TRY(link.catch_up());
  Client& client = link.client();
  switch (query.kind) {
    case Query::Kind::sheet:
      return client.current_sheet();
    case Query::Kind::paperdoll:
      return paperdoll(client);
    case Query::Kind::who:
      return who_is_in(client.replica());
    case Query::Kind::look:
      return look(link, query);
    case Query::Kind::events:
      return client.replica().take_events();
    case Query::Kind::ground:
      return ground_of(client.replica());
    case Query::Kind::offers:
      return client.trade();
    case Query::Kind::chest:
      return OpenChest{client.replica().zone(), client.chest()};
    case Query::Kind::zone:
      return ZoneView{.zone = client.replica().content()->zones[client.replica().zone()].key,
                      .instance = client.instance(),
                      .properties = client.zone_properties()};
    case Query::Kind::catalog:
      return *client.pack();
    case Query::Kind::help:
      break;
  }
  return statement_usages();
}

EntityId find_living(const Replica& replica, std::string_view name) {
  const std::string wanted = fold_name(name);
  const PublicState* found =
      replica.nearest([&](const PublicState& state) { return fold_name(state.name) == wanted; });
  return found != nullptr ? found->entity : EntityId{};
}

}  // namespace troupe::cli
