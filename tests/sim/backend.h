#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "tests/sim/fleet.h"
#include "tests/sim/model.h"

namespace troupe::sim {

// A studio's backend. It sends each request again, under the same key, until it has an answer, and
// then once more to see that the answer stays.
class Backend {
 public:
  Backend(Run& run, Model& model, Fleet& fleet) : run_(run), model_(model), fleet_(fleet) {}

  void start_call(const std::string& player, const std::string& other);
  void send_due();
  bool is_at_rest() const;

 private:
  struct Call {
    std::string kind;
    std::string reason;  // of a transaction
    http::Request request;
    int64_t due_ms = 0;
    std::optional<http::Response> answer;
    bool done = false;
  };

  void on_response(Call& call, const http::Response& response);
  void check_shown_items(const std::string& body);

  Run& run_;
  Model& model_;
  Fleet& fleet_;
  std::list<Call> calls_;  // never erased, since a late response may still name one
};

}  // namespace troupe::sim
