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

// Two effects that have become one last as long as the longer.
void rename_effects(const Content& content, std::vector<Effect>& effects) {
  std::map<std::string, int64_t> longest;
  for (const Effect& effect : effects) {
    int64_t& ticks = longest[std::string(content.current_key(AliasKind::effect, effect.key))];
    ticks = std::max(ticks, effect.ticks_left);
  }
  effects.clear();
  for (const auto& [key, ticks] : longest) effects.push_back({key, ticks});
}

}  // namespace

void apply_aliases(const Content& content, Sheet& sheet) {
  if (content.aliases.empty()) return;
  rename(content, AliasKind::body, sheet.looks.body);
  rename_keys(content, AliasKind::attribute, sheet.base);
  rename_keys(content, AliasKind::vital, sheet.vitals);
  rename_effects(content, sheet.effects);
  for (Item& item : sheet.items) apply_aliases(content, item);
}

bool has_aliased_keys(const Content& content, const Item& item) {
  if (content.aliases.empty()) return false;
  const auto is_old = [&](AliasKind kind, const std::string& key) {
    return content.current_key(kind, key) != key;
  };
  return is_old(AliasKind::item, item.key) ||
         (item.location.worn() && is_old(AliasKind::slot, item.location.slot)) ||
         std::any_of(item.modifiers.begin(), item.modifiers.end(), [&](const Modifier& modifier) {
           return is_old(AliasKind::attribute, modifier.attribute);
         });
}

void apply_aliases(const Content& content, Item& item) {
  rename(content, AliasKind::item, item.key);
  if (item.location.worn()) rename(content, AliasKind::slot, item.location.slot);
  for (Modifier& modifier : item.modifiers) {
    rename(content, AliasKind::attribute, modifier.attribute);
  }
}

}  // namespace troupe
