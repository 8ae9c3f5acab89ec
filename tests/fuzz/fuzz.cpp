#include "tests/fuzz/fuzz.h"

#include <nlohmann/json.hpp>

#include <cstdlib>
#include <fstream>
#include <map>

#include "server/authoring/load.h"
#include "shared/command/figure_of.h"
#include "shared/derive/activity.h"
#include "shared/derive/appearance.h"
#include "shared/presence/movement.h"
#include "shared/sheet/creation.h"
#include "shared/sheet/stats.h"
#include "shared/text/look_json.h"
#include "shared/text/sheet_json.h"
#include "tests/support/village/village.h"

namespace troupe::fuzz {
namespace {

std::map<std::string_view, const Target*>& targets() {
  static std::map<std::string_view, const Target*> by_name;
  return by_name;
}

const Target* chosen_target = nullptr;

void play(const Content& content, const ZoneDef& zone, const Sheet& sheet) {
  show(content, sheet);
  const Stats stats = evaluate(content, sheet);
  const Pace pace{stats.overloaded, stats.speed_percent};
  PublicState state{.figure = figure_of(content, sheet), .motion = {.position = zone.spawn}};
  derive(content, state, 0);
  for (const Gait gait : {Gait::walk, Gait::run, Gait::sprint}) {
    steer(content.rules, zone, {9000, 20'000, gait, full_speed}, pace, state.motion, state.pose);
    derive(content, state, 1);
  }
}

void act(const Content& content, PublicState state) {
  for (size_t emote = 0; emote < content.emotes.size(); ++emote) {
    for (const Phase phase : {Phase::enter, Phase::main, Phase::exit}) {
      state.pose.action = {ActionKind::emote, static_cast<uint16_t>(emote), phase, 0, 10};
      derive(content, state, 5);
    }
  }
  for (size_t verb = 0; verb < content.verbs.size(); ++verb) {
    state.pose.action = {ActionKind::verb, static_cast<uint16_t>(verb), Phase::main, 0, 10};
    derive(content, state, 5);
  }
}

// Those of attributes are computed whenever a sheet is evaluated.
void compute_formulas(const Content& content) {
  Random random(1);
  const Stats stats = evaluate(content, knight_sheet());
  const FormulaInputs inputs{stats.reader(), stats.reader(), &random};
  const auto compute_blow = [&](const auto& def) {
    amount_of(def.damage, def.damage_formula, inputs);
    for (const VitalAmount& restored : def.restores) amount_of(0, restored.formula, inputs);
  };
  for (const VerbDef& verb : content.verbs) compute_blow(verb);
  for (const EffectDef& effect : content.effects) compute_blow(effect);
  for (const VitalDef& vital : content.vitals) amount_of(0, vital.regen_formula, inputs);
}

}  // namespace

Target::Target(std::string_view name, Seeds own_seeds, Check own_check)
    : seeds(own_seeds), check(own_check) {
  targets()[name] = this;
}

const Pack& village() {
  static const Pack pack = load_builtin_content().pack.value();
  return pack;
}

const Sheet& default_sheet() {
  IdCounter ids;
  static const Sheet sheet = create_sheet(*village().content, "Ann", {}, ids).value();
  return sheet;
}

const Pack& keep() {
  static const Pack pack = test::keep_pack();
  return pack;
}

const Sheet& knight_sheet() {
  IdCounter ids;
  static const Sheet sheet =
      create_sheet(*keep().content, "Ann", {.template_key = "knight"}, ids).value();
  return sheet;
}

void show(const Content& content, const Sheet& sheet) {
  TROUPE_ASSERT(sheet_json(content, sheet).is_object());
  const PublicState state{.figure = figure_of(content, sheet),
                          .status = status_of(content, sheet, evaluate(content, sheet), sheet)};
  TROUPE_ASSERT(look_json(content, state, 0).is_object());
}

void derive(const Content& content, const PublicState& state, Tick tick) {
  const Appearance look = appearance(content, state.figure);
  TROUPE_ASSERT(appearance_change(look, look).empty());
  TROUPE_ASSERT(content.states.contains(activity(content, state, tick).played));
}

void play_with(const Content& content) {
  // As after a reload: a sheet that other content made.
  play(content, content.zones[content.zone_or_default("")], default_sheet());
  show(content, knight_sheet());
  compute_formulas(content);
  act(content, {.figure = figure_of(content, default_sheet())});
  for (const TemplateDef& def : content.templates) {
    IdCounter ids;
    const Result<Sheet> sheet = create_sheet(content, "Ann", {.template_key = def.key}, ids);
    if (sheet) play(content, content.zones[def.zone], *sheet);
  }
}

}  // namespace troupe::fuzz

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** arguments) {
  using troupe::fuzz::chosen_target;
  const std::string_view program = **arguments;
  for (const auto& [name, target] : troupe::fuzz::targets()) {
    if (program.ends_with(fmt::format("fuzz_{}", name))) chosen_target = target;
  }
  if (chosen_target == nullptr) {
    fmt::print(stderr, "Run this through one of its links, such as fuzz_content.\n");
    std::exit(2);
  }
  const char* folder = std::getenv("TROUPE_FUZZ_SEEDS");
  if (folder == nullptr) return 0;
  int number = 0;
  for (const troupe::Bytes& seed : chosen_target->seeds()) {
    std::ofstream file(fmt::format("{}/seed-{}", folder, number++), std::ios::binary);
    file << std::string(seed.begin(), seed.end());
    TROUPE_ASSERT(file.flush().good());
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  troupe::fuzz::chosen_target->check({data, size});
  return 0;
}
