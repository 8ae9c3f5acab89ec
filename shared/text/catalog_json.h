#pragma once

#include <nlohmann/json_fwd.hpp>

#include "shared/content/content.h"

namespace troupe {

// Every definition, with all that a tooltip or a shop window needs.
nlohmann::ordered_json catalog_json(const Pack& pack);

// Its entry in the catalog.
nlohmann::ordered_json definition_json(const Content& content, const ItemDef& item);
nlohmann::ordered_json definition_json(const Content& content, const EffectDef& effect);
nlohmann::ordered_json definition_json(const Content& content, const TagDef& tag);
nlohmann::ordered_json definition_json(const Content& content, const CurrencyDef& currency);
nlohmann::ordered_json definition_json(const Content& content, const PropertyDef& property);

// Adds what a chest is, and any `data`.
void add_fixture_details(const Content& content, const FixtureDef& fixture,
                         nlohmann::ordered_json& json);

}  // namespace troupe
