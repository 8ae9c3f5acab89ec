#pragma once

#include <atomic>
#include <string_view>
#include <vector>

#include "server/api/call.h"
#include "server/api/idempotency.h"
#include "server/api/reloader.h"
#include "server/api/router.h"

namespace troupe::api {

// The HTTP API but for its sockets, so that a simulator can drive it. A request is
// routed and read on the caller's thread, so that parsing costs the tick nothing, and what needs
// the world is queued for the next tick. The engine must not tick once this is gone.
class Api {
 public:
  struct Route {
    std::string_view method;
    std::string_view path;       // a segment in braces is the call's subject
    std::optional<Scope> scope;  // every route under /v1 has one
    std::vector<std::string_view> parameters;
    // A route has one of these two. `answer` needs nothing of the world, and cannot be held up.
    std::function<Result<Job>(const Call&)> read;
    std::function<Response()> answer;
    bool despite_trouble = false;  // the job runs even while the disk fails or the server stops
    TaskQueue::Kind kind = TaskQueue::Kind::plain;
    // Its job responds in the tick of its changes, which lets the answer be stored with them.
    bool changes = false;
    bool awaits_sweep = false;  // and then its answer waits for that, or else is 202
    bool awaits_nodes = false;  // its answer waits until the other nodes have taken the change up
  };

  Api(Engine& engine, Reloader& reloader, std::string_view admin_token,
      const std::vector<StaffToken>& tokens, const Node& self = {.name = "server"});
  Api(const Api&) = delete;
  Api& operator=(const Api&) = delete;

  // Before any request is handled.
  void add(Route route);

  // From any thread: whether the header has a token, of whatever scopes.
  bool admits(std::string_view authorization) const {
    return staff_->identify(authorization).has_value();
  }

  // From any thread. Responds exactly once: before it returns, or else from the world's thread.
  void handle(const Request& request, const Respond& respond);

 private:
  Response list_routes() const;
  void dispatch(const Request& request, const StaffToken& caller, const Journey& journey,
                const Respond& respond);
  void run(const Route& route, const Call& call, const Journey& journey, const Respond& respond);
  Result<Job> answered_once_stored(const Route& route, const Call& call, Job job);
  void post(Job job, const Route& route, const StaffToken& caller, const Respond& respond);

  Engine& engine_;
  Idempotency idempotency_;
  std::shared_ptr<Staff> staff_;
  Streams streams_;
  std::optional<Router> router_;
  std::vector<Route> routes_;
  std::atomic<size_t> unanswered_ = 0;
};

}  // namespace troupe::api
