#include "shared/sheet/aliases.h"

#include <algorithm>

namespace troupe {
namespace {

void rename(const Content& content, AliasKind kind, std::string& key) {
  const std::string_view current = content.current_key(kind, key);
  if (current != key) key = current;
}

// Where a sheet has both names, the value under the current one stands.
template <class Value>
void rename_keys(const Content& content, AliasKind kind, std::map<std::string, Value>& values) {
  std::map<std::string, Value> renamed;
  for (const auto& [key, value] : values) {
    const std::string_view current = content.current_key(kind, key);
    const auto [place, added] = renamed.emplace(current, value);
    if (!added && current == key) place->second = value;
  }
  values = std::move(renamed);
}

// Of two effects that have become one, the longer stands.
void rename_effects(const Content& content, std::vector<Effect>& effects) {
  std::map<std::string, Effect> longest;
  for (Effect& effect : effects) {
    rename(content, AliasKind::effect, effect.key);
    if (effect.source) rename_keys(content, AliasKind::attribute, effect.source->attributes);
    Effect& kept = longest[effect.key];
    if (effect.ticks_left >= kept.ticks_left) kept = effect;
  }
  effects.clear();
  for (auto& [key, effect] : longest) effects.push_back(std::move(effect));
}

void rename_tags(const Content& content, std::vector<std::string>& tags) {
  for (std::string& tag : tags) rename(content, AliasKind::tag, tag);
  std::sort(tags.begin(), tags.end());
  tags.erase(std::unique(tags.begin(), tags.end()), tags.end());
}

// Balances that have become one add up. What would not fit stays under its old key.
void rename_currencies(const Content& content, Balances& balances) {
  for (const auto& [key, amount] : Balances(balances)) {
    const std::string current(content.current_key(AliasKind::currency, key));
    if (current == key) continue;
    const int64_t moved = std::min(amount, max_exact - balances[current]);
    balances[current] += moved;
    balances[key] -= moved;
  }
  std::erase_if(balances, [](const auto& balance) { return balance.second == 0; });
}

}  // namespace

void apply_aliases(const Content& content, Sheet& sheet) {
  if (content.aliases.empty()) return;
  rename(content, AliasKind::body, sheet.looks.body);
  rename_keys(content, AliasKind::attribute, sheet.base);
  rename_keys(content, AliasKind::vital, sheet.vitals);
  rename_effects(content, sheet.effects);
  rename_tags(content, sheet.tags);
  rename_currencies(content, sheet.currencies);
  apply_aliases(content, sheet.properties);
  for (Item& item : sheet.items) apply_aliases(content, item);
}

bool has_aliased_keys(const Content& content, const Item& item) {
  if (content.aliases.empty()) return false;
  const auto is_old = [&](AliasKind kind, const std::string& key) {
    return content.current_key(kind, key) != key;
  };
  return is_old(AliasKind::item, item.key) || is_old(AliasKind::item, item.looks_like) ||
         std::any_of(
             item.properties.begin(), item.properties.end(),
             [&](const auto& property) { return is_old(AliasKind::property, property.first); }) ||
         (item.location.worn() && is_old(AliasKind::slot, item.location.slot)) ||
         std::any_of(item.modifiers.begin(), item.modifiers.end(), [&](const Modifier& modifier) {
           return is_old(AliasKind::attribute, modifier.attribute);
         });
}

void apply_aliases(const Content& content, Properties& properties) {
  rename_keys(content, AliasKind::property, properties);
}

void apply_aliases(const Content& content, Item& item) {
  apply_aliases(content, item.properties);
  rename(content, AliasKind::item, item.looks_like);
  rename(content, AliasKind::item, item.key);
  if (item.location.worn()) rename(content, AliasKind::slot, item.location.slot);
  for (Modifier& modifier : item.modifiers) {
    rename(content, AliasKind::attribute, modifier.attribute);
  }
}

}  // namespace troupe
