#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "server/world/world.h"
#include "shared/sheet/plan.h"

namespace troupe {

// The only way that items and sheets change. It collects plans for any characters, present or not,
// and commit() applies them together with their ledger rows. One that is dropped leaves no trace.
class Transaction {
 public:
  enum class Units : uint8_t { conserved, made_or_destroyed };

  Transaction(World& world, Cause cause, Units units = Units::conserved);

  // With what has been staged so far.
  const Sheet& sheet(const Character& character) const;
  IdCounter& ids(const Character& character);

  // The plan must have been made from sheet(character).
  void stage(Character& character, Plan plan);
  // Adds the rows of a character that has just been made.
  void stage_creation(Character& character, Sheet sheet);
  // Takes from the life vital, down to 0. On commit the character flinches, or dies.
  void stage_wound(Character& character, int32_t amount);

  void stage_drop(Bundle bundle, Ref<ZoneDef> zone, const Vec3& position, int64_t dropped_ms);
  void stage_pick_up(const Pile& pile);

  // Fails only when ids are used faster than the disk reserves them.
  Result<> commit();
  void commit_without_new_ids();

 private:
  struct Draft {
    Character* character = nullptr;
    Sheet sheet;
    bool wounded = false;
  };

  Draft& draft_of(Character& character);
  void record_items(const Character& character, const Sheet& before, const Plan& plan);
  void record_arrival(HeldItem arrived);
  void record_departure(HeldItem departed);
  void record(ItemChange change);

  World& world_;
  Deed deed_;
  IdCounter ids_;
  std::vector<Draft> drafts_;
  std::vector<Pile> dropped_;
  std::vector<ItemId> picked_up_;
  std::map<ItemId, size_t> last_change_;  // in deed_.items
};

// The cause of what nobody asked for, such as decay.
inline Cause server_cause(std::string reason) {
  return {.actor = "server", .reason = std::move(reason)};
}

}  // namespace troupe
