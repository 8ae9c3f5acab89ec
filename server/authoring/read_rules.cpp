#include "server/authoring/plain_keys.h"
#include "shared/core/utf8.h"

namespace troupe::authoring {
namespace {

int32_t to_angle_units(Milli millidegrees) {
  return static_cast<int32_t>(divide_half_up(millidegrees * full_turn, 360'000));
}

// In millidegrees, up to the rule's limit.
Milli read_degrees(const Value& source, Milli least, const shape::Rule& rule) {
  return source.number(as::milli(least, to_millidegrees(static_cast<int32_t>(rule.most))));
}

void read_movement(const Content& content, const Value& source, Rules& rules) {
  Fields fields(source);
  const Milli turn = read_degrees(fields.get("turn_rate"), milli_one, as::turn_per_s);
  rules.turn_per_tick = static_cast<Angle>(to_angle_units(turn / ticks_per_second));
  rules.max_head_angle =
      angle_from_millidegrees(read_degrees(fields.get("max_head_angle"), 0, as::head_angle));
  read_keys(content, fields, rules, "movement");
}

void read_playback(const Content& content, const Value& source, Rules& rules) {
  Fields fields(source);
  read_keys(content, fields, rules, "animation");
  rules.turning_above_per_s =
      to_angle_units(read_degrees(fields.get("turning_above"), 0, as::turn_per_s));
}

Ref<TemplateDef> read_default_template(const Draft& draft, const Value& named) {
  const Table<TemplateDef>& templates = draft.content.templates;
  if (named) return named.ref(templates, "template");
  if (templates.size() == 1) return {0};
  if (!draft.root.was_skipped(templates.size() == 0 ? "template" : "default_template")) {
    draft.root["template"].error(
        "{}", templates.size() == 0
                  ? "The pack has no [template.KEY], so no character can be made. `troupe init` "
                    "writes a whole pack to start from."
                  : "There are several, so [rules] needs a \"default_template\".");
  }
  return {};
}

template <class Def>
void read_aliases_of(Content& content, const Value& source, AliasKind kind, const Table<Def>& table,
                     std::string_view noun) {
  for (const Value& entry : source.entries()) {
    if (table.find(entry.key())) {
      entry.error("The {} \"{}\" still exists, so it cannot also be an old name.", noun,
                  printable(entry.key()));
    }
    if (const Ref<Def> to = entry.ref(table, noun)) {
      content.aliases.push_back({kind, entry.key(), table[to].key});
    }
  }
}

}  // namespace

ContainerLimits read_container(const Draft& draft, const Value& table) {
  Fields fields(table, draft.defaults("container"));
  ContainerLimits limits;
  read_keys(draft.content, fields, limits);
  return limits;
}

void read_rules(Draft& draft) {
  const Content& content = draft.content;
  Rules& rules = draft.content.rules;
  Fields fields(draft.root["rules"]);
  rules.default_template = read_default_template(draft, fields.get("default_template"));
  read_keys(content, fields, rules);
  const Value conditions = fields.get("conditions");
  if (conditions.is(NodeKind::list) && conditions.list().empty()) {
    conditions.error("Needs at least one, which is the default.");
  }
  rules.root_container = read_container(draft, fields.get("root_container"));
  for (const std::string_view group : {"creation", "combat", "durations"}) {
    read_table(content, fields.get(group), rules, group);
  }
  read_movement(content, fields.get("movement"), rules);
  read_playback(content, fields.get("animation"), rules);
}

void read_aliases(Draft& draft) {
  Content& content = draft.content;
  Fields fields(draft.root["alias"]);
  const auto read = [&](std::string_view noun, AliasKind kind, const auto& table) {
    read_aliases_of(content, fields.get(noun), kind, table, noun);
  };
  // In the order of AliasKind, which leaves the aliases sorted.
  read("item", AliasKind::item, content.items);
  read("slot", AliasKind::slot, content.slots);
  read("attribute", AliasKind::attribute, content.attributes);
  read("effect", AliasKind::effect, content.effects);
  read("vital", AliasKind::vital, content.vitals);
  read("body", AliasKind::body, content.bodies);
  read("zone", AliasKind::zone, content.zones);
  read("tag", AliasKind::tag, content.tags);
  read("currency", AliasKind::currency, content.currencies);
  Table<PropertyDef> properties;
  std::merge(content.properties.begin(), content.properties.end(),
             content.server_properties.begin(), content.server_properties.end(),
             std::back_inserter(properties.rows),
             [](const PropertyDef& a, const PropertyDef& b) { return a.key < b.key; });
  read("property", AliasKind::property, properties);
  // Zones may have chests of one key, which are renamed together.
  std::map<std::string, FixtureDef> by_key;
  for (const FixtureDef& fixture : content.fixtures) {
    if (fixture.kind == FixtureKind::chest) by_key.emplace(fixture.key, fixture);
  }
  Table<FixtureDef> chests;
  for (const auto& [key, chest] : by_key) chests.rows.push_back(chest);
  read("chest", AliasKind::chest, chests);
}

}  // namespace troupe::authoring
