#include <algorithm>

#include "shared/content/content.h"

namespace troupe {
namespace {

Result<> link_engine_states(Content& content) {
  const auto locate = [&](std::string_view key, Ref<StateDef>& place) -> Result<> {
    place = content.states.find(key);
    if (!place) return refuse(Error::bad_request, "The content lacks the state {}.", key);
    return {};
  };
  EngineStates& states = content.engine_states;
  for (size_t state = 0; state < engine_state_names.size(); ++state) {
    TROUPE_TRY(locate(engine_state_names[state], states.plain[state]));
  }
  for (size_t gait = 0; gait < locomotion_names.size(); ++gait) {
    for (size_t way = 0; way < direction_names.size(); ++way) {
      TROUPE_TRY(locate(fmt::format("{}_{}", locomotion_names[gait], direction_names[way]),
                        states.moving[gait][way]));
    }
  }
  return {};
}

Result<> order_attributes(Content& content) {
  std::vector<size_t> unmet(content.attributes.size());
  std::vector<std::vector<Ref<AttributeDef>>> readers(content.attributes.size());
  std::vector<Ref<AttributeDef>> order;
  for (const AttributeDef& attribute : content.attributes) {
    const Ref<AttributeDef> ref = content.attributes.ref_of(attribute);
    const std::vector<Ref<AttributeDef>> inputs = attribute.inputs();
    unmet[ref.index] = inputs.size();
    for (const Ref<AttributeDef> input : inputs) readers[input.index].push_back(ref);
    if (inputs.empty()) order.push_back(ref);
  }
  for (size_t done = 0; done < order.size(); ++done) {
    for (const Ref<AttributeDef> reader : readers[order[done].index]) {
      if (--unmet[reader.index] == 0) order.push_back(reader);
    }
  }
  for (size_t index = 0; index < unmet.size(); ++index) {
    if (unmet[index] == 0) continue;
    return refuse(Error::bad_request, "The formula of {} depends on a cycle.",
                  content.attributes.rows[index].key);
  }
  content.evaluation_order = std::move(order);
  return {};
}

bool draws(const BodyDef& body, Ref<SlotDef> slot) {
  const auto uses_slot = [&](const auto& user) { return user.slot == slot; };
  const auto lists_slot = [&](const Region& region) {
    return std::find(region.slots.begin(), region.slots.end(), slot) != region.slots.end();
  };
  return std::any_of(body.regions.begin(), body.regions.end(), lists_slot) ||
         std::any_of(body.sockets.begin(), body.sockets.end(), uses_slot) ||
         std::any_of(body.texture_layers.begin(), body.texture_layers.end(), uses_slot);
}

Result<> mark_drawn_slots(BodyDef& body) {
  size_t pieces = 0;
  for (BodySlot& slot : body.slots) {
    slot.drawn = draws(body, slot.slot);
    if (slot.drawn) pieces += slot.capacity;
  }
  if (pieces <= max_drawn_pieces) return {};
  return refuse(Error::bad_request, "The body {} draws up to {} worn items; the limit is {}.",
                body.key, pieces, max_drawn_pieces);
}

void paint_tiles(ZoneDef& zone) {
  zone.tiles.clear();
  if (zone.areas.empty()) return;
  const TileRect& bounds = zone.bounds;
  const ptrdiff_t width = bounds.max_x - bounds.min_x;
  zone.tiles.resize(width * (bounds.max_z - bounds.min_z), Terrain::ground);
  for (const auto& [terrain, tiles] : zone.areas) {
    const int32_t left = std::max(tiles.min_x, bounds.min_x);
    const int32_t right = std::min(tiles.max_x, bounds.max_x);
    if (left >= right) continue;
    for (int32_t z = std::max(tiles.min_z, bounds.min_z); z < std::min(tiles.max_z, bounds.max_z);
         ++z) {
      std::fill_n(zone.tiles.begin() + (z - bounds.min_z) * width + (left - bounds.min_x),
                  right - left, terrain);
    }
  }
}

Result<> list_public_vitals(Content& content) {
  content.public_vitals.clear();
  for (const VitalDef& vital : content.vitals) {
    if (vital.is_public) content.public_vitals.push_back(content.vitals.ref_of(vital));
  }
  if (content.public_vitals.size() <= max_public_vitals) return {};
  return refuse(Error::bad_request, "{} vitals are public; the limit is {}.",
                content.public_vitals.size(), max_public_vitals);
}

void link_sets(Content& content) {
  for (ItemDef& item : content.items.rows) item.sets.clear();
  for (const SetDef& set : content.sets) {
    for (const Ref<ItemDef> item : set.items)
      content.items.rows[item.index].sets.push_back(content.sets.ref_of(set));
  }
}

}  // namespace

Result<> link(Content& content) {
  content.has_mounts = std::any_of(content.bodies.begin(), content.bodies.end(),
                                   [](const BodyDef& body) { return body.seats.size() > 0; });
  content.has_instances = std::any_of(content.zones.begin(), content.zones.end(),
                                      [](const ZoneDef& zone) { return zone.instanced; });
  TROUPE_TRY(link_engine_states(content));
  TROUPE_TRY(order_attributes(content));
  TROUPE_TRY(list_public_vitals(content));
  link_sets(content);
  for (BodyDef& body : content.bodies.rows) TROUPE_TRY(mark_drawn_slots(body));
  for (ZoneDef& zone : content.zones.rows) paint_tiles(zone);
  return {};
}

}  // namespace troupe
