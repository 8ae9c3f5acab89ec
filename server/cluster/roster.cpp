#include "server/cluster/roster.h"

#include <algorithm>
#include <tuple>

namespace troupe::cluster {
namespace {

// A view is up to a beat old, and so was each node's last beat then.
constexpr int64_t unresponsive_ms = 2 * beat_ms + beat_ms * 3 / 4;

bool has(const std::vector<std::string>& zones, const std::string& zone) {
  return std::ranges::find(zones, zone) != zones.end();
}

template <class Rank>
const Node* lowest(const std::vector<const Node*>& nodes, const Rank& rank) {
  const auto best =
      std::ranges::min_element(nodes, {}, [&](const Node* node) { return rank(*node); });
  return best != nodes.end() ? *best : nullptr;
}

}  // namespace

Roster::Roster(std::string own_name, ClusterView view)
    : own_name_(std::move(own_name)), view_(std::move(view)) {}

void Roster::update(ClusterView view) {
  view_ = std::move(view);
}

void Roster::pass_time(int64_t ms) {
  for (Node& node : view_.nodes) node.silent_ms += node.name == own_name_ ? 0 : ms;
}

Node* Roster::find(const std::string& name) {
  const auto node = std::ranges::find(view_.nodes, name, &Node::name);
  return node != view_.nodes.end() ? &*node : nullptr;
}

const Node* Roster::responsive(const std::string& name) const {
  const auto node = std::ranges::find(view_.nodes, name, &Node::name);
  return node != view_.nodes.end() && node->silent_ms < unresponsive_ms ? &*node : nullptr;
}

std::vector<const Node*> Roster::takers() const {
  std::vector<const Node*> takers;
  for (const Node& node : view_.nodes) {
    if (node.silent_ms < unresponsive_ms && !node.is_draining) takers.push_back(&node);
  }
  return takers;
}

bool Roster::has_other_takers() const {
  return std::ranges::any_of(takers(), [&](const Node* node) { return node->name != own_name_; });
}

std::string Roster::holder_of(const std::string& zone) const {
  for (const Node& node : view_.nodes) {
    if (has(node.zones, zone)) return node.name;
  }
  return {};
}

void Roster::note_holder(const std::string& zone, const std::string& node) {
  for (Node& each : view_.nodes) std::erase(each.zones, zone);
  if (Node* holder = find(node)) holder->zones.push_back(zone);
}

std::vector<std::string> Roster::share_of_free_zones(const Content& content) const {
  Roster planned = *this;
  std::vector<std::string> share;
  for (const ZoneDef& zone : content.zones) {
    if (zone.instanced || !holder_of(zone.key).empty()) continue;
    // A draining node with nobody to turn to still serves.
    const std::string node = takers().empty() ? own_name_ : planned.best_for(zone.key);
    planned.note_holder(zone.key, node);
    if (node == own_name_) share.push_back(zone.key);
  }
  return share;
}

std::string Roster::best_for(const std::string& zone) const {
  const Node* best = lowest(takers(), [&](const Node& node) {
    return std::pair(!has(node.preferred_zones, zone), node.zones.size());
  });
  return best != nullptr ? best->name : "";
}

std::string Roster::better_for(const std::string& zone) const {
  const Node* self = responsive(own_name_);
  const Node* best = responsive(best_for(zone));
  if (self == nullptr || best == nullptr || has(self->preferred_zones, zone)) return {};
  const bool is_better =
      has(best->preferred_zones, zone) || best->zones.size() + 2 <= self->zones.size();
  return is_better ? best->name : "";
}

std::string Roster::place_instance() {
  const Node* least = lowest(takers(), [&](const Node& node) {
    return std::pair(node.players + node.instances, node.name != own_name_);
  });
  if (least == nullptr) return own_name_;
  ++find(least->name)->instances;
  return least->name;
}

void Roster::note_own_load(int64_t players, int64_t instances, bool is_draining) {
  if (Node* self = find(own_name_))
    std::tie(self->players, self->instances, self->is_draining) =
        std::tie(players, instances, is_draining);
}

}  // namespace troupe::cluster
