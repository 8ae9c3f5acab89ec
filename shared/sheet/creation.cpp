#include "shared/sheet/creation.h"

#include <algorithm>

#include "shared/content/seeded_looks.h"
#include "shared/core/utf8.h"
#include "shared/sheet/bases.h"
#include "shared/sheet/binding.h"
#include "shared/sheet/durability.h"
#include "shared/sheet/money.h"
#include "shared/sheet/moves.h"
#include "shared/sheet/restyling.h"
#include "shared/sheet/stats.h"
#include "shared/sheet/wearing.h"

namespace troupe {
namespace {

using namespace sheet_detail;
using Points = std::map<std::string, Milli>;

// Puts the player's points in place of all the template's of that kind, and gives their total.
Result<Milli> spend_points(const Content& content, AttributeKind kind, const PointBudget& budget,
                           const Points& points, Sheet& sheet) {
  const bool stats = kind == AttributeKind::stat;
  Milli total = 0;
  for (const auto& [key, value] : points) {
    const AttributeDef* def = content.attributes.get(key);
    if (def == nullptr || def->kind != kind) {
      return refuse(Error::bad_request, "There is no {} \"{}\".", stats ? "stat" : "skill",
                    printable(key));
    }
    if (!def->at_creation)
      return refuse(Error::bad_request, "{} cannot be chosen at creation.", def->name);
    TROUPE_TRY(check_base(*def, value, budget.min_each, std::min(budget.max_each, def->max_base)));
    total += value;
  }
  for (const AttributeDef& def : content.attributes) {
    if (def.kind != kind || !def.at_creation) continue;
    const auto chosen = points.find(def.key);
    if (chosen == points.end() && stats) {
      return refuse(Error::bad_request, "Choose every stat or none; {} is missing.", def.key);
    }
    sheet.base[def.key] = chosen != points.end() ? chosen->second : def.constant;
  }
  return total;
}

Result<> choose_bases(const Content& content, const TemplateDef& pattern, const Creation& creation,
                      Sheet& sheet) {
  for (const AttributeDef& def : content.attributes) {
    if (def.kind != AttributeKind::derived) sheet.base[def.key] = def.constant;
  }
  for (const AttributeAmount& base : pattern.base) {
    sheet.base[content.attributes[base.attribute].key] = base.amount;
  }
  if (!creation.stats.empty()) {
    const PointBudget& budget = content.rules.creation_stats;
    const auto total = spend_points(content, AttributeKind::stat, budget, creation.stats, sheet);
    TROUPE_TRY(total);
    if (*total != budget.total) {
      return refuse(Error::bad_request, "Stats must total {}; these total {}.",
                    format_milli(budget.total), format_milli(*total));
    }
  }
  if (!creation.skills.empty()) {
    const PointBudget& budget = content.rules.creation_skills;
    const auto total = spend_points(content, AttributeKind::skill, budget, creation.skills, sheet);
    TROUPE_TRY(total);
    if (*total > budget.total) {
      return refuse(Error::bad_request, "Skills may total {}; these total {}.",
                    format_milli(budget.total), format_milli(*total));
    }
  }
  return {};
}

void seed_open_choices(const BodyDef& body, uint64_t seed, Looks& looks) {
  for (const Choice& choice : body.choices) {
    looks.choices.try_emplace(choice.key, choice.options[seeded_option(choice, seed)].key);
  }
}

Item make_item(const Content& content, const TemplateItem& entry, ItemId id) {
  Item item{.id = id, .key = content.items[entry.item].key, .count = entry.count, .dye = entry.dye};
  if (entry.slot) item.location.slot = content.slots[entry.slot].key;
  if (entry.condition != content.rules.conditions.front()) item.condition = entry.condition;
  for (const ModifierDef& modifier : entry.modifiers) {
    item.modifiers.push_back(
        {content.attributes[modifier.attribute].key, modifier.flat, modifier.percent});
  }
  item.properties = entry.properties;
  match_durability_to_condition(content.rules, content.items[entry.item], item);
  bind_on_arrival(content, item);
  if (entry.slot) bind_on_equip(content, item);
  return item;
}

// Requirements and the weight carried refuse nothing here, since the player's own stats may be
// lower than those the template was written for.
Result<> furnish(const Content& content, const TemplateDef& pattern, IdCounter& ids, Sheet& sheet) {
  Inventory inventory;
  Edit edit(content, inventory, ids, content.rules.root_container, &sheet);
  std::vector<ItemId> made;
  for (const TemplateItem& entry : pattern.items) {
    const ItemDef& def = content.items[entry.item];
    if (entry.count < 1 || entry.count > stack_cap(def)) {
      return refuse(Error::bad_request, "A stack of {} holds from 1 to {}; the template has {}.",
                    def.name, stack_cap(def), entry.count);
    }
    edit.put(make_item(content, entry, made.emplace_back(edit.new_id())));
  }
  const BodyDef& body = body_of(content, sheet);
  const std::vector<Worn> outfit = worn_items(content, inventory);
  for (size_t done = 0; done < outfit.size(); ++done) {
    TROUPE_TRY(check_wearable(content, body, outfit[done], {outfit.data(), done}));
  }
  const ItemId backpack = backpack_of(edit);
  for (size_t index = 0; index < pattern.items.size(); ++index) {
    const TemplateItem& entry = pattern.items[index];
    if (entry.slot) continue;
    const bool nested = entry.inside != no_index && entry.inside < index;
    edit.move(made[index], {.container = nested ? made[entry.inside] : backpack});
  }
  TROUPE_TRY(edit.check_every_container());
  edit.keep();
  sheet.items = inventory.items();
  return {};
}

}  // namespace

Result<const TemplateDef*> find_template(const Content& content, std::string_view key) {
  if (key.empty()) return &content.templates[content.rules.default_template];
  const TemplateDef* found = content.templates.get(key);
  if (found != nullptr) return found;
  return refuse(Error::not_found, "There is no template \"{}\".", printable(key));
}

Result<Sheet> create_sheet(const Content& content, std::string_view name, const Creation& creation,
                           IdCounter& ids) {
  const Result<const TemplateDef*> found = find_template(content, creation.template_key);
  TROUPE_TRY(found);
  const TemplateDef& pattern = **found;
  Sheet sheet{.name = std::string(name), .looks = pattern.looks, .properties = pattern.properties};
  for (const Ref<TagDef> tag : pattern.tags) sheet.tags.push_back(content.tags[tag].key);
  std::sort(sheet.tags.begin(), sheet.tags.end());
  for (const auto& [currency, amount] : pattern.currencies)
    TROUPE_TRY(change_balance(content.currencies[currency], sheet, amount));
  TROUPE_TRY(choose_bases(content, pattern, creation, sheet));

  const BodyDef& body = body_of(content, sheet);
  TROUPE_TRY(choose_looks(body, {creation.choices, creation.colors, creation.scale}, sheet.looks));
  if (creation.seed || pattern.seeded_looks) {
    seed_open_choices(body, creation.seed.value_or(Fnv1a().text(name).value()), sheet.looks);
  }

  TROUPE_TRY(furnish(content, pattern, ids, sheet));
  settle_vitals(content, evaluate(content, sheet), sheet);
  return sheet;
}

}  // namespace troupe
