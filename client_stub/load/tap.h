#pragma once

#include <cstdint>
#include <memory>

#include "shared/net/stream.h"

namespace troupe::load {

// Stands between one bot and the loop. It counts what the bot's streams receive, and can keep tick
// frames from it: a thousand replicas of a thousand characters each are too much for one thread.
class Tap final : public StreamLoop {
 public:
  explicit Tap(StreamLoop& loop) : loop_(loop) {}

  // The tap must outlive the stream.
  Result<std::unique_ptr<Stream>> connect(std::string_view address,
                                          const StreamOptions& options) override;
  bool wait(int32_t timeout_ms, int extra_fd) override { return loop_.wait(timeout_ms, extra_fd); }

  void drop_frames(bool drops) { drops_frames_ = drops; }
  uint64_t bytes_received() const { return bytes_received_; }

 private:
  class TappedStream;

  StreamLoop& loop_;
  bool drops_frames_ = false;
  uint64_t bytes_received_ = 0;
};

}  // namespace troupe::load
