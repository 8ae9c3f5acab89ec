// Lets any node take any request. One that concerns a character or a zone is sent on to the node
// that holds that, and its answer comes back the same way.
//
// A job that finds something between two nodes answers 503, having changed nothing. The router then
// tries again for a while, so that the caller rarely sees that.
#pragma once

#include "server/api/call.h"
#include "server/cluster/cluster.h"

namespace troupe::api {

// How a request has come to this node.
struct Journey {
  std::set<std::string> visited;
  std::string bound_to;  // the zone, creature or node for which it was sent here, if any
};

class Router {
 public:
  // Runs a request that another node has sent on, whose caller that node has identified.
  using Receive =
      std::function<void(const Request&, const StaffToken&, const Journey&, const Respond&)>;

  Router(Engine& engine, cluster::Cluster& cluster, Receive receive);

  // From any thread. It touches nothing until the job runs.
  Job routed(const Call& call, const Journey& journey, Job job);

 private:
  struct Errand;
  using ErrandPtr = std::shared_ptr<Errand>;

  void start(const ErrandPtr& errand);
  void run_at(const ErrandPtr& errand, const std::string& node);
  void finish(const ErrandPtr& errand, Response response);
  void seek(const ErrandPtr& errand, const std::string& what);
  void forward(const ErrandPtr& errand, const std::string& node, const std::string& bound_to);
  void try_again(const ErrandPtr& errand, Response response);
  void take(const cluster::Mailbox::Mail& mail);

  Engine& engine_;
  cluster::Cluster& cluster_;
  Receive receive_;
};

// What a job answers if only the node with that zone, that creature (#ID) or that name (@NAME) can
// run it.
Response elsewhere(const std::string& what);
// The same if the last transaction lacked such a thing, and otherwise the refusal's own answer.
Response elsewhere_or_error(const World& world, const Refusal& refusal);

}  // namespace troupe::api
