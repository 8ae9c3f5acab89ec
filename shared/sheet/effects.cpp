#include "shared/sheet/effects.h"

#include <algorithm>
#include <limits>

#include "shared/core/utf8.h"
#include "shared/sheet/bases.h"

namespace troupe {
namespace {

// As long as a definition can last: over three years.
constexpr int64_t max_effect_ticks = std::numeric_limits<int32_t>::max();

Result<const AttributeDef*> find_stored_attribute(const Content& content, std::string_view key) {
  const AttributeDef* def = content.attributes.get(key);
  if (def == nullptr)
    return refuse(Error::not_found, "There is no attribute \"{}\".", printable(key));
  if (def->kind != AttributeKind::derived) return def;
  return refuse(Error::bad_request, "{} is derived, so it has no base to set.", def->name);
}

Refused no_tag(std::string_view key) {
  return refuse(Error::not_found, "There is no tag \"{}\".", printable(key));
}

}  // namespace

Result<> apply_effect(const Content& content, Sheet& sheet, std::string_view key,
                      std::optional<int64_t> ticks, std::optional<EffectSource> source) {
  const EffectDef* def = content.effects.get(key);
  if (def == nullptr) return refuse(Error::not_found, "There is no effect \"{}\".", printable(key));
  const int64_t duration = ticks.value_or(def->duration_ticks);
  if (!ticks && duration == 0)
    return refuse(Error::bad_request, "{} has no duration of its own, so it needs one.", def->name);
  if (duration < 1 || duration > max_effect_ticks) {
    return refuse(Error::bad_request,
                  "An effect lasts from 1 to {} ticks, at {} a second; {} was given.",
                  max_effect_ticks, ticks_per_second, duration);
  }
  std::vector<Effect>& effects = sheet.effects;
  const auto place = std::partition_point(effects.begin(), effects.end(),
                                          [&](const Effect& effect) { return effect.key < key; });
  if (place != effects.end() && place->key == key) {
    place->ticks_left = ticks ? duration : std::max(place->ticks_left, duration);
    place->stacks = std::min(place->stacks + 1, def->max_stacks);
    place->source = std::move(source);
  } else {
    effects.insert(place, {.key = def->key, .ticks_left = duration, .source = std::move(source)});
  }
  return {};
}

Result<> remove_effect(Sheet& sheet, std::string_view key) {
  const auto is_it = [&](const Effect& effect) { return effect.key == key; };
  if (std::erase_if(sheet.effects, is_it) == 0) {
    return refuse(Error::not_found, "{} is not under the effect \"{}\".", sheet.name,
                  printable(key));
  }
  return {};
}

std::optional<EffectSource> source_for(const Content& content, const EffectDef& effect,
                                       const std::string& name, const Stats& stats) {
  if (effect.period_ticks == 0) return std::nullopt;
  EffectSource source{name};
  const auto remember = [&](const std::optional<Formula>& formula) {
    if (!formula) return;
    for (const FormulaStep& step : formula->steps) {
      if (step.op == FormulaOp::attribute)
        source.attributes[content.attributes[step.attribute].key] = stats.effective(step.attribute);
    }
  };
  remember(effect.damage_formula);
  for (const VitalAmount& restored : effect.restores) remember(restored.formula);
  return source;
}

Result<> add_tag(const Content& content, Sheet& sheet, std::string_view key) {
  if (!content.tags.find(key)) return no_tag(key);
  const auto place = std::lower_bound(sheet.tags.begin(), sheet.tags.end(), key);
  if (place != sheet.tags.end() && *place == key) return {};
  if (sheet.tags.size() >= max_stored_tags) {
    return refuse(Error::too_large, "The limit is {} tags on a character; {} would be one more.",
                  max_stored_tags, key);
  }
  sheet.tags.emplace(place, key);
  return {};
}

Result<> remove_tag(const Content& content, Sheet& sheet, std::string_view key) {
  if (std::erase(sheet.tags, key) == 0 && !content.tags.find(key)) return no_tag(key);
  return {};
}

Result<> set_base(const Content& content, Sheet& sheet, std::string_view attribute, Milli value) {
  const Result<const AttributeDef*> def = find_stored_attribute(content, attribute);
  TROUPE_TRY(def);
  TROUPE_TRY(sheet_detail::check_base(**def, value, 0, (*def)->max_base));
  sheet.base[(*def)->key] = value;
  return {};
}

Result<> add_base(const Content& content, Sheet& sheet, std::string_view attribute, Milli change) {
  const Result<const AttributeDef*> found = find_stored_attribute(content, attribute);
  TROUPE_TRY(found);
  const AttributeDef& def = **found;
  TROUPE_TRY(sheet_detail::check_base(def, change, -max_amount, max_amount));
  const auto stored = sheet.base.find(def.key);
  const Milli base = stored != sheet.base.end() ? stored->second : def.constant;
  if (base + change < 0) {
    return refuse(Error::not_enough, "That takes {} {}; you have {}.", format_milli(-change),
                  def.name, format_milli(base));
  }
  // A base that a lowered cap holds down keeps what is stored.
  const Milli most = std::max(base, def.max_base / def.step * def.step);
  sheet.base[def.key] = std::min(base + change, most);
  return {};
}

}  // namespace troupe
