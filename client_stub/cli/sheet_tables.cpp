#include "client_stub/cli/table.h"
#include "client_stub/cli/tables.h"
#include "shared/sheet/durability.h"
#include "shared/sheet/inventory.h"
#include "shared/sheet/stats.h"

namespace troupe::cli {
namespace {

std::string amount_text(const AttributeDef& def, Milli value) {
  int decimals = 0;
  for (Milli step = def.step; step > 0 && step < milli_one; step *= 10) ++decimals;
  return format_milli(value, decimals);
}

std::string modifier_text(std::string label, Milli flat, int32_t percent) {
  if (flat != 0) label += (flat > 0 ? " +" : " ") + format_milli(flat);
  if (percent != 0) label += fmt::format(" {:+}%", percent);
  return label;
}

// What this one has that another of its kind need not.
std::string particulars_text(const Content& content, const Item& item) {
  std::vector<std::string> parts;
  parts.reserve(item.modifiers.size());
  for (const Modifier& modifier : item.modifiers) {
    parts.push_back(modifier_text(modifier.attribute, modifier.flat, modifier.percent));
  }
  if (item.bound) parts.emplace_back("bound");
  if (const ItemDef* def = content.items.get(item.key); def != nullptr && def->durability > 0)
    parts.push_back(fmt::format("durability {}/{}", durability_of(*def, item), def->durability));
  if (!item.looks_like.empty()) parts.push_back("looks like " + item.looks_like);
  if (!item.properties.empty()) parts.push_back(properties_text(item.properties));
  return joined(parts);
}

std::string money_text(const Balances& money) {
  std::vector<std::string> parts;
  parts.reserve(money.size());
  for (const auto& [currency, amount] : money)
    parts.push_back(fmt::format("{} {}", amount, currency));
  return joined(parts);
}

std::string effects_text(const Content& content, const Sheet& sheet, const Stats& stats) {
  std::map<std::string, std::string> notes;
  for (const Effect& effect : sheet.effects)
    notes[effect.key] = fmt::format(" {} s", format_milli(effect.ticks_left * tick_ms));
  for (const RunningEffect& running : stats.effects) {
    std::string& note = notes[content.effects[running.effect].key];
    if (running.stacks > 1) note += fmt::format(" x{}", running.stacks);
    if (!running.counts) note += " (outranked)";
  }
  std::vector<std::string> parts;
  parts.reserve(notes.size());
  for (const auto& [key, note] : notes) parts.push_back(key + note);
  return parts.empty() ? "none" : joined(parts);
}

void add_facts(const Content& content, const Sheet& sheet, const Stats& stats,
               std::vector<Row>& rows) {
  std::vector<std::string> tags;
  tags.reserve(stats.tags.size());
  for (const Ref<TagDef> tag : stats.tags) tags.push_back(content.tags[tag].key);
  std::vector<std::string> cooldowns;
  cooldowns.reserve(sheet.cooldowns.size());
  for (const auto& [key, ticks] : sheet.cooldowns)
    cooldowns.push_back(fmt::format("{} {} s", key, format_milli(ticks * tick_ms)));
  for (const Row& row : {Row{"Tags", joined(tags)}, Row{"Money", money_text(sheet.currencies)},
                         Row{"Cooldowns", joined(cooldowns)},
                         Row{"Properties", properties_text(sheet.properties)}}) {
    if (!row.back().empty()) rows.push_back(row);
  }
}

std::string attributes_text(const Content& content, const Stats& stats) {
  std::vector<Row> rows = {{"ATTRIBUTE", "BASE -> EFFECTIVE", "MODIFIERS"}};
  for (const auto kind : {AttributeKind::stat, AttributeKind::skill, AttributeKind::derived}) {
    for (const AttributeDef& def : content.attributes) {
      if (def.kind != kind) continue;
      const AttributeValue& value = stats.attributes[content.attributes.ref_of(def).index];
      std::vector<std::string> sources;
      sources.reserve(value.modifiers.size());
      for (const AppliedModifier& modifier : value.modifiers) {
        sources.push_back(modifier_text(modifier.source, modifier.flat, modifier.percent));
      }
      rows.push_back({def.key,
                      amount_text(def, value.base) + " -> " + amount_text(def, value.effective),
                      joined(sources)});
    }
  }
  return format_table(rows);
}

std::string condition_text(const Content& content, const Sheet& sheet, const Stats& stats) {
  std::vector<std::string> vitals;
  for (const VitalDef& vital : content.vitals) {
    const auto now = sheet.vitals.find(vital.key);
    const int32_t maximum = stats.maximum(vital);
    vitals.push_back(fmt::format("{} {}/{}", vital.key,
                                 now != sheet.vitals.end() ? now->second : maximum, maximum));
  }
  std::string weight = format_milli(stats.weight);
  if (const Ref<AttributeDef> capacity = content.rules.carry_attribute) {
    weight += " of " + format_milli(stats.effective(capacity));
  }
  std::vector<Row> rows = {{"Vitals", joined(vitals)},
                           {"Effects", effects_text(content, sheet, stats)},
                           {"Weight", weight + (stats.overloaded ? ", overloaded" : "")}};
  add_facts(content, sheet, stats, rows);
  return format_table(rows);
}

std::string load_text(const Load& load, const ContainerLimits& limits) {
  return fmt::format("{}/{} items, {}/{} weight", load.items, limits.max_items,
                     format_milli(load.weight), format_milli(limits.max_weight));
}

void add_tree(const Content& content, const Inventory& items, const Item& item, size_t depth,
              std::vector<Row>& rows) {
  const ItemDef* def = content.items.get(item.key);
  std::string note = particulars_text(content, item);
  if (def == nullptr) note = "inert: not in the content";
  if (def != nullptr && def->container) {
    note = load_text(items.load(item.id), *def->container) + (note.empty() ? "" : ", ") + note;
  }
  rows.push_back({std::string(2 * depth, ' ') + item.key, std::to_string(item.id.value),
                  std::to_string(item.count),
                  format_milli(def != nullptr ? def->weight * item.count : 0), note});
  for (const ItemId inner : items.contents(item.id))
    add_tree(content, items, *items.find(inner), depth + 1, rows);
}

std::string pack_text(const Content& content, const Sheet& sheet) {
  const Inventory items(content, sheet.items);
  std::vector<Row> rows = {{"PACK", "ID", "COUNT", "WEIGHT", "NOTES"}};
  for (const Item& item : sheet.items) {
    if (!item.location.worn()) continue;
    const ItemDef* def = content.items.get(item.key);
    if (def == nullptr || def->container) add_tree(content, items, item, 0, rows);
  }
  rows.push_back({"root", "", "", "", load_text(items.load({}), content.rules.root_container)});
  for (const ItemId id : items.contents({})) add_tree(content, items, *items.find(id), 1, rows);
  return format_table(rows);
}

}  // namespace

std::string sheet_text(const Content& content, const Sheet& sheet) {
  const Stats stats = evaluate(content, sheet);
  const std::string title = stats.title.empty() ? "" : ", " + stats.title;
  return fmt::format("{}{} ({})\n{}\n{}\n{}", safe_text(sheet.name), safe_text(title),
                     safe_text(sheet.looks.body), condition_text(content, sheet, stats),
                     attributes_text(content, stats), pack_text(content, sheet));
}

std::string paperdoll_text(const Content& content, const Paperdoll& paperdoll) {
  std::vector<Row> rows = {{"SLOT", "ITEM", "ID", "DRAWN", "NOTES"}};
  for (const WornItem& worn : worn_items(content, paperdoll)) {
    const Item& item = *worn.item;
    const char* undrawn = worn.hidden ? "hidden" : "not drawn";
    rows.push_back(
        {item.location.slot, item.key, std::to_string(item.id.value),
         worn.drawn.empty() ? undrawn : joined(worn.drawn),
         worn.dormancy ? "dormant: " + worn.dormancy->message : particulars_text(content, item)});
  }
  return format_table(rows);
}

std::string properties_text(const Properties& properties) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : properties) {
    if (value.type == PropertyType::text)
      parts.push_back(fmt::format("{} \"{}\"", key, value.text));
    if (value.type == PropertyType::whole) parts.push_back(fmt::format("{} {}", key, value.number));
    if (value.type == PropertyType::flag)
      parts.push_back(fmt::format("{} {}", key, value.number != 0));
  }
  return joined(parts);
}

std::string chest_text(const Content& content, const OpenChest& open) {
  const FixtureDef* chest = content.fixture(content.find_fixture(open.zone, open.view.chest));
  if (chest == nullptr || !chest->container) return "No chest is open.\n";
  const Inventory items(content, open.view.items);
  std::vector<Row> rows = {{"CHEST", "ID", "COUNT", "WEIGHT", "NOTES"},
                           {chest->key, "", "", "", load_text(items.load({}), *chest->container)}};
  for (const ItemId id : items.contents({})) add_tree(content, items, *items.find(id), 1, rows);
  return format_table(rows);
}

std::string offers_text(const Content& content, const TradeView& trade) {
  if (trade.partner.empty()) return "No trade is open.\n";
  std::vector<Row> rows;
  const auto add_side = [&](const std::string& who, const std::vector<Item>& items,
                            const Balances& money, bool accepted) {
    rows.push_back({who, accepted ? "accepted" : "not accepted"});
    if (!money.empty()) rows.push_back({"  " + money_text(money)});
    for (const Item& item : items) {
      const ItemId container = item.location.container;
      rows.push_back({fmt::format("  {} x {}", item.count, item_name(content, item)),
                      fmt::format("id {}", item.id.value),
                      container ? fmt::format("in {}", container.value) : "", item.condition,
                      particulars_text(content, item)});
    }
  };
  add_side("You", trade.mine, trade.my_money, trade.i_accepted);
  add_side(trade.partner, trade.theirs, trade.their_money, trade.they_accepted);
  return format_table(rows);
}

}  // namespace troupe::cli
