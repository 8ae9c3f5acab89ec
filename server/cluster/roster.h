// The nodes as this one last heard of them, and who is to serve what.
//
// Every node makes the same choices from the same view, and acts only on those that fall to itself.
// Views can differ for a moment. That delays a choice, and no more, since a claim settles it.
#pragma once

#include "server/records/nodes.h"
#include "shared/content/content.h"

namespace troupe::cluster {

class Roster {
 public:
  Roster(std::string own_name, ClusterView view);

  const std::string& own_name() const { return own_name_; }
  const ClusterView& view() const { return view_; }
  void update(ClusterView view);
  // Each tick, so that a node which has gone silent shows as that before the next view.
  void pass_time(int64_t ms);

  // Null unless it has been heard from lately.
  const Node* responsive(const std::string& name) const;
  // The same, and not draining.
  std::vector<const Node*> takers() const;
  bool has_other_takers() const;

  // These three are for zones that are not instanced. A holder is empty if there is none.
  std::string holder_of(const std::string& zone) const;
  void note_holder(const std::string& zone, const std::string& node);
  // Of the zones that nobody holds, those that this node is to claim.
  std::vector<std::string> share_of_free_zones(const Content& content) const;

  // A node that prefers it, or else the one with the fewest zones. Empty if there is no taker.
  std::string best_for(const std::string& zone) const;
  // For one that this node holds, and nobody plays in. Empty if it is to stay.
  std::string better_for(const std::string& zone) const;
  // The taker with the fewest players and instances, which is then counted as having one more.
  std::string place_instance();
  void note_own_load(int64_t players, int64_t instances, bool is_draining);

 private:
  Node* find(const std::string& name);

  std::string own_name_;
  ClusterView view_;
};

}  // namespace troupe::cluster
