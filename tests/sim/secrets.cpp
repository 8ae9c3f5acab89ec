#include "tests/sim/secrets.h"

namespace troupe::sim {
namespace {

bool is_public(const Content& recipes, std::string_view key) {
  return recipes.find_property(key)->audience == Audience::everyone;
}

std::string_view secret_on(const Content& recipes, const std::vector<Item>& items) {
  for (const Item& item : items) {
    for (const auto& [key, value] : item.properties) {
      if (!is_public(recipes, key)) return key;
    }
  }
  return {};
}

}  // namespace

std::string_view secret_in_packet(const Content& recipes, std::span<const uint8_t> payload) {
  const std::string_view text(reinterpret_cast<const char*>(payload.data()), payload.size());
  for (const PropertyDef& def : recipes.server_properties) {
    if (text.find(def.key) != std::string_view::npos) return def.key;
  }
  return {};
}

std::string_view secret_of_another(const Content& recipes, const Client& client) {
  std::string_view secret = secret_on(recipes, client.trade().theirs);
  if (secret.empty() && client.chest().chest == "coffer")
    secret = secret_on(recipes, client.chest().items);
  return secret;
}

std::string_view secret_in_view(const Content& recipes, const Replica& replica) {
  for (const PublicState* seen : replica.characters()) {
    for (const auto* list : {&seen->status.properties, &seen->status.piece_properties}) {
      for (const PublicProperty& shown : *list) {
        const std::string& key = replica.content()->properties[shown.property].key;
        if (!is_public(recipes, key)) return key;
      }
    }
  }
  return {};
}

}  // namespace troupe::sim
