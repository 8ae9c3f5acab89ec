#include "shared/sheet/effects.h"

#include <algorithm>
#include <limits>

#include "shared/core/utf8.h"
#include "shared/sheet/bases.h"

namespace troupe {
namespace {

// As long as a definition can last: over three years.
constexpr int64_t max_effect_ticks = std::numeric_limits<int32_t>::max();

}  // namespace

Result<> apply_effect(const Content& content, Sheet& sheet, std::string_view key,
                      std::optional<int64_t> ticks) {
  const EffectDef* def = content.effects.get(key);
  if (def == nullptr) return refuse(Error::not_found, "There is no effect \"{}\".", printable(key));
  const int64_t duration = ticks.value_or(def->duration_ticks);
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
  } else {
    effects.insert(place, {def->key, duration});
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

Result<> set_base(const Content& content, Sheet& sheet, std::string_view attribute, Milli value) {
  const AttributeDef* def = content.attributes.get(attribute);
  if (def == nullptr) {
    return refuse(Error::not_found, "There is no attribute \"{}\".", printable(attribute));
  }
  if (def->kind == AttributeKind::derived) {
    return refuse(Error::bad_request, "{} is derived, so it has no base to set.", def->name);
  }
  TROUPE_TRY(sheet_detail::check_base(*def, value, 0, def->max_base));
  sheet.base[def->key] = value;
  return {};
}

}  // namespace troupe
