#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "shared/content/items.h"

namespace troupe {

struct EmoteDef {
  std::string key;
  Ref<StateDef> state;
  int32_t duration_ticks = 0;  // 0 is held until something ends it
  Ref<StateDef> enter_state;
  int32_t enter_ticks = 0;
  Ref<StateDef> exit_state;
  int32_t exit_ticks = 0;

  TROUPE_FIELDS(field(self.key, as::key), self.state,
                field(self.duration_ticks, as::ticks(1) | as::optional, "duration"),
                field(self.enter_state, as::optional),
                field(self.enter_ticks, as::ticks(1) | as::optional, "enter"),
                field(self.exit_state, as::optional),
                field(self.exit_ticks, as::ticks(1) | as::optional, "exit"));
};

enum class VerbKind : uint8_t {
  gather,   // at a node that names it
  craft,    // at a station, if it names one
  use,      // on an item that names it
  cast,     // on oneself or another
  attack,   // `attack` takes the first whose tool is held, else the first that needs none
  block,    // a blow that lands meanwhile loses `absorb_percent`
  perform,  // anything else that content declares, such as a climb
};

struct VerbDef {
  std::string key;
  std::string name;
  VerbKind kind = VerbKind::perform;
  Ref<StateDef> state;
  std::string event;  // the kind of action event, for `perform`
  int32_t duration_ticks = 1;
  bool at_once = false;  // the result comes at the start, not the end
  int32_t reach_mm = 0;
  std::string tool;  // a worn, active item must serve as this
  std::string station;
  bool hostile = false;
  std::vector<AttributeAmount> requirements;
  std::vector<VitalAmount> costs;
  std::vector<ItemAmount> consumes;
  // The result.
  std::vector<ItemAmount> gives;
  std::vector<VitalAmount> restores;
  Ref<EffectDef> effect;
  Milli damage = 0;  // an attack adds its tool's
  int32_t absorb_percent = 0;
  std::optional<Formula> damage_formula;
  std::vector<CurrencyAmount> pays;
  std::vector<CurrencyAmount> earns;
  // When it may start.
  int32_t cooldown_ticks = 0;  // from its result
  std::string cooldown_group;
  std::vector<Ref<TagDef>> needs;
  std::vector<Ref<TagDef>> barred_by;
  bool while_moving = false;

  bool does_damage() const { return kind == VerbKind::attack || damage > 0 || damage_formula; }
  // What its cooldown is kept under.
  const std::string& cooldown_key() const { return cooldown_group.empty() ? key : cooldown_group; }

  // A block protects from its first tick, so that is when it is paid for.
  bool is_instant() const { return at_once || kind == VerbKind::block; }

  TROUPE_FIELDS(
      field(self.key, as::key), field(self.name, as::label, "name"), self.kind, self.state,
      field(self.event, as::word, "perform.event"),
      field(self.duration_ticks, as::ticks(1), "duration"), field(self.at_once, as::is, "at_once"),
      field(self.reach_mm, as::length(1), "reach"), field(self.tool, as::word, "tool"),
      field(self.station, as::word, "work.station"), field(self.hostile, as::is, "hostile"),
      field(self.requirements, as::is, "requires"), field(self.costs, as::is, "costs"),
      field(self.consumes, as::is, "consumes"), field(self.gives, as::is, "gives"),
      field(self.restores, as::or_formula, "restores"), field(self.effect, as::optional, "effect"),
      field(self.damage, as::amount | as::or_formula, "damage"),
      field(self.absorb_percent, as::percent | as::needed, "block.absorb_percent"),
      field(self.damage_formula, as::or_formula, "damage"), field(self.pays, as::since_2, "pays"),
      field(self.earns, as::since_2, "earns"),
      field(self.cooldown_ticks, as::ticks(0) | as::since_2, "cooldown"),
      field(self.cooldown_group, as::word | as::since_2, "cooldown_group"),
      field(self.needs, as::since_2, "needs"), field(self.barred_by, as::since_2, "barred_by"),
      field(self.while_moving, as::since_2, "while_moving"));
};

}  // namespace troupe
