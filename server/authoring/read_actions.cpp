#include "server/authoring/plain_keys.h"

namespace troupe::authoring {
namespace {

constexpr auto kind_names = std::to_array<std::string_view>(
    {"gather", "craft", "use", "cast", "attack", "block", "perform"});

void read_emote(const Content& content, const Value& source, EmoteDef& emote) {
  read_table(content, source, emote);
  const auto state = [&](std::string_view phase) {
    const std::string key = emote_state_key(emote.key, phase);
    if (key.size() > max_key_bytes) {
      source.error("The key is too long: the name of its state takes {} bytes of at most {}.",
                   key.size(), max_key_bytes);
    }
    return content.states.find(key);
  };
  emote.state = state({});
  if (emote.enter_ticks > 0) emote.enter_state = state("enter");
  if (emote.exit_ticks > 0) emote.exit_state = state("exit");
}

void read_verb(const Draft& draft, const Value& source, VerbDef& verb) {
  const Content& content = draft.content;
  Fields fields(source, draft.defaults("verb"));
  const std::optional<size_t> kind = fields.need("kind").one_of(kind_names);
  if (kind) verb.kind = static_cast<VerbKind>(*kind);
  verb.state = content.states.find(fields.get("state").peek());
  verb.reach_mm = content.rules.reach_mm;
  verb.hostile = verb.kind == VerbKind::attack;
  read_keys(content, fields, verb);
  if (!verb.cooldown_group.empty() && !fields.get("cooldown"))
    source["cooldown_group"].warn(
        "The verb has no \"cooldown\", so it only waits for the others'.");
  const Value namesake = draft.root["verb"][verb.cooldown_group];
  if (!verb.cooldown_group.empty() && namesake["cooldown"] && !namesake["cooldown_group"])
    source["cooldown_group"].warn("That is also a verb's key, so that verb shares this cooldown.");
  if (!kind) return fields.ignore_rest();
  if (verb.kind == VerbKind::perform) verb.event = verb.key;
  if (verb.kind == VerbKind::craft || verb.kind == VerbKind::perform) {
    read_keys(content, fields, verb, "work");
  }
  read_keys(content, fields, verb, kind_names.at(*kind));
}

}  // namespace

Ref<VerbDef> read_verb_ref(const Draft& draft, const Value& named, VerbKind kind) {
  const Ref<VerbDef> verb = named.ref(draft.content.verbs, "verb");
  const std::string_view wanted = kind_names.at(static_cast<size_t>(kind));
  const std::string_view found = draft.root["verb"][named.peek()]["kind"].peek();
  if (verb && found != wanted &&
      std::find(kind_names.begin(), kind_names.end(), found) != kind_names.end()) {
    named.error("Needs a verb of kind \"{}\", and this one is \"{}\".", wanted, found);
  }
  return verb;
}

void read_actions(Draft& draft) {
  for (EmoteDef& emote : draft.content.emotes.rows) {
    read_emote(draft.content, draft.root["emote"][emote.key], emote);
  }
  for (VerbDef& verb : draft.content.verbs.rows) {
    read_verb(draft, draft.root["verb"][verb.key], verb);
  }
}

}  // namespace troupe::authoring
