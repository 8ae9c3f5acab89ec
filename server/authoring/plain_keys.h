#pragma once

#include <concepts>
#include <string_view>

#include "server/authoring/formula_parser.h"
#include "server/authoring/readers.h"

// Reads the keys that a definition's field list names (shared/content/shape.h). The rule that the
// decoder checks gives the unit and range, so no pack can compile to what a client would refuse.
// An overload of `read_value` adds a type of member.
namespace troupe::authoring {

struct PlainKey {
  const Content& content;
  Value value;
  shape::Rule rule;
  FormulaUse formula_use = FormulaUse::one_character;
};

void read_value(const PlainKey& key, bool& to);
void read_value(const PlainKey& key, std::string& to);
void read_value(const PlainKey& key, std::vector<std::string>& to);
void read_value(const PlainKey& key, Vec3& to);
void read_value(const PlainKey& key, Color& to);
void read_value(const PlainKey& key, std::array<int32_t, 4>& to);
// It reads only text. A number is for the member that shares its key.
void read_value(const PlainKey& key, std::optional<Formula>& to);
void read_value(const PlainKey& key, std::vector<ModifierDef>& to);
void read_value(const PlainKey& key, std::vector<AttributeAmount>& to);  // requirements
void read_value(const PlainKey& key, std::vector<VitalAmount>& to);
void read_value(const PlainKey& key, std::vector<ItemAmount>& to);
void read_value(const PlainKey& key, std::vector<CurrencyAmount>& to);
void read_value(const PlainKey& key, std::vector<SetBonus>& to);

template <std::integral T>
void read_value(const PlainKey& key, T& to) {
  if (key.rule.has(shape::Rule::or_formula) && key.value.is(NodeKind::text)) return;
  to = key.value.number<T>(key.rule);
}

template <class Def>
void read_value(const PlainKey& key, Ref<Def>& to) {
  const Content& content = key.content;
  if constexpr (std::same_as<Def, AttributeDef>) {
    to = key.value.ref(content.attributes, "attribute");
  } else if constexpr (std::same_as<Def, VitalDef>) {
    to = key.value.ref(content.vitals, "vital");
  } else if constexpr (std::same_as<Def, EffectDef>) {
    to = key.value.ref(content.effects, "effect");
  } else if constexpr (std::same_as<Def, SlotDef>) {
    to = key.value.ref(content.slots, "slot");
  } else if constexpr (std::same_as<Def, TagDef>) {
    to = key.value.ref(content.tags, "tag");
  } else if constexpr (std::same_as<Def, ItemDef>) {
    to = key.value.ref(content.items, "item");
  } else {
    static_assert(std::same_as<Def, TemplateDef>, "Add a branch for this table.");
    to = key.value.ref(content.templates, "template");
  }
}

template <class Def>
void read_value(const PlainKey& key, std::vector<Ref<Def>>& to) {
  for (const Value& word : key.value.words(key.rule.most_or(max_table_rows))) {
    Ref<Def> ref;
    read_value({key.content, word, key.rule}, ref);
    if (ref) to.push_back(ref);
  }
}

class KeyReader {
 public:
  KeyReader(const Content& content, Fields& fields, std::string_view group, FormulaUse use)
      : content_(content), fields_(fields), group_(group), formula_use_(use) {}

  template <class T>
  void read(const T& /*entry_without_a_key*/) {}

  template <class T>
  void read(const shape::Field<T, const char*>& entry) {
    if (const std::optional<PlainKey> key = find(entry.key, entry.rule)) {
      read_value(*key, entry.value);
    }
    if constexpr (std::integral<T>) previous_number_ = entry.value;
  }

 private:
  // None if it is of another group, or if the pack may and does leave it out.
  std::optional<PlainKey> find(std::string_view path, shape::Rule rule);

  const Content& content_;
  Fields& fields_;
  std::string_view group_;
  FormulaUse formula_use_;
  int64_t previous_number_ = 0;
};

// Reads the keys of one group, or those of none. A member whose key is absent keeps its value.
template <class Def>
void read_keys(const Content& content, Fields& fields, Def& def, std::string_view group = {}) {
  constexpr bool has_target = std::same_as<Def, VerbDef> || std::same_as<Def, EffectDef>;
  KeyReader reader(content, fields, group,
                   has_target ? FormulaUse::two_characters : FormulaUse::one_character);
  Def::fields(def, [&](const auto&... entries) { (reader.read(entries), ...); });
}

// The same, for a table that has no other keys.
template <class Def>
void read_table(const Content& content, const Value& table, Def& def, std::string_view group = {}) {
  Fields fields(table);
  read_keys(content, fields, def, group);
}

template <class Def>
  requires requires { Def::field_list; }
void read_value(const PlainKey& key, Def& to) {
  read_table(key.content, key.value, to);
}

}  // namespace troupe::authoring
