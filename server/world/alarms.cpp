#include "server/world/alarms.h"

#include <algorithm>

namespace troupe {
namespace {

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

std::vector<Due> list_due(World& world) {
  std::vector<Due> due;
  const auto add = [&](const Alarms& alarms, const AlarmOwner& owner) {
    for (const Alarm& alarm : alarms) {
      if (alarm.due_ms > world.now.expiry_ms()) break;
      due.push_back({alarm.due_ms, alarm.id, owner});
    }
  };
  for (const auto& [entity, character] : world.present) add(character->alarms, {character});
  for (const auto& [address, alarms] : world.zone_alarms) {
    const bool has_due = !alarms.empty() && alarms.begin()->due_ms <= world.now.expiry_ms();
    if (has_due && world.zone_at(address) != nullptr) add(alarms, {.zone = address});
  }
  std::sort(due.begin(), due.end(), [](const Due& a, const Due& b) {
    return std::pair(a.at_ms, a.id) < std::pair(b.at_ms, b.id);
  });
  return due;
}

}  // namespace

Result<> set_alarm(Transaction& transaction, const AlarmOwner& owner, Alarm alarm) {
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
  change(transaction, owner, alarm, true);
  return {};
}

void fire_due_alarms(World& world) {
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
    transact(world, "timer " + alarm.timer, [&, &whose = owner](Transaction& firing) {
      change(firing, whose, alarm, false);
      world.hooks->fire(firing, whose, alarm);
    });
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
