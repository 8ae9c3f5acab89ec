// Nodes talk only through the database. A letter is written in its sender's batch, so it never
// tells of anything that a crash could undo, and nodes need no path to each other, or secret in
// common. The price is a commit and up to a tick each way.
#pragma once

#include <map>
#include <set>

#include "server/engine/batcher.h"

namespace troupe::cluster {

using Words = std::vector<std::string>;

class Mailbox {
 public:
  struct Mail {
    std::string from;
    Words words;
    std::function<void(Words)> reply;  // for a question
  };
  using Handler = std::function<void(const Mail&)>;
  // Gets nothing if no answer came in time.
  using Answered = std::function<void(const std::optional<Words>&)>;

  Mailbox(World& world, Batcher& batcher, std::string name);

  // A kind that has no handler is dropped, so that two releases can run side by side.
  void on(const std::string& kind, size_t words, Handler handler);
  // To every other node if `to` is empty.
  void send(const std::string& to, const std::string& kind, Words words = {});
  void ask(const std::string& to, const std::string& kind, Words words, int64_t patience_ms,
           Answered answered);

  // Each tick.
  void poll();

 private:
  void post(const std::string& to, const std::string& kind, const std::string& question,
            Words words);
  void open(const Letter& letter);

  World& world_;
  Batcher& batcher_;
  std::string name_;
  std::map<std::string, std::pair<size_t, Handler>> handlers_;
  uint64_t last_question_;
  std::map<std::string, std::pair<int64_t, Answered>> unanswered_;
  std::set<uint64_t>
      opened_;  // those of the last poll, which stay until their discarding is stored
  bool is_polling_ = false;
};

}  // namespace troupe::cluster
