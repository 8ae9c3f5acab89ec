#include "server/api/impact.h"

#include <algorithm>
#include <set>

#include "server/api/chests_json.h"
#include "server/world/placement.h"
#include "server/world/sheet_changes.h"
#include "shared/sheet/aliases.h"

namespace troupe::api {
namespace {

// A character as one content sees it.
struct Reading {
  Reading(const Content& definitions, Sheet stored)
      : content(definitions), sheet(std::move(stored)) {
    apply_aliases(content, sheet);
    stats = evaluate(content, sheet);
  }

  const Content& content;
  Sheet sheet;
  Stats stats;
};

void add_item_impacts(const Reading& before, const Reading& after, const Item& was,
                      std::vector<Impact>& impacts) {
  const Item& now = *find_item(after.sheet, was.id);
  const auto add = [&](std::string_view kind, std::string message) {
    impacts.push_back({kind, was.id, was.key, std::move(message)});
  };
  const std::string_view name = item_name(before.content, was);
  const bool was_defined = before.content.items.get(was.key) != nullptr;
  const bool is_defined = after.content.items.get(now.key) != nullptr;
  if (now.key != was.key) add("renamed", fmt::format("{} becomes {}.", was.key, now.key));
  if (was_defined && !is_defined)
    return add("inert", fmt::format("{} has no definition. It is kept, and does nothing.", name));
  if (!was_defined && is_defined) return add("restored", fmt::format("{} is defined again.", name));

  if (before.stats.is_dormant(was.id)) {
    if (!after.stats.is_dormant(was.id)) add("awake", fmt::format("{} works again.", name));
    return;
  }
  for (const Dormancy& dormancy : after.stats.dormant) {
    if (dormancy.item == was.id)
      add("dormant", dormant_notice(after.content, now, dormancy.why).message);
  }
}

// Where something else has happened to it, the modifiers that it loses or gains by that go unsaid.
void add_changed_values(const Reading& before, const Reading& after, std::vector<Impact>& impacts) {
  const bool is_all_else_equal = impacts.empty();
  for (const AttributeDef& def : before.content.attributes) {
    const Ref<AttributeDef> heir =
        after.content.attributes.find(after.content.current_key(AliasKind::attribute, def.key));
    if (!heir) continue;
    const AttributeValue& old =
        before.stats.attributes[before.content.attributes.ref_of(def).index];
    const Milli was = old.effective;
    const Milli now = after.stats.effective(heir);
    if (now != was &&
        (is_all_else_equal || after.stats.attributes[heir.index].modifiers == old.modifiers)) {
      impacts.push_back(
          {"changed",
           {},
           def.key,
           fmt::format("{} goes from {} to {}.", def.name, format_milli(was), format_milli(now))});
    }
  }
}

Impact loss(std::string_view kind, std::string_view noun, const std::string& key,
            std::string_view kept) {
  return {kind,
          {},
          key,
          fmt::format("The {} {} is gone. {} kept, and counts again if it comes back.", noun, key,
                      kept)};
}

void note_lost_properties(const Content& old, const Content& next, const Properties& values,
                          PropertyOwner on, std::set<std::string>& lost) {
  for (const auto& entry : values) {
    const auto counts_in = [&](const Content& content) {
      const PropertyDef* def =
          content.find_property(content.current_key(AliasKind::property, entry.first));
      return def != nullptr && def->on == on && def->type == entry.second.type;
    };
    if (counts_in(old) && !counts_in(next)) lost.insert(entry.first);
  }
}

void add_store_losses(const Content& old, const Content& next,
                      const std::set<std::string>& lost_properties,
                      const std::vector<InChest>& chests, std::vector<Impact>& impacts) {
  for (const std::string& key : lost_properties)
    impacts.push_back(loss("property_gone", "property", key, "Its value is"));
  for (const InChest& chest : chests) {
    if (is_reachable(old, chest) && !is_reachable(next, chest))
      impacts.push_back(loss("chest_gone", "chest", chest.chest, "What it holds is"));
  }
}

void add_losses(const Reading& before, const Content& next, const std::vector<InChest>& chests,
                std::vector<Impact>& impacts) {
  const Content& old = before.content;
  for (const std::string& tag : before.sheet.tags) {
    if (old.tags.find(tag) && !next.tags.find(next.current_key(AliasKind::tag, tag)))
      impacts.push_back(loss("tag_gone", "tag", tag, "It is"));
  }
  for (const auto& [key, balance] : before.sheet.currencies) {
    if (old.currencies.find(key) &&
        !next.currencies.find(next.current_key(AliasKind::currency, key))) {
      impacts.push_back(
          loss("currency_gone", "currency", key, fmt::format("The balance of {} is", balance)));
    }
  }
  std::set<std::string> lost;
  note_lost_properties(old, next, before.sheet.properties, PropertyOwner::character, lost);
  for (const Item& item : before.sheet.items)
    note_lost_properties(old, next, item.properties, PropertyOwner::item, lost);
  add_store_losses(old, next, lost, chests, impacts);
}

}  // namespace

std::vector<Impact> impacts_of(const Content& old, const Content& next, const Sheet& stored,
                               const Whereabouts& whereabouts, const std::vector<InChest>& chests) {
  const Reading before(old, stored);
  const Reading after(next, before.sheet);
  std::vector<Impact> impacts;

  const std::string& body = before.sheet.looks.body;
  if (old.bodies.find(body) && !next.bodies.find(after.sheet.looks.body)) {
    impacts.push_back({"body_gone",
                       {},
                       body,
                       fmt::format("The body {} is gone, so {} stands in for it.", body,
                                   next.bodies[next.body_or_default(body)].key)});
  }

  const Spot was = spot_for(old, whereabouts);
  const std::string& zone = old.zones[was.zone].key;
  const Spot now = spot_for(next, {zone_address(zone, was.instance), was.position, was.yaw});
  const std::string& new_zone = next.zones[now.zone].key;
  if (new_zone != next.current_key(AliasKind::zone, zone)) {
    impacts.push_back({"zone_gone",
                       {},
                       zone,
                       fmt::format("The zone {} is gone, so it goes to {}.", zone, new_zone)});
  } else if (now.position != was.position) {
    impacts.push_back(
        {"displaced", {}, zone, "Its place is walled off, so it goes to the spawn point."});
  }

  for (const Item& item : before.sheet.items) add_item_impacts(before, after, item, impacts);
  add_losses(before, next, chests, impacts);
  add_changed_values(before, after, impacts);
  if (after.stats.overloaded && !before.stats.overloaded)
    impacts.push_back({"overloaded", {}, "", "It carries more than it can, so it can only walk."});
  return impacts;
}

std::vector<Impact> impacts_of_zone(const Content& old, const Content& next,
                                    const Properties& values, const std::vector<InChest>& chests) {
  std::set<std::string> lost;
  note_lost_properties(old, next, values, PropertyOwner::zone, lost);
  std::vector<Impact> impacts;
  add_store_losses(old, next, lost, chests, impacts);
  return impacts;
}

}  // namespace troupe::api
