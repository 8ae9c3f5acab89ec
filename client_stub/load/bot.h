#pragma once

#include <memory>
#include <vector>

#include "client_stub/connection/connection.h"
#include "client_stub/load/habit.h"
#include "client_stub/load/tally.h"
#include "client_stub/load/viewing.h"

namespace troupe::load {

enum class Diligence : uint8_t {
  skims,               // once it has joined it reads only messages, and counts the frames
  skims_once_settled,  // the same, from when its habit needs no more of them
  replicates,          // it applies every frame, and checks the state hashes
  derives,             // and works out the appearance and activity of all it sees
};

// One connection. It stands still until it is given a habit.
class Bot {
 public:
  static Result<Bot> open(StreamLoop& loop, ConnectionOptions options, Diligence diligence);

  void set_habit(std::unique_ptr<Habit> habit) { habit_ = std::move(habit); }
  // Takes in what has come. On its `turn` it also plays the ticks that are due.
  void service(bool turn, Tally& tally);
  void quit();

  const Client& client() const { return connection_.client(); }
  uint64_t item_operations() const { return item_operations_; }
  bool keeps_replica() const;
  bool is_playing() const { return client().status() == ClientStatus::playing; }
  // Why it will never play.
  std::optional<Refusal> failure() const;

 private:
  struct Pending {
    uint64_t seq = 0;
    int64_t sent_ms = 0;
    bool moves_item = false;
    bool closes_trade = false;
    bool changes_zone = false;
  };

  Bot(std::unique_ptr<Viewing> viewing, Connection connection, Diligence diligence);
  void exchange(Tally& tally);
  void observe(Tally& tally);
  void take_answers(Tally& tally);
  void play(Tally& tally);

  std::unique_ptr<Viewing> viewing_;
  Connection connection_;
  Diligence diligence_;
  std::unique_ptr<Habit> habit_;
  Tick seen_tick_ = no_tick;
  Tick played_tick_ = no_tick;
  uint64_t played_boot_ = 0;
  uint64_t item_operations_ = 0;
  std::vector<Pending> durable_;
};

}  // namespace troupe::load
