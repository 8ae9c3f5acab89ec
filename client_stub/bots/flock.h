#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "client_stub/connection/connection.h"

namespace troupe::bots {

// The server did not do what a script relies on. It is thrown, so that a script reads as its steps.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Args>
void require(bool holds, fmt::format_string<Args...> format, Args&&... args) {
  if (!holds) throw Failure(fmt::format(format, std::forward<Args>(args)...));
}

// "ok", or the code and the message.
std::string describe(const std::optional<Refusal>& refusal);

// Any number of clients on one thread. Each call that waits keeps all of them served, and throws
// Failure once it has waited for `patience_ms`.
class Flock {
 public:
  explicit Flock(int64_t patience_ms) : patience_ms_(patience_ms) {}

  // Starts to connect. The content is downloaded once, and shared by those added after that.
  Client& add(ConnectionOptions options);
  // The same, and waits until it plays.
  Client& join(ConnectionOptions options);
  // Waits until it plays, or gives the reason why it never will.
  std::optional<Refusal> await_join(const Client& client);
  // Closes its socket without a word.
  void drop(const Client& client);
  // Quits with all who are playing, and drops everyone.
  void disband();

  // Sends what is queued, waits up to `most_ms` for news, and hands it to the clients.
  void serve(int32_t most_ms);
  void run_for(int64_t duration_ms);
  // `what` completes "waited for".
  void until(std::string_view what, const std::function<bool()>& has_happened);
  // Waits until the client has confirmed a tick that began after this call.
  void catch_up(Client& client);

  static uint64_t send(Client& client, Command command);
  Reply await_reply(Client& client, uint64_t seq);
  Reply ask(Client& client, Command command);
  // For a step that must not be refused.
  Reply must(Client& client, const Command& command);

  StreamLoop& loop() { return *loop_; }

 private:
  int64_t patience_ms_;
  std::unique_ptr<StreamLoop> loop_ = make_stream_loop();
  std::list<Connection> connections_;
  std::optional<Pack> pack_;
};

// The client's own character, at its confirmed tick. It must have played.
const PublicState& own_state(const Client& client);

}  // namespace troupe::bots
