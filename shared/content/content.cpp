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

const PropertyDef* Content::find_property(std::string_view key) const {
  const PropertyDef* shared = properties.get(key);
  return shared != nullptr ? shared : server_properties.get(key);
}

std::string_view Content::data_of(std::string_view path) const {
  const auto found = std::partition_point(
      data.begin(), data.end(), [&](const DataEntry& entry) { return entry.path < path; });
  return found != data.end() && found->path == path ? found->json : std::string_view();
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

void remove_server_half(Content& content) {
  // A pack for version 1 has only routines to hide, and that version's clients may read them.
  if (content.least_protocol < 2) return;
  for (Table<ResidentDef>* table : {&content.residents, &content.crowd}) {
    for (ResidentDef& resident : table->rows) resident.routine.clear();
  }
  const auto is_secret = [&](const auto& entry) {
    return content.server_properties.get(entry.first) != nullptr;
  };
  for (TemplateDef& def : content.templates.rows) {
    std::erase_if(def.properties, is_secret);
    for (TemplateItem& item : def.items) std::erase_if(item.properties, is_secret);
  }
  std::erase_if(content.aliases, [&](const Alias& alias) {
    return alias.kind == AliasKind::property && content.server_properties.find(alias.to);
  });
  std::erase_if(content.data, [&](const DataEntry& entry) {
    constexpr std::string_view table = "property.";
    return entry.path.starts_with(table) &&
           content.server_properties.find(std::string_view(entry.path).substr(table.size()));
  });
  content.server_properties = {};
  content.scripts = {};
}

std::vector<Ref<AttributeDef>> AttributeDef::inputs() const {
  std::vector<Ref<AttributeDef>> read;
  read.reserve(terms.size());
  for (const AttributeAmount& term : terms) read.push_back(term.attribute);
  if (!formula) return read;
  for (const FormulaStep& each : formula->steps) {
    if (each.attribute) read.push_back(each.attribute);
  }
  return read;
}

bool is_accepted(std::span<const std::string> accepts, const ItemDef* item) {
  if (accepts.empty()) return true;
  return item != nullptr && std::find_first_of(accepts.begin(), accepts.end(), item->tags.begin(),
                                               item->tags.end()) != accepts.end();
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
