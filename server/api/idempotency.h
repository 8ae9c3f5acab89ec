#pragma once

#include <deque>
#include <map>
#include <string>

#include "server/api/call.h"

namespace troupe::api {

// The key in an Idempotency-Key header, which may be a quoted string. Gives `bad_request`.
Result<std::string> read_idempotency_key(std::string_view header);

// Runs each idempotency key once. The directory's claim keeps other servers off a key, and the line
// here keeps off this server's other requests. The answer is stored in the batch of its changes, so
// a crash leaves both or neither. For the world's thread.
class Idempotency {
 public:
  explicit Idempotency(Engine& engine) : engine_(engine) {}

  // The job must respond in the tick of its changes. This responds once those are on disk.
  void run(const std::string& key, std::string digest, Job job, Respond respond);

 private:
  struct Waiting {
    std::string digest;
    Job job;
    Respond respond;
  };

  void claim(const std::string& key);
  void keep(const std::string& key, const Response& response);
  // The first in line gets `fresh_body`, if it is the one that ran.
  void answer_all(const KeptAnswer& answer, std::optional<std::string> fresh_body);
  void put_off(const std::string& key, const Response& response);

  Engine& engine_;
  // A key stays here until the store has its answer. The first in line runs, and the rest wait.
  std::map<std::string, std::deque<Waiting>> in_flight_;
};

}  // namespace troupe::api
