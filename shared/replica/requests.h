#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "shared/wire/messages.h"

namespace troupe::replica {

// Keeps each request until its one reply has been taken, so that it takes effect once however
// often the connection drops.
class Requests {
 public:
  Result<uint64_t> add(Command command);
  // Appends those that this connection has not carried, as far as the server's memory of replies
  // allows. Gives how many of them an earlier connection had.
  size_t send(Bytes& out);
  // Null unless it waits for a reply.
  const Command* find(uint64_t seq) const;
  // Ignores a reply that nothing waits for.
  void on_reply(Reply reply);

  void on_new_connection() { next_to_send_ = 0; }
  // A restarted server remembers only durable commands, so the others are not sent again.
  // One that `was_handed_off` has had the answer to each transient command that ran.
  void on_new_server(Tick tick, bool was_handed_off);
  void fail_all(Tick tick, const Refusal& why);

  std::optional<Reply> take_reply(uint64_t seq);
  std::vector<Reply> take_replies();
  size_t unanswered() const { return waiting_.size(); }
  uint64_t sent_through() const { return sent_through_; }
  // Whether the player has left, so that joining again would undo it.
  bool has_quit() const;

 private:
  std::map<uint64_t, Command> waiting_;
  std::vector<Reply> replies_;
  uint64_t last_seq_ = 0;
  uint64_t sent_through_ = 0;
  uint64_t next_to_send_ = 0;
  bool quit_answered_ = false;
};

}  // namespace troupe::replica
