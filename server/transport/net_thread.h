#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "shared/core/units.h"
#include "shared/net/transport.h"

namespace troupe {

// Runs a transport on a thread of its own, so that the world's makes no system call for a client,
// and encrypts nothing.
//
// The thread sends each batch as it is flushed, and reads once a tick, just before the next is due.
// Waking for every packet would cost more than reading them does. A poll waits for all that was
// flushed before it, which bounds the queue at one tick's output.
class NetThread final : public Transport {
 public:
  explicit NetThread(Transport& inner);

  void poll(Handler& handler) override;
  void send(ConnectionId connection, std::span<const uint8_t> bytes) override;
  // As of the last poll.
  size_t unsent_bytes(ConnectionId connection) const override;
  void close(ConnectionId connection) override;
  void offer_datagrams(ConnectionId connection) override;
  void flush() override;

  // Runs `work` on this thread, after all that was flushed, and while the other does nothing.
  void pause_for(const std::function<void()>& work);

 private:
  using Clock = std::chrono::steady_clock;
  using Backlogs = std::unordered_map<uint64_t, size_t>;

  // A run of calls, either way, with their bytes end to end.
  class Log final : public Handler {
   public:
    enum class Kind : uint8_t { open, data, close, fault, offer };

    void add(Kind kind, ConnectionId connection, std::span<const uint8_t> bytes = {});
    void on_open(ConnectionId connection, const Peer& peer) override;
    void on_data(ConnectionId connection, std::span<const uint8_t> bytes) override;
    void on_close(ConnectionId connection) override { add(Kind::close, connection); }
    void on_fault(ConnectionId connection, const Refusal& fault) override;

    bool empty() const { return entries_.empty(); }
    // Each of these leaves it empty.
    void move_to(Log& other);
    void tell(Handler& handler);
    void carry_out(Transport& transport, Backlogs& backlogs);

   private:
    struct Entry {
      ConnectionId connection;
      uint32_t size = 0;
      Kind kind = Kind::data;
    };

    void clear();

    std::vector<Entry> entries_;
    Bytes bytes_;
    std::vector<Peer> peers_;
    std::vector<Refusal> faults_;
  };

  void run(const std::stop_token& stop);
  void read();
  bool is_idle() const { return !is_working_ && !has_flushed_; }

  Transport& inner_;

  // The caller's.
  Log gathered_;
  Log polled_;
  Backlogs polled_backlogs_;
  bool owes_flush_ = false;

  std::mutex mutex_;
  std::condition_variable_any work_came_;
  std::condition_variable work_done_;
  Log flushed_;
  bool has_flushed_ = false;
  bool is_working_ = false;
  std::optional<Clock::time_point> read_at_;  // nothing once it has read, until the next poll

  // The thread's while it is working.
  Log sending_;
  Log read_;
  Backlogs backlogs_;
  Clock::duration last_read_took_{};

  std::jthread thread_;
};

}  // namespace troupe
