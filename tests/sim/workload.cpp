#include "tests/sim/workload.h"

#include <algorithm>
#include <array>

#include "shared/core/geometry.h"

namespace troupe::sim {
namespace {

template <size_t count>
using Keys = std::array<const char*, count>;

class Chooser {
 public:
  Chooser(Run& run, const Client& client)
      : run_(run),
        random_(run.random),
        client_(client),
        self_(*client.replica().find(client.replica().self())) {}

  Command choose() {
    if (!client_.trade().partner.empty() && !random_.one_in(5)) return haggle();
    if (!random_.one_in(4)) {
      if (ground_distance_mm(self_.motion.position, {}) > 1200)
        return cmd::GoTo{.short_mm = 300, .gait = Gait::sprint};
      if (self_.motion.speed_mm_s > 0) return cmd::Stop{};
    }
    if (content().zones.find("yonder") && random_.one_in(zone() == "village" ? 30 : 8))
      return cmd::Enter{zone() == "yonder" && random_.one_in(3) ? "down" : "onward"};
    if (random_.one_in(12)) return cmd::Trade{another_player()};
    if (has_keep() && random_.below(100) < 45) return random_.one_in(2) ? use_chest() : keep_verb();
    const uint32_t roll = random_.below(100);
    if (roll < 12) return change_clothes();
    if (roll < 38) return move_item();
    if (roll < 46) return cmd::Trade{someone()};
    if (roll < 68) return verb();
    return posture();
  }

 private:
  const Content& content() const { return *client_.replica().content(); }
  const std::string& zone() const { return content().zones[client_.replica().zone()].key; }
  bool has_keep() const { return content().least_protocol > 1; }

  // One that fits, if there is any; the default has no id.
  template <class Fits>
  Item item_where(Fits fits) {
    std::vector<const Item*> found;
    for (const Item& item : client_.sheet().items) {
      if (fits(item)) found.push_back(&item);
    }
    return found.empty() ? Item{} : *run_.pick(found);
  }
  Item keyed(std::string_view key) {
    return item_where([&](const Item& item) { return item.key == key; });
  }
  Item carried() {
    if (has_keep() && random_.one_in(6))
      return item_where([](const Item& item) { return item.bound || item.key == "keep_sword"; });
    return item_where([](const Item& item) { return !item.location.worn(); });
  }
  Item worn() {
    return item_where([](const Item& item) { return item.location.worn(); });
  }
  Item stack() {
    return item_where([](const Item& item) { return item.count > 1; });
  }
  Item container() {
    return item_where([](const Item& item) { return item.key == "bag" || item.key == "backpack"; });
  }
  EntityId someone() { return run_.pick(client_.replica().characters())->entity; }
  // Residents neither give nor take, and their names are the longer ones.
  EntityId another_player() {
    std::vector<EntityId> found;
    for (const PublicState* seen : client_.replica().characters()) {
      if (seen != &self_ && !seen->corpse && seen->name.size() <= 3) found.push_back(seen->entity);
    }
    return found.empty() ? someone() : run_.pick(found);
  }
  Angle angle() { return static_cast<Angle>(random_.next()); }

  Command haggle() {
    const TradeView& trade = client_.trade();
    if (random_.one_in(40)) return cmd::Cancel{};
    if (trade.they_accepted && random_.one_in(2)) return cmd::Accept{trade.revision};
    if (has_keep() && random_.one_in(trade.my_money.empty() && trade.mine.empty() ? 2 : 30)) {
      return cmd::Offer{.withdraw = random_.one_in(10),
                        .currency = random_.one_in(4) ? "favor" : "gold",
                        .amount = random_.between(1, 60)};
    }
    if (trade.mine.empty() || random_.one_in(12))
      return cmd::Offer{random_.one_in(6) ? container().id : carried().id};
    if (random_.one_in(30)) return cmd::Offer{trade.mine.front().id, true};
    return cmd::Accept{trade.revision};
  }

  Command change_clothes() {
    if (random_.one_in(4)) return cmd::Unequip{worn().location.slot};
    if (random_.one_in(2)) return cmd::Equip{carried().id};
    cmd::Dress dress{{{carried().id}}};
    for (const Item& item : client_.sheet().items) {
      if (item.location.worn() && !random_.one_in(4)) dress.outfit.push_back({item.id});
    }
    return dress;
  }

  Command move_item() {
    const Item pile = stack();
    const auto things = client_.replica().things();
    switch (random_.below(8)) {
      case 0:
        return cmd::Put{carried().id, container().id};
      case 1:
        return cmd::Put{pile.id, container().id, random_.between(1, pile.count)};
      case 2:
      case 3: {
        const auto same = [&](const Item& item) {
          return item.key == pile.key && item.id != pile.id;
        };
        return cmd::Put{pile.id, item_where(same).id, random_.between(1, pile.count)};
      }
      case 4:
        return cmd::Drop{random_.one_in(8) ? container().id : carried().id};
      case 5:
        return cmd::Drop{pile.id, random_.between(1, pile.count)};
      default:
        return cmd::Take{things.empty() ? ItemId{} : run_.pick(things)->item};
    }
  }

  Command use_chest() {
    const ChestView& open = client_.chest();
    const std::string chest =
        open.chest.empty() || random_.one_in(3)
            ? run_.pick(Keys<5>{"coffer", "coffer", "vault", "vault", "bank"}) +
                  std::string(zone() == "yonder" ? "_yonder" : "")
            : open.chest;
    if (random_.one_in(8)) return cmd::Open{chest};
    const auto some_of = [&](const Item& item) {
      return random_.one_in(2) ? std::optional(random_.between(1, item.count)) : std::nullopt;
    };
    if (!open.items.empty() && random_.one_in(2)) {
      const Item& item = run_.pick(open.items);
      return cmd::Take{item.id, some_of(item)};
    }
    const Item item = random_.one_in(8) ? container() : random_.one_in(3) ? stack() : carried();
    return cmd::Put{.item = item.id, .count = some_of(item), .chest = chest};
  }

  Command keep_verb() {
    switch (random_.below(8)) {
      case 0:
      case 1:
        return cmd::Perform{run_.pick(Keys<2>{"buy_ruby", "sell_ruby"})};
      case 2:
      case 3:
        return cmd::Perform{run_.pick(Keys<3>{"tribute", "tribute", "pray"})};
      case 4:
        return cmd::Use{keyed(run_.pick(Keys<2>{"tonic", "elixir"})).id};
      case 5:
        if (random_.one_in(2)) return cmd::Put{keyed("ruby").id, keyed("keep_sword").id, 1};
        return cmd::Equip{keyed(run_.pick(Keys<3>{"keep_sword", "keep_helm", "keep_band"})).id};
      default:
        return cmd::Cast{run_.pick(Keys<5>{"bash", "quicken", "enrage", "envenom", "firebolt"}),
                         someone()};
    }
  }

  Command verb() {
    const auto potion = [](const Item& item) { return item.key.ends_with("potion"); };
    switch (random_.below(6)) {
      case 0:
        return cmd::Gather{run_.pick(Keys<2>{"oak", "wheat"})};
      case 1:
        return cmd::Craft{run_.pick(Keys<3>{"torch", "iron_ingot", "strength_potion"})};
      case 2:
        return cmd::Use{item_where(potion).id};
      case 3:
        return cmd::Cast{run_.pick(Keys<2>{"bless", "curse"}), someone()};
      case 4:
        return cmd::Attack{someone()};
      default:
        return random_.one_in(2) ? Command(cmd::Block{}) : cmd::Perform{"climb"};
    }
  }

  Command posture() {
    const Pose& pose = self_.pose;
    if (pose.seat && random_.one_in(2)) return cmd::Unsit{};
    if (pose.stance != Stance::stand && random_.one_in(2)) return cmd::SetStance{};
    if (pose.carrying && random_.one_in(3)) return cmd::PutDown{};
    switch (random_.below(10)) {
      case 0:
        return cmd::Jump{};
      case 1:
        return cmd::SetStance{static_cast<Stance>(random_.below(3))};
      case 2:
        return cmd::Sit{run_.pick(Keys<3>{"bench_1", "bench_2", "cart_driver"})};
      case 3:
        return cmd::Lift{"crate"};
      case 4:
        return cmd::Head{static_cast<SignedAngle>(random_.between(-9000, 9000))};
      case 5:
        return cmd::Guard{!pose.guard};
      case 6:
        return cmd::Face{angle()};
      case 7:
        return cmd::Walk{{angle(), angle(), Gait::sprint, full_speed}};
      default:
        return cmd::Emote{run_.pick(Keys<4>{"yes", "celebrate", "dance", "sit_ground"})};
    }
  }

  Run& run_;
  Random& random_;
  const Client& client_;
  const PublicState& self_;
};

}  // namespace

Command choose_command(Run& run, const Client& client) {
  return Chooser(run, client).choose();
}

Input choose_input(Run& run, const Client& client) {
  const auto heading = static_cast<Angle>(run.random.next());
  return {.tick = client.replica().tick() + run.random.between(0, 8),
          .epoch = client.replica().epoch(),
          .intent = {heading, heading, Gait::run, run.random.one_in(3) ? full_speed : 0}};
}

}  // namespace troupe::sim
