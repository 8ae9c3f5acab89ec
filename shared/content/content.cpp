#include "shared/content/content.h"

#include <algorithm>
#include <tuple>

namespace troupe {

const FixtureDef* Content::fixture(EntityId entity) const {
  return entity && entity.value <= fixtures.size()
             ? &fixtures[static_cast<size_t>(entity.value - 1)]
             : nullptr;
}

EntityId Content::find_fixture(Ref<ZoneDef> zone, std::string_view key) const {
  const auto found =
      std::partition_point(fixtures.begin(), fixtures.end(), [&](const FixtureDef& def) {
        return def.zone.index < zone.index || (def.zone == zone && def.key < key);
      });
  if (found == fixtures.end() || found->zone != zone || found->key != key) return {};
  return {static_cast<uint64_t>(found - fixtures.begin()) + 1};
}

std::string_view Content::current_key(AliasKind kind, std::string_view key) const {
  const auto found = std::partition_point(aliases.begin(), aliases.end(), [&](const Alias& alias) {
    return alias.kind < kind || (alias.kind == kind && alias.from < key);
  });
  return found != aliases.end() && found->kind == kind && found->from == key ? found->to : key;
}

Ref<BodyDef> Content::body_or_default(std::string_view key) const {
  const Ref<BodyDef> body = bodies.find(current_key(AliasKind::body, key));
  return body ? body : bodies.find(templates[rules.default_template].looks.body);
}

Ref<ZoneDef> Content::zone_or_default(std::string_view key) const {
  const Ref<ZoneDef> zone = zones.find(current_key(AliasKind::zone, key));
  return zone ? zone : templates[rules.default_template].zone;
}

const BodySlot* BodyDef::find_slot(Ref<SlotDef> slot) const {
  for (const BodySlot& own : slots) {
    if (own.slot == slot) return &own;
  }
  return nullptr;
}

const ItemLook* ItemDef::find_look(Ref<BodyDef> body) const {
  for (const ItemLook& look : looks) {
    if (look.body == body) return &look;
  }
  return nullptr;
}

bool ZoneDef::contains(const Vec3& position) const {
  const int64_t x = divide_floor(position.x, tile_mm);
  const int64_t z = divide_floor(position.z, tile_mm);
  return x >= bounds.min_x && x < bounds.max_x && z >= bounds.min_z && z < bounds.max_z &&
         position.y >= min_y_mm && position.y <= max_y_mm;
}

Terrain ZoneDef::terrain_at(const Vec3& position) const {
  if (!contains(position)) return Terrain::wall;
  if (tiles.empty()) return Terrain::ground;
  const int64_t column = divide_floor(position.x, tile_mm) - bounds.min_x;
  const int64_t row = divide_floor(position.z, tile_mm) - bounds.min_z;
  return tiles[static_cast<size_t>(row * (bounds.max_x - bounds.min_x) + column)];
}

bool same_clip(std::string_view first, std::string_view second) {
  const auto stem = [](std::string_view name) {
    constexpr std::string_view suffix = "_Loop";
    return name.ends_with(suffix) ? name.substr(0, name.size() - suffix.size()) : name;
  };
  return stem(first) == stem(second);
}

}  // namespace troupe
