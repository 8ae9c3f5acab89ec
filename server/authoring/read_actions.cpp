#include "server/authoring/readers.h"

namespace troupe::authoring {
namespace {

constexpr auto kind_names = std::to_array<std::string_view>(
    {"gather", "craft", "use", "cast", "attack", "block", "perform"});
constexpr int32_t max_count = 1'000'000;

void read_emote(const Content& content, const Value& source, EmoteDef& emote) {
  Fields fields(source);
  const auto state = [&](std::string_view phase) {
    const std::string key = emote_state_key(emote.key, phase);
    if (key.size() > max_key_bytes) {
      source.error("The key is too long: the name of its state takes {} bytes of at most {}.",
                   key.size(), max_key_bytes);
    }
    return content.states.find(key);
  };
  emote.state = state({});
  emote.duration_ticks = fields.get("duration").ticks(1);
  emote.enter_ticks = fields.get("enter").ticks(1);
  emote.exit_ticks = fields.get("exit").ticks(1);
  if (emote.enter_ticks > 0) emote.enter_state = state("enter");
  if (emote.exit_ticks > 0) emote.exit_state = state("exit");
}

// `{ KEY = COUNT, ... }`
template <class Amount, class Def>
std::vector<Amount> read_counts(const Value& source, const Table<Def>& table,
                                std::string_view noun) {
  std::vector<Amount> amounts;
  for (const Value& entry : source.entries()) {
    amounts.push_back({entry.find(table, entry.key(), noun), entry.whole(1, max_count)});
  }
  return amounts;
}

void read_verb(const Draft& draft, const Value& source, VerbDef& verb) {
  const Content& content = draft.content;
  Fields fields(source, draft.defaults("verb"));
  const std::optional<size_t> kind = fields.need("kind").one_of(kind_names);
  if (kind) verb.kind = static_cast<VerbKind>(*kind);
  verb.name = fields.get("name").label(verb.key);
  verb.state = content.states.find(fields.get("state").peek());
  verb.duration_ticks = fields.get("duration").ticks(1);
  verb.at_once = fields.get("at_once").flag();
  const Value reach = fields.get("reach");
  verb.reach_mm = reach ? reach.length_mm(1) : content.rules.reach_mm;
  verb.tool = fields.get("tool").word();
  verb.hostile = fields.get("hostile").flag(verb.kind == VerbKind::attack);
  verb.requirements = read_requirements(content, fields.get("requires"));
  verb.costs = read_counts<VitalAmount>(fields.get("costs"), content.vitals, "vital");
  verb.consumes = read_counts<ItemAmount>(fields.get("consumes"), content.items, "item");
  verb.gives = read_counts<ItemAmount>(fields.get("gives"), content.items, "item");
  verb.restores = read_counts<VitalAmount>(fields.get("restores"), content.vitals, "vital");
  verb.effect = fields.get("effect").ref(content.effects, "effect");
  verb.damage = fields.get("damage").milli();
  if (!kind) {
    fields.ignore_rest();
  } else if (verb.kind == VerbKind::craft) {
    verb.station = fields.get("station").word();
  } else if (verb.kind == VerbKind::block) {
    verb.absorb_percent = fields.need("absorb_percent").whole(0, 100);
  } else if (verb.kind == VerbKind::perform) {
    verb.station = fields.get("station").word();
    verb.event = fields.get("event").word(verb.key);
  }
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
