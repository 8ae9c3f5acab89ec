// What is valid, but probably not what its author meant.
#include <algorithm>
#include <map>
#include <set>

#include "server/authoring/readers.h"
#include "shared/derive/activity.h"
#include "shared/derive/pairing.h"

namespace troupe::authoring {
namespace {

constexpr size_t most_listed = 8;

// Few sets have a clip for every direction, so only forwards is worth a word.
std::set<Ref<StateDef>> sideways_states(const EngineStates& states) {
  std::set<Ref<StateDef>> sideways;
  for (const auto& family : states.moving) sideways.insert(family.begin() + 1, family.end());
  return sideways;
}

void warn_of_fallbacks(const Value& source, const Content& content, const AnimationSet& set) {
  const Ref<StateDef> idle = content.engine_states[EngineState::idle];
  if (set.by_state[idle.index].clip.empty()) {
    source.warn("There is no clip for idle, so some states have nothing to play.");
    return;
  }
  const std::set<Ref<StateDef>> sideways = sideways_states(content.engine_states);
  std::map<std::string_view, std::vector<std::string>> borrowers;
  for (const StateDef& state : content.states) {
    const Ref<StateDef> ref = content.states.ref_of(state);
    if (!set.by_state[ref.index].clip.empty() || sideways.contains(ref)) continue;
    borrowers[set.by_state[played_state(content, set, ref).index].clip].push_back(state.key);
  }
  std::vector<std::string> groups;
  groups.reserve(borrowers.size());
  for (const auto& [clip, states] : borrowers) {
    groups.push_back(fmt::format("{} ({})", clip, short_list(states, 4)));
  }
  if (!groups.empty()) {
    source.warn("States with no clip fall back to {}.", short_list(groups, most_listed));
  }
}

void warn_of_sockets(const Value& source, const Content& content, const BodyDef& body) {
  std::map<FitProblem, std::vector<std::string>> pieces;
  for (const ItemDef& item : content.items) {
    const ItemLook* look = item.find_look(content.bodies.ref_of(body));
    if (look == nullptr || look->kind != LookKind::piece) continue;
    std::set<FitProblem> problems;
    for (const Ref<SlotDef> slot : item.slots) {
      if (body.find_slot(slot) != nullptr) problems.insert(pairing(body, *look, slot).problem);
    }
    problems.erase(FitProblem::none);
    for (const FitProblem problem : problems) pieces[problem].push_back(item.key);
  }
  std::vector<std::string> groups;
  groups.reserve(pieces.size());
  for (const auto& [problem, items] : pieces) {
    groups.push_back(fmt::format("{} ({})", name_of(problem), short_list(items, 4)));
  }
  if (!groups.empty()) source.warn("Socket problems: {}.", short_list(groups, most_listed));
}

}  // namespace

void warn_of_idle_damage(const Value& root, const Content& content) {
  std::set<std::string_view> weapons;
  for (const VerbDef& verb : content.verbs) {
    if (verb.kind == VerbKind::attack) weapons.insert(verb.tool);
  }
  for (const ItemDef& item : content.items) {
    const auto is_weapon = [&](const std::string& tool) { return weapons.contains(tool); };
    if (item.damage == 0) continue;
    const Value source = root["item"][item.key]["damage"];
    if (std::none_of(item.tools.begin(), item.tools.end(), is_weapon)) {
      source.warn("It does nothing: no attack verb has one of this item's tools as its tool.");
    } else if (item.slots.empty()) {
      source.warn("It does nothing: the item has no slot, and only a worn item is a weapon.");
    }
  }
}

void warn_of_idle_keys(const Value& root, const Content& content) {
  for (const ItemDef& item : content.items) {
    if (!item.slots.empty()) continue;
    const auto warn = [&](std::string_view key) {
      root["item"][item.key][key].warn("It does nothing: the item has no slot, so is never worn.");
    };
    if (!item.effects.empty()) warn("effects");
    if (item.binding == Binding::equip) warn("bound");
  }
  for (const EffectDef& effect : content.effects) {
    if (effect.period_ticks == 0 || effect.does_damage() || !effect.restores.empty()) continue;
    root["effect"][effect.key]["period"].warn(
        R"(It does nothing: the effect has neither "damage" nor "restores".)");
  }
}

void warn_of_empty_sockets(const Value& root, const Content& content) {
  std::set<std::string_view> tags;
  for (const ItemDef& item : content.items) tags.insert(item.tags.begin(), item.tags.end());
  const auto check = [&](const Value& definition) {
    for (const Value& tag : definition["container"]["accepts"].words()) {
      if (tags.contains(tag.peek())) continue;
      tag.warn("No item has the tag \"{}\".{}", tag.peek(),
               suggestion(tag.peek(), std::vector(tags.begin(), tags.end())));
    }
  };
  for (const ItemDef& item : content.items) {
    if (!item.accepts.empty()) check(root["item"][item.key]);
  }
  for (const FixtureDef& fixture : content.fixtures)
    check(root["zone"][content.zones[fixture.zone].key]["fixture"][fixture.key]);
}

void warn_of_no_budget(const Value& root, const Content& content) {
  for (const auto& [kind, word, budget] :
       {std::tuple(AttributeKind::stat, "stats", content.rules.creation_stats),
        std::tuple(AttributeKind::skill, "skills", content.rules.creation_skills)}) {
    const auto open = std::find_if(
        content.attributes.begin(), content.attributes.end(),
        [wanted = kind](const AttributeDef& def) { return def.kind == wanted && def.at_creation; });
    if (open == content.attributes.end() || !root["rules"]["creation"][word].is_default()) continue;
    root["attribute"][open->key].warn(
        "The pack sets no creation budget for {0}, so a new player may choose up to {1} of each, "
        "and {2} in all. Set rules.creation.{0}, or at_creation = false.",
        word, format_milli(budget.max_each), format_milli(budget.total));
  }
}

void warn_of_looks(const Value& root, const Content& content) {
  for (const AnimationSet& set : content.animation_sets) {
    warn_of_fallbacks(root["animation_set"][set.key], content, set);
  }
  for (const BodyDef& body : content.bodies) warn_of_sockets(root["body"][body.key], content, body);
}

}  // namespace troupe::authoring
