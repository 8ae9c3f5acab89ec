#pragma once

#include "server/cluster/cluster.h"

namespace troupe {

struct Membership {
  ClusterView view;
  Pack pack;  // the one to run
};

// The node's first beat. It runs its `own` content only if no other node is running any.
Result<Membership> join_cluster(Writer& writer, Queries& queries, const Node& self,
                                const Pack& own);

// After the last tick, with all stored. It spares the others the wait for this node's lease to end.
void leave_cluster(StoreQueue& queue);

}  // namespace troupe
