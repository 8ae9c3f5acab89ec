#include "server/api/json.h"
#include "server/api/router.h"
#include "server/api/routes.h"
#include "server/engine/staff_log.h"
#include "shared/core/utf8.h"

namespace troupe::api {
namespace {

using cluster::Cluster;

constexpr size_t max_listed_zones = 10'000;
constexpr int64_t drain_patience_ms = 4000;

Json node_json(const Node& node) {
  return {{"name", node.name},       {"address", node.address}, {"zones", node.zones},
          {"players", node.players}, {"admin", node.admin},     {"draining", node.is_draining}};
}

Node with_own_load(Engine& engine, Node node) {
  node.players = static_cast<int64_t>(engine.sessions().players());
  return node;
}

void respond_once_drained(Engine& engine, Cluster& cluster, int64_t until_ms,
                          const Respond& respond) {
  const bool is_drained = cluster.is_drained();
  if (!is_drained && engine.world().now.steady_ms < until_ms) {
    return cluster.after_ticks(
        1, [=, &engine, &cluster] { respond_once_drained(engine, cluster, until_ms, respond); });
  }
  respond_once_stored(
      engine, respond,
      json_response({{"name", cluster.roster().own_name()}, {"drained", is_drained}},
                    is_drained ? 200 : 202));
}

}  // namespace

Result<Job> list_nodes(const Node& self, const Call& /*call*/) {
  return [self](Engine& engine, const Respond& respond) {
    if (Cluster::of(engine) == nullptr) {
      Node alone = with_own_load(engine, self);
      for (const auto& [id, zone] : engine.world().zones) alone.zones.push_back(zone.address);
      std::ranges::sort(alone.zones);
      return respond(json_response({{"nodes", Json::array({node_json(alone)})}}));
    }
    respond_from_store(engine, respond, [own = with_own_load(engine, self)](Queries& store) {
      return store.cluster_view(max_listed_zones).map([&](ClusterView view) {
        Json nodes = Json::array();
        for (Node& node : view.nodes) {
          if (node.name == own.name) node.players = own.players;
          if (node.silent_ms < lease_ms) nodes.push_back(node_json(node));
        }
        return json_response({{"nodes", nodes}});
      });
    });
  };
}

Result<Job> drain_node(const Node& self, const Call& call) {
  TROUPE_TRY(Body(call.request.body, {}).check());
  return [name = call.subject, own_name = self.name, staff = call.caller.name](
             Engine& engine, const Respond& respond) {
    Cluster* cluster = Cluster::of(engine);
    if (name != own_name) {
      if (cluster != nullptr && cluster->roster().responsive(name) != nullptr)
        return respond(elsewhere('@' + name));
      return respond(error_response(
          404, {Error::not_found, fmt::format("No node named \"{}\" is alive.", printable(name))}));
    }
    if (cluster == nullptr)
      return respond(
          error_response({Error::expectation_failed, "A server on SQLite is the only node."}));
    const bool is_new = !cluster->is_draining();
    if (const Result<> begun = cluster->drain(); !begun)
      return respond(error_response(begun.error()));
    if (is_new)
      record_action(engine.world(), staff_cause(staff, "drain"), nullptr, {{"node", name}});
    respond_once_drained(engine, *cluster, engine.world().now.steady_ms + drain_patience_ms,
                         respond);
  };
}

}  // namespace troupe::api
