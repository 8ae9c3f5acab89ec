// The checks that need several tables to have been read.
#include <set>

#include "server/authoring/readers.h"
#include "shared/core/utf8.h"

namespace troupe::authoring {
namespace {

enum class Visit : uint8_t { not_yet, open, done };

struct Step {
  const AttributeDef* attribute = nullptr;
  std::vector<Ref<AttributeDef>> inputs_left;
};

void report_cycle(const Draft& draft, std::span<const Step> path, const AttributeDef& start) {
  std::vector<std::string> through;
  for (auto step = path.rbegin(); step->attribute != &start; ++step) {
    through.push_back(printable(step->attribute->key));
  }
  std::reverse(through.begin(), through.end());
  draft.root["attribute"][start.key]["formula"].error(
      "The formula is a cycle: {} depends on itself{}{}.", printable(start.key),
      through.empty() ? "" : " through ", short_list(through, 8));
}

// Depth first, on a stack of its own, since a chain of formulas may be long.
void check_cycles(const Draft& draft) {
  const Table<AttributeDef>& attributes = draft.content.attributes;
  std::vector<Visit> visits(attributes.size());
  std::vector<Step> path;
  const auto enter = [&](Ref<AttributeDef> ref) {
    if (visits[ref.index] == Visit::open) report_cycle(draft, path, attributes[ref]);
    if (visits[ref.index] != Visit::not_yet) return;
    visits[ref.index] = Visit::open;
    std::vector<Ref<AttributeDef>> inputs = attributes[ref].inputs();
    std::reverse(inputs.begin(), inputs.end());
    path.push_back({&attributes[ref], std::move(inputs)});
  };
  for (const AttributeDef& first : attributes) {
    enter(attributes.ref_of(first));
    while (!path.empty()) {
      Step& step = path.back();
      if (!step.inputs_left.empty()) {
        const Ref<AttributeDef> next = step.inputs_left.back();
        step.inputs_left.pop_back();
        enter(next);
      } else {
        visits[attributes.ref_of(*step.attribute).index] = Visit::done;
        path.pop_back();
      }
    }
  }
}

void check_known(const Value& named, std::string_view noun,
                 const std::set<std::string_view>& known) {
  if (!named.is(NodeKind::text) || known.contains(named.peek())) return;
  named.dangling(noun, named.peek(), std::vector(known.begin(), known.end()));
}

}  // namespace

void check_formulas(const Draft& draft) {
  check_cycles(draft);
}

void check_effects(const Draft& draft) {
  const Content& content = draft.content;
  std::set<Ref<EffectDef>> of_items;
  for (const ItemDef& item : content.items)
    of_items.insert(item.effects.begin(), item.effects.end());
  std::set<Ref<EffectDef>> of_verbs;
  for (const VerbDef& verb : content.verbs) of_verbs.insert(verb.effect);
  for (const EffectDef& effect : content.effects) {
    const Value source = draft.root["effect"][effect.key];
    const Ref<EffectDef> ref = content.effects.ref_of(effect);
    if (!of_items.contains(ref) || of_verbs.contains(ref)) {
      Fields fields(source);
      fields.need("duration");
      fields.ignore_rest();
    }
    const Value periodic = source["damage"].otherwise(source["restores"]);
    if (periodic && !source["period"]) periodic.error("It needs a \"period\" to happen in.");
    if (source["rank"] && !source["group"])
      source["rank"].error("It needs a \"group\" to rank in.");
    if (effect.duration_ticks > 0 && effect.period_ticks > effect.duration_ticks)
      source["period"].warn("The effect ends before its first period does.");
  }
}

void check_verbs(const Draft& draft) {
  const Content& content = draft.content;
  std::set<std::string_view> tools;
  for (const ItemDef& item : content.items) tools.insert(item.tools.begin(), item.tools.end());
  std::set<std::string_view> stations;
  for (const FixtureDef& fixture : content.fixtures) {
    if (fixture.kind == FixtureKind::station) stations.insert(fixture.role);
  }
  for (const VerbDef& verb : content.verbs) {
    const Value source = draft.root["verb"][verb.key];
    check_known(source["tool"], "item that serves as", tools);
    if (!verb.station.empty()) check_known(source["station"], "station of role", stations);
  }
}

}  // namespace troupe::authoring
