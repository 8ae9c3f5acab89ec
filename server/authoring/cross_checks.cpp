// The checks that need several tables to have been read.
#include <set>

#include "server/authoring/readers.h"
#include "shared/core/utf8.h"

namespace troupe::authoring {
namespace {

enum class Visit : uint8_t { not_yet, open, done };

struct Step {
  const AttributeDef* attribute = nullptr;
  size_t next_term = 0;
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
    path.push_back({&attributes[ref]});
  };
  for (const AttributeDef& first : attributes) {
    enter(attributes.ref_of(first));
    while (!path.empty()) {
      Step& step = path.back();
      if (step.next_term < step.attribute->terms.size()) {
        enter(step.attribute->terms[step.next_term++].attribute);
      } else {
        visits[attributes.ref_of(*step.attribute).index] = Visit::done;
        path.pop_back();
      }
    }
  }
}

// If a bonus could lower a required value, which items are active would depend on their order.
void check_required_formulas(const Draft& draft) {
  const Table<AttributeDef>& attributes = draft.content.attributes;
  std::vector<bool> seen(attributes.size());
  for (const ItemDef& item : draft.content.items) {
    std::vector<AttributeAmount> pending = item.requirements;
    while (!pending.empty()) {
      const Ref<AttributeDef> ref = pending.back().attribute;
      pending.pop_back();
      if (seen[ref.index]) continue;
      seen[ref.index] = true;
      for (const AttributeAmount& term : attributes[ref].terms) {
        pending.push_back(term);
        if (term.amount >= 0) continue;
        draft.root["attribute"][attributes[ref].key]["formula"][attributes[term.attribute].key]
            .error("A coefficient cannot be negative under what the item {} requires.",
                   printable(item.key));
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
  check_required_formulas(draft);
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
