#include "client_stub/load/habit.h"
#include "shared/core/random.h"

namespace troupe::load {
namespace {

constexpr int32_t commute_ticks = 10 * ticks_per_second;
// A command waits for the inputs before it, and that is no part of a change of zone.
constexpr int32_t pause_ticks = 4;

class Commuter final : public Habit {
 public:
  Commuter(uint64_t seed, const Square& square)
      : random_(seed), wanderer_(make_wanderer(random_.next(), square)) {}

  void play(Client& client, Tick tick, std::vector<Errand>& errands) override {
    if (--until_door_ > pause_ticks) wanderer_->play(client, tick, errands);
    if (until_door_ > 0) return;
    until_door_ = random_.between(commute_ticks / 2, commute_ticks + commute_ticks / 2);
    const std::vector<std::string> doors = doors_of(client);
    if (!doors.empty()) errands.push_back({cmd::Enter{doors[random_.next() % doors.size()]}});
  }

 private:
  Random random_;
  std::unique_ptr<Habit> wanderer_;
  int32_t until_door_ = random_.between(1, commute_ticks);
};

}  // namespace

std::vector<std::string> doors_of(const Client& client) {
  std::vector<std::string> doors;
  for (const FixtureDef& fixture : client.replica().content()->fixtures) {
    if (fixture.kind == FixtureKind::door && fixture.zone == client.replica().zone())
      doors.push_back(fixture.key);
  }
  return doors;
}

std::unique_ptr<Habit> make_commuter(uint64_t seed, const Square& square) {
  return std::make_unique<Commuter>(seed, square);
}

}  // namespace troupe::load
