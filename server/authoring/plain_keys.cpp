#include "server/authoring/plain_keys.h"

namespace troupe::authoring {

std::optional<PlainKey> KeyReader::find(std::string_view path, shape::Rule rule) {
  const size_t dot = path.find('.');
  if (group_ != (dot == std::string_view::npos ? "" : path.substr(0, dot))) return std::nullopt;
  const std::string_view key = group_.empty() ? path : path.substr(dot + 1);
  if (rule.has(shape::Rule::above_previous)) rule.least = previous_number_;
  const bool is_needed = rule.has(shape::Rule::needed);
  const Value value = is_needed ? fields_.need(key) : fields_.get(key);
  if (rule.has(shape::Rule::since_2)) value.since_2();
  if (!value && !is_needed) return std::nullopt;
  return PlainKey{content_, value, rule, formula_use_};
}

void read_value(const PlainKey& key, bool& to) {
  to = key.value.flag(to);
}

void read_value(const PlainKey& key, std::string& to) {
  if (key.rule.unit == shape::Unit::label) {
    to = key.value.label(to);
  } else {
    to = key.rule.unit == shape::Unit::text ? key.value.text(to) : key.value.word(to);
  }
}

void read_value(const PlainKey& key, std::vector<std::string>& to) {
  for (const Value& word : key.value.words(key.rule.most_or(max_table_rows))) {
    to.push_back(word.word());
  }
}

void read_value(const PlainKey& key, Vec3& to) {
  to = key.value.vector(key.rule);
}

void read_value(const PlainKey& key, Color& to) {
  to = key.rule.unit == shape::Unit::percents ? key.value.dye() : key.value.color();
}

void read_value(const PlainKey& key, std::array<int32_t, 4>& to) {
  to = key.value.rotation_millionths();
}

void read_value(const PlainKey& key, std::optional<Formula>& to) {
  if (!key.value.is(NodeKind::text)) return;
  const std::string_view text = key.value.since_2().peek();
  if (text.size() > max_text_bytes)
    return key.value.error("The formula has {} bytes; the limit is {}.", text.size(),
                           max_text_bytes);
  Result<Formula> formula = parse_formula(text, key.content.attributes, key.formula_use);
  if (formula) {
    to = std::move(*formula);
  } else {
    key.value.error("{}", formula.error().message);
  }
}

void read_value(const PlainKey& key, std::vector<ModifierDef>& to) {
  for (const Value& entry : key.value.list(key.rule.most_or(max_table_rows))) {
    read_table(key.content, entry, to.emplace_back());
    if (entry.is(NodeKind::table) && !entry["flat"] && !entry["percent"]) {
      entry.error("A modifier needs \"flat\" or \"percent\".");
    }
  }
}

void read_value(const PlainKey& key, std::vector<AttributeAmount>& to) {
  const Table<AttributeDef>& attributes = key.content.attributes;
  for (const Value& entry : key.value.entries()) {
    const Ref<AttributeDef> attribute = entry.find(attributes, entry.key(), "attribute");
    const Milli amount = entry.number(as::amount);
    if (!attribute) continue;
    to.push_back({attribute, amount});
    // A studio may lock an item away on purpose, so this is no error.
    if (const Milli most = attributes[attribute].max_effective; amount > most) {
      entry.warn("Nobody can reach {}; the cap is {}.", format_milli(amount), format_milli(most));
    }
  }
}

void read_value(const PlainKey& key, std::vector<VitalAmount>& to) {
  for (const Value& entry : key.value.entries()) {
    VitalAmount& read = to.emplace_back();
    read.vital = entry.find(key.content.vitals, entry.key(), "vital");
    if (key.rule.has(shape::Rule::or_formula) && entry.is(NodeKind::text)) {
      read_value({key.content, entry, as::is, key.formula_use}, read.formula);
    } else {
      read.amount = entry.number<int32_t>(as::count);
    }
  }
}

void read_value(const PlainKey& key, std::vector<ItemAmount>& to) {
  for (const Value& entry : key.value.entries())
    to.push_back(
        {entry.find(key.content.items, entry.key(), "item"), entry.number<int32_t>(as::count)});
}

void read_value(const PlainKey& key, std::vector<CurrencyAmount>& to) {
  const Table<CurrencyDef>& currencies = key.content.currencies;
  for (const Value& entry : key.value.entries()) {
    const Ref<CurrencyDef> currency = entry.find(currencies, entry.key(), "currency");
    if (currency)
      to.push_back({currency, entry.number(as::whole(0, currencies[currency].max_balance))});
  }
}

void read_value(const PlainKey& key, std::vector<SetBonus>& to) {
  for (const Value& entry : key.value.list()) read_table(key.content, entry, to.emplace_back());
}

}  // namespace troupe::authoring
