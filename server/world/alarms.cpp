#include "server/world/alarms.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace troupe {
namespace {

// Less than this is the two clocks' jitter.
constexpr int64_t least_clock_error_ms = 1000;

Alarms& alarms_of(World& world, const AlarmOwner& owner) {
  return owner.character != nullptr ? owner.character->alarms : world.zone_alarms[owner.zone];
}

bool is_stored(const AlarmOwner& owner) {
  return owner.character != nullptr ? !owner.character->resident : instance_in(owner.zone).empty();
}

void change(Transaction& transaction, const AlarmOwner& owner, const Alarm& alarm, bool is_set) {
  World& world = transaction.world();
  Character* character = owner.character;
  if (is_stored(owner)) {
    transaction.record(AlarmChange{character != nullptr ? character->record.id : CharacterId{},
                                   owner.zone, alarm, is_set});
    // That keeps it in memory until the change is on disk.
    if (character != nullptr)
      transaction.on_commit([&world, character] { mark_unsaved(world, *character); });
  }
  const auto apply = [&alarms = alarms_of(world, owner), alarm](bool present) {
    if (present) {
      alarms.insert(alarm);
    } else {
      alarms.erase(alarm);
    }
  };
  transaction.on_roll_back([apply, is_set] { apply(!is_set); });
  apply(is_set);
}

struct Due {
  int64_t at_ms = 0;
  uint64_t id = 0;
  AlarmOwner owner;
};

// Of the characters in the world, and of the zones, running or not.
template <class Visit>
void each_owner(World& world, const Visit& visit) {
  for (const auto& [entity, character] : world.present) {
    if (!character->alarms.empty() && !is_held_up(*character))
      visit(character->alarms, AlarmOwner{character});
  }
  for (const auto& [address, alarms] : world.zone_alarms) {
    if (!alarms.empty()) visit(alarms, AlarmOwner{.zone = address});
  }
}

// Once the wall clock is believed, corrects those that it was wrong for.
void date_alarms(World& world) {
  const std::map<uint64_t, int64_t> undated = std::exchange(world.undated_alarms, {});
  transact_muted(world, "clock", [&](Transaction& dating) {
    each_owner(world, [&](const Alarms& alarms, const AlarmOwner& owner) {
      for (Alarm alarm : Alarms(alarms)) {
        const auto steady = undated.find(alarm.id);
        if (steady == undated.end()) continue;
        const int64_t due_ms = world.now.wall_ms + steady->second - world.now.steady_ms;
        if (std::abs(due_ms - alarm.due_ms) < least_clock_error_ms) continue;
        change(dating, owner, alarm, false);
        alarm.due_ms = due_ms;
        change(dating, owner, alarm, true);
      }
    });
  });
}

std::vector<Due> list_due(World& world) {
  std::vector<Due> due;
  each_owner(world, [&](const Alarms& alarms, const AlarmOwner& owner) {
    for (const Alarm& alarm : alarms) {
      const auto steady = world.undated_alarms.find(alarm.id);
      const bool is_due = steady != world.undated_alarms.end()
                              ? steady->second <= world.now.steady_ms
                              : alarm.due_ms <= world.now.expiry_ms();
      if (!is_due && world.undated_alarms.empty()) break;
      if (is_due && (owner.character != nullptr || world.zone_at(owner.zone) != nullptr))
        due.push_back({alarm.due_ms, alarm.id, owner});
    }
  });
  std::sort(due.begin(), due.end(), [](const Due& a, const Due& b) {
    return std::pair(a.at_ms, a.id) < std::pair(b.at_ms, b.id);
  });
  return due;
}

}  // namespace

Result<> set_alarm(Transaction& transaction, const AlarmOwner& owner, Alarm alarm,
                   int64_t after_ms) {
  World& world = transaction.world();
  const Alarms& alarms = alarms_of(world, owner);
  const auto replaced = alarm.key.empty()
                            ? alarms.end()
                            : std::find_if(alarms.begin(), alarms.end(), [&](const Alarm& other) {
                                return other.key == alarm.key && other.timer == alarm.timer;
                              });
  if (replaced != alarms.end()) change(transaction, owner, Alarm(*replaced), false);
  const size_t most = owner.character != nullptr ? max_alarms_of_character : max_alarms_of_zone;
  if (alarms.size() >= most) {
    return refuse(Error::too_large, "{} has its limit of {} timers.",
                  owner.character != nullptr ? owner.character->name() : key_in(owner.zone), most);
  }
  alarm.id = (is_stored(owner) ? world.ids : world.resident_ids).take().value;
  alarm.due_ms = world.now.wall_ms + after_ms;
  change(transaction, owner, alarm, true);
  if (world.now.settled_ms) {
    transaction.on_commit([&world, id = alarm.id, after_ms] {
      world.undated_alarms[id] = world.now.steady_ms + after_ms;
    });
  }
  return {};
}

void fire_due_alarms(World& world) {
  if (!world.undated_alarms.empty() && !world.now.settled_ms) date_alarms(world);
  if (world.hooks == nullptr || !world.is_saving) return;
  for (const auto& [at_ms, id, owner] : list_due(world)) {
    // One that ran short of ids would fail, and be lost.
    if (!world.hooks->has_time() || world.id_ceiling - world.ids.next < max_new_items / 2) return;
    const Character* character = owner.character;
    if (character != nullptr && character->creature && character->creature->despawned) continue;
    const Alarms& alarms = alarms_of(world, owner);
    const auto found = alarms.lower_bound({at_ms, id});
    if (found == alarms.end() || found->id != id) continue;
    const Alarm alarm = *found;  // NOLINT(*-copy-initialization): it is erased before it fires
    Transaction firing(world, server_cause("timer " + alarm.timer));
    firing.set_patience(Patience::can_wait);
    change(firing, owner, alarm, false);
    world.hooks->fire(firing, owner, alarm);
    const Result<> fired = firing.commit();
    TROUPE_ASSERT(fired || world.sharing.lack);  // and then it is still due
  }
}

void refit_zone_alarms(World& world) {
  transact_muted(world, "content", [&](Transaction& renaming) {
    for (const auto& [zone, alarms] : std::map(world.zone_alarms)) {
      const std::string heir(world.content->current_key(AliasKind::zone, zone));
      if (heir == zone) continue;
      for (const Alarm& alarm : alarms) {
        change(renaming, {.zone = zone}, alarm, false);
        change(renaming, {.zone = heir}, alarm, true);
      }
    }
  });
}

}  // namespace troupe
