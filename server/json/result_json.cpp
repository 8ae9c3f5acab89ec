#include "server/json/ops_json.h"
#include "shared/core/overloaded.h"
#include "shared/text/answers_json.h"
#include "shared/text/json_units.h"

namespace troupe {

using json_field::Json;

Json result_json(const OpResult& result) {
  const Overloaded to_json{
      [](OpResult::Decimal number) { return json_units::decimal(number.value); },
      [](const Vec3& position) { return json_units::metres(position); },
      [](const PropertyValue& value) { return json_units::property(value); },
      [](const OpResult::Payload& payload) { return payload_or_null(payload.json); },
      [](const auto& plain) { return Json(plain); }};
  Json json = Json::object();
  if (result.item) json["id"] = std::to_string(result.item.value);
  if (!result.character.empty()) json["character"] = result.character;
  for (const auto& [name, value] : result.values) json[name] = std::visit(to_json, value);
  return json;
}

}  // namespace troupe
