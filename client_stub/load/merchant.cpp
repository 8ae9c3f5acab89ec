#include <utility>

#include "client_stub/load/habit.h"
#include "shared/core/random.h"

namespace troupe::load {
namespace {

constexpr uint32_t rounds_per_trade = 8;

// Each round is chosen from the sheet as it is, so a refusal leaves no plan half done.
class Merchant final : public Habit {
 public:
  Merchant(uint64_t seed, EntityId partner, const Vec3& meeting)
      : random_(seed), partner_(partner), meeting_(meeting) {}

  void play(Client& client, Tick /*tick*/, std::vector<Errand>& errands) override {
    if (client.unanswered() > 0 || !errands.empty()) return;
    if (partner_ && !std::exchange(set_out_, true)) {
      errands.push_back({cmd::GoTo{.x_mm = meeting_.x, .z_mm = meeting_.z, .gait = Gait::sprint}});
    }
    if (std::optional<Errand> errand = change_hat(client.sheet())) errands.push_back(*errand);
    split_or_merge(client.sheet(), errands);
    if (own_state(client).motion.position == meeting_ || !partner_) {
      drop_or_take(client.sheet(), errands);
      trade(client, errands);
    }
  }

  bool is_settled() const override { return has_met_ || !partner_; }

 private:
  static void split_or_merge(const Sheet& sheet, std::vector<Errand>& errands) {
    const Item* stack = find_carried(sheet, "log");
    if (stack == nullptr) return;
    for (const Item& item : sheet.items) {
      if (item.key != stack->key || item.id == stack->id) continue;
      errands.push_back({cmd::Put{item.id, stack->id}, true});
      return;
    }
    errands.push_back({cmd::Put{.item = stack->id, .count = 1}, true});
  }

  void drop_or_take(const Sheet& sheet, std::vector<Errand>& errands) {
    if (const Item* ore = find_carried(sheet, "iron_ore")) {
      dropped_ = ore->id;
      errands.push_back({cmd::Drop{ore->id}, true});
    } else if (dropped_) {
      errands.push_back({cmd::Take{dropped_}, true});
    }
  }

  // They swap torches. The one with the lower entity opens the trade, and closes it.
  void trade(const Client& client, std::vector<Errand>& errands) {
    const PublicState* partner = client.replica().find(partner_);
    const Item* torch = find_carried(client.sheet(), "torch");
    if (partner == nullptr || partner->motion.position != meeting_ || torch == nullptr) return;
    has_met_ = true;
    const TradeView& view = client.trade();
    const bool leads = client.replica().self() < partner_;
    if (leads && view.partner.empty() && random_.one_in(rounds_per_trade)) {
      errands.push_back({cmd::Trade{partner_}});
      errands.push_back({cmd::Offer{torch->id}});
    } else if (!leads && !view.theirs.empty() && !view.i_accepted) {
      errands.push_back({cmd::Offer{torch->id}});
      errands.push_back({cmd::Accept{}});
    } else if (leads && view.they_accepted) {
      errands.push_back({cmd::Accept{view.revision}, true});
    }
  }

  Random random_;
  EntityId partner_;
  Vec3 meeting_;
  bool set_out_ = false;
  bool has_met_ = false;
  ItemId dropped_;
};

}  // namespace

std::unique_ptr<Habit> make_merchant(uint64_t seed, EntityId partner, const Vec3& meeting) {
  return std::make_unique<Merchant>(seed, partner, meeting);
}

}  // namespace troupe::load
