#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "server/records/records.h"
#include "server/world/chest.h"
#include "shared/command/input.h"
#include "shared/presence/events.h"
#include "shared/sheet/stats.h"

namespace troupe {

struct Character;
struct Trade;
struct Zone;

struct Destination {
  Vec3 place;
  int32_t short_mm = 0;
  std::vector<Vec3> corners;  // to pass on the way, with the next one last

  const Vec3& next() const { return corners.empty() ? place : corners.back(); }
  int32_t short_of_next_mm() const { return corners.empty() ? short_mm : 0; }
};

struct Pursuit {
  EntityId target;
  int32_t gap_mm = 0;
  // Where the target was, and when, as the way to it was last sought.
  Vec3 seen_at;
  Tick seen_tick = no_tick;
};

// The soonest first.
using Alarms = std::set<Alarm>;

// What only a character that was spawned has.
struct Creature {
  uint64_t number = 0;
  Whereabouts home;
  bool despawned = false;  // it leaves the world before the tick ends, and ops reach it until then
};

// What holds a character in a `reported` zone to its speed.
struct Reporting {
  Tick latest_tick = no_tick;  // no_tick while the server steers instead
  Vec3 position;               // the last that was accepted
  int64_t credit_us = 0;
  int64_t credited_ms = 0;
  // After it has been slowed, its old speed holds until its client can have heard.
  Milli former_speed_percent = 0;
  Tick former_speed_until = 0;
};

struct Controls {
  Intent intent;
  bool from_input = false;  // a player is holding the intent, where a command only gave it
  std::optional<Destination> destination;
  std::optional<Pursuit> pursuit;
  std::vector<Input> queued;  // for ticks to come, so at most max_input_lead_ticks
  Tick last_input_tick = no_tick;
  uint8_t epoch = 0;
  Reporting reporting;
};

// A verb whose result is still to come.
struct PendingVerb {
  Ref<VerbDef> verb;
  Tick due = 0;
  EntityId target;  // a character or a fixture
  ItemId item;
  Cause cause;
};

// What the owner's copies lack.
struct OwnerNews {
  using Items =
      std::map<ItemId, bool>;  // each that has changed, and whether the owner had it before

  bool sheet = false;
  bool facts = false;  // see SheetUpdate::has_facts
  bool whole_sheet = false;
  Items items;
  bool trade = false;
  bool zone = false;
  bool whole_chest = false;  // one was opened or closed
  Items chest_items;

  bool any() const { return sheet || trade || zone || whole_chest || !chest_items.empty(); }
};

// What a character has only while it is in the world.
struct Presence {
  PublicState state;
  Zone* zone = nullptr;
  Tick entered = 0;
  Controls controls;
  Tick lands_at = no_tick;         // no_tick if its own physics says when
  Tick busy_until = 0;             // before which it starts no verb that does damage or gives items
  Tick last_fight_tick = no_tick;  // when it last dealt, took or was the target of a blow
  std::optional<PendingVerb> verb;
  std::shared_ptr<Trade> trade;
  // The last trade that it asked for, unless that was answered.
  EntityId asked;
  Tick asked_tick = 0;
  Chest* open_chest = nullptr;
  std::vector<Character*> riders;  // with any that steers first
  bool steers = false;
  std::map<std::string, int32_t> ticks_into_period;  // of the periodic effects that only items give

  // These last until the end of the tick.
  std::vector<ActionEvent> events;
  std::vector<Notice> notices;
  OwnerNews news;
};

// The name, in another case if it would be taken for "all", "api" or "server".
std::string handle_for(std::string name);

// The one copy in memory, in the world or not.
struct Character {
  CharacterRecord record;  // its sheet has no items: they are in the inventory
  Inventory inventory;
  Stats stats;
  Chests own_chests;
  std::shared_ptr<Chests> account_chests;  // null if it has no account
  std::optional<Presence> presence;
  bool resident = false;             // never stored, and its items never leave it
  std::optional<Creature> creature;  // then it counts as a resident too
  Alarms alarms;

  // It stays in the world here, unchanged, while another node runs a transaction on it.
  bool is_lent = false;
  bool is_borrowed = false;  // this is that node's copy
  bool is_promised = false;  // to another node, so nobody new may take hold of it

  bool unsaved = false;    // it is listed in World::unsaved
  bool only_paid = false;  // and for nothing but its money
  bool drifted = false;    // it has changes that can wait for the periodic save
  uint64_t saved_in = 0;   // the last batch that holds it
  uint64_t outcomes_saved_through = 0;
  int64_t kept_until_ms = INT64_MIN;  // in memory, in case it is needed again

  // A copy of the sheet with all its items, and one with only those that are worn.
  Sheet sheet() const;
  Sheet outfit() const;
  const std::string& name() const { return record.name.text; }
  // What ops, scripts and the ledger call it: for a creature, one such as "#17".
  std::string handle() const {
    return creature ? '#' + std::to_string(creature->number) : handle_for(name());
  }
  Pace pace() const { return {stats.overloaded, stats.speed_percent}; }
  bool is_deleted() const { return record.deleted_ms != 0; }
  bool is_player() const { return !resident && !record.npc; }
};

}  // namespace troupe
