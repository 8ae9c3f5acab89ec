#include <utility>

#include "client_stub/load/habit.h"
#include "shared/core/geometry.h"

// Each keeps to the server's default limits, and within them costs it all that it can.
namespace troupe::load {
namespace {

constexpr int commands_per_tick = 3;
constexpr int command_burst = 120;
constexpr size_t max_unanswered = remembered_replies - command_burst;

enum class Trick : uint8_t {
  haul,    // drops and takes a backpack that is full of single items
  dress,   // takes off and puts on all that it wears, for all around to see
  litter,  // drops its items one by one, and picks them up again
  pester,  // follows a stranger, offers it everything, and keeps changing the offer
  storm,   // saves up its burst, and spends it on hauling in the same tick as the others
};
constexpr uint32_t trick_count = 5;

class Vandal final : public Habit {
 public:
  explicit Vandal(Trick trick) : trick_(trick) {}

  void play(Client& client, Tick tick, std::vector<Errand>& errands) override {
    if (client.unanswered() + errands.size() >= max_unanswered) return;
    if (!is_ready_) return prepare(client, errands);
    const bool storms = tick % (command_burst / commands_per_tick + 1) == 0;
    const int count = trick_ != Trick::storm ? commands_per_tick : storms ? command_burst : 0;
    for (int sent = 0; sent < count; ++sent) errands.push_back({next(client, turn_++)});
  }

 private:
  // Splits every stack, since a bag costs a ledger row for each item in it.
  void prepare(const Client& client, std::vector<Errand>& errands) {
    if (client.unanswered() > 0 || !errands.empty()) return;
    for (const Item& item : client.sheet().items) {
      for (int32_t left = item.count; left > 1 && !has_split_; --left)
        errands.push_back({cmd::Put{.item = item.id, .count = 1}});
      if (!has_split_) continue;
      if (item.key == "backpack") {
        backpack_ = item.id;
      } else if (item.location.worn()) {
        outfit_.push_back({.item = item.id});
      } else {
        carried_.push_back(item.id);
      }
    }
    is_ready_ = std::exchange(has_split_, true) && !outfit_.empty() && !carried_.empty();
  }

  Command next(const Client& client, size_t turn) const {
    const bool undoes = turn % 2 == 1;
    switch (trick_) {
      case Trick::dress:
        if (turn % 3 == 2) return cmd::Emote{"yes"};
        return cmd::Dress{turn % 3 == 0 ? std::vector<OutfitEntry>{} : outfit_};
      case Trick::litter: {
        const ItemId item = carried_[turn % carried_.size()];
        if (turn / carried_.size() % 2 == 0) return cmd::Drop{item};
        return cmd::Take{item};
      }
      case Trick::pester:
        return pester(client, turn);
      case Trick::haul:
      case Trick::storm:
        break;
    }
    if (undoes) return cmd::Take{backpack_};
    return cmd::Drop{backpack_};
  }

  Command pester(const Client& client, size_t turn) const {
    if (!client.trade().partner.empty()) {
      if (client.trade().mine.size() <= 1 && turn % 2 == 0) return cmd::Offer{backpack_};
      return cmd::Offer{outfit_.front().item, turn / 2 % 2 == 1};
    }
    const PublicState& own = own_state(client);
    const auto away = [&](const PublicState* other) {
      return other == &own ? INT64_MAX
                           : ground_distance_squared(own.motion.position, other->motion.position);
    };
    const PublicState* victim = &own;
    for (const PublicState* other : client.replica().characters()) {
      if (away(other) < away(victim)) victim = other;
    }
    if (turn % 2 == 0) return cmd::Trade{victim->entity};
    const Vec3& there = victim->motion.position;
    return cmd::GoTo{.x_mm = there.x, .z_mm = there.z, .gait = Gait::sprint};
  }

  Trick trick_;
  bool has_split_ = false;
  bool is_ready_ = false;
  size_t turn_ = 0;
  ItemId backpack_;
  std::vector<OutfitEntry> outfit_;
  std::vector<ItemId> carried_;
};

}  // namespace

std::unique_ptr<Habit> make_vandal(size_t number) {
  return std::make_unique<Vandal>(static_cast<Trick>(number % trick_count));
}

}  // namespace troupe::load
