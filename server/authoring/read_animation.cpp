#include <map>

#include "server/authoring/readers.h"
#include "shared/core/utf8.h"

namespace troupe::authoring {
namespace {

bool is_family(std::string_view name) {
  return std::find(locomotion_names.begin(), locomotion_names.end(), name) !=
         locomotion_names.end();
}

// The states that a name stands for: a family's eight directions, forwards first, or itself.
std::vector<std::string> members_of(std::string_view name) {
  if (!is_family(name)) return {std::string(name)};
  std::vector<std::string> members;
  members.reserve(direction_names.size());
  for (const std::string_view way : direction_names) {
    members.push_back(fmt::format("{}_{}", name, way));
  }
  return members;
}

struct NamedState {
  bool loop = false;
  bool seated = false;
  std::optional<int32_t> fade_ms;
};
using NamedStates = std::map<std::string, NamedState>;

void name_emote_states(const Value& emote, NamedStates& states) {
  states[emote_state_key(emote.key())].loop = !emote["duration"];
  for (const std::string_view phase : {"enter", "exit"}) {
    if (emote[phase]) states.try_emplace(emote_state_key(emote.key(), phase));
  }
}

// The engine's states, and each that the content names.
NamedStates name_states(const Draft& draft) {
  NamedStates states;
  const Value& root = draft.root;
  for (const std::string_view key : engine_state_names) states.try_emplace(std::string(key));
  for (const std::string_view family : locomotion_names) {
    for (const std::string& key : members_of(family)) states.try_emplace(key);
  }
  for (const Value& emote : root["emote"].entries()) name_emote_states(emote, states);
  for (const Value& verb : root["verb"].entries()) {
    states.try_emplace(verb["state"].otherwise(draft.defaults("verb")["state"]).word("idle"));
  }
  for (const Value& item : root["item"].entries()) {
    if (const Value idle = item["idle_state"]) states.insert({idle.word("idle"), {.loop = true}});
  }
  for (const Value& body : root["body"].entries()) {
    for (const Value& seat : body["seat"].entries())
      states.insert({seat_state_key(seat), {.loop = true, .seated = true}});
  }
  for (const Value& zone : root["zone"].entries()) {
    for (const Value& fixture : zone["fixture"].entries()) {
      if (fixture["kind"].peek() != "seat") continue;
      states.insert({seat_state_key(fixture), {.loop = true, .seated = true}});
    }
  }
  for (const Value& state : root["state"].entries()) {
    for (const std::string& key : members_of(state.key())) {
      NamedState& named = states[key];
      named.loop = state["loop"].flag(named.loop);
      if (const Value fade = state["fade"]) named.fade_ms = fade.number<int32_t>(as::fade);
    }
  }
  return states;
}

// Empty if there is no such state.
std::vector<Ref<StateDef>> find_states(const Content& content, const Value& blamed,
                                       std::string_view name) {
  std::vector<Ref<StateDef>> states;
  for (const std::string& key : members_of(name)) {
    if (const Ref<StateDef> state = blamed.find(content.states, key, "state")) {
      states.push_back(state);
    }
  }
  return states;
}

// From one family to another the direction is kept. From a single state it is forwards.
void read_fallback(const Content& content, std::string_view name, const Value& target,
                   std::vector<StateClip>& by_state) {
  const std::string target_name = target.word();
  if (target_name.empty()) return;
  const std::vector<Ref<StateDef>> from = find_states(content, target, name);
  const std::vector<Ref<StateDef>> to = find_states(content, target, target_name);
  for (size_t way = 0; way < from.size() && !to.empty(); ++way) {
    by_state[from[way].index].fallback = to[way % to.size()];
  }
}

void read_native_speed(const Content& content, std::string_view name, const Value& speed,
                       std::vector<StateClip>& by_state) {
  if (!speed) return;
  const auto mm_s = speed.number<int32_t>(as::native_speed);
  for (const Ref<StateDef> state : find_states(content, speed, name)) {
    by_state[state.index].native_mm_s = mm_s;
  }
}

// What every set starts from. A family's key sorts before its members', so they override it.
std::vector<StateClip> read_common(const Draft& draft, const NamedStates& named) {
  const Content& content = draft.content;
  std::vector<StateClip> by_state(content.states.size());
  for (size_t index = 0; index < by_state.size(); ++index) {
    const std::string& key = content.states.rows[index].key;
    if (named.at(key).seated && key != "sit") by_state[index].fallback = content.states.find("sit");
  }
  for (const Value& state : draft.root["state"].entries()) {
    Fields fields(state);
    fields.get("loop");
    fields.get("fade");
    read_fallback(content, state.key(), fields.get("fallback"), by_state);
    read_native_speed(content, state.key(), fields.get("native_speed"), by_state);
  }
  return by_state;
}

void read_clip(const Content& content, const Value& entry, AnimationSet& set) {
  const std::string& key = entry.key();
  const std::string clip = entry.text();
  if (is_family(key)) {
    entry.error("A clip is for one direction. Did you mean \"{}_fwd\"?", key);
  } else if (!content.states.find(key) && (key.starts_with("emote_") || key.starts_with("idle_"))) {
    // A model brings its clips to whichever pack it is added to.
    entry.warn("No emote or item plays this state, so the clip is unused.");
  } else if (const Ref<StateDef> state = entry.find(content.states, key, "state")) {
    set.by_state[state.index].clip = clip;
  }
}

void read_set(const Content& content, const Value& source, AnimationSet& set) {
  Fields fields(source);
  for (const Value& entry : fields.get("clips").entries()) read_clip(content, entry, set);
  for (const Value& entry : fields.get("fallbacks").entries()) {
    read_fallback(content, entry.key(), entry, set.by_state);
  }
  for (const Value& entry : fields.get("native_speeds").entries()) {
    read_native_speed(content, entry.key(), entry, set.by_state);
  }
}

}  // namespace

std::string emote_state_key(std::string_view emote, std::string_view phase) {
  return fmt::format("emote_{}{}{}", emote, phase.empty() ? "" : "_", phase);
}

std::string seat_state_key(const Value& fixture) {
  const std::string role = fixture["role"].word("chair");
  return fixture["state"].word(role == "chair" ? "sit" : "sit_" + role);
}

void read_animation(Draft& draft) {
  Content& content = draft.content;
  const NamedStates named = name_states(draft);
  if (named.size() > max_table_rows) {
    draft.root.error("The pack names {} states; the limit is {}.", named.size(), max_table_rows);
  }
  for (const auto& [key, state] : named) {
    if (content.states.size() < max_table_rows)
      content.states.rows.push_back({key, state.loop, state.fade_ms});
  }
  const std::vector<StateClip> common = read_common(draft, named);
  // Each set holds every state, so the product could fill the memory before anything refused it.
  const size_t most_sets = max_compiled_content_bytes / sizeof(int32_t) / common.size();
  if (content.animation_sets.size() > most_sets) {
    draft.root["animation_set"].error("With {} states, the limit is {} sets; there are {}.",
                                      common.size(), most_sets, content.animation_sets.size());
    content.animation_sets.rows.resize(most_sets);
  }
  for (AnimationSet& set : content.animation_sets.rows) {
    set.by_state = common;
    read_set(content, draft.root["animation_set"][set.key], set);
  }
}

}  // namespace troupe::authoring
