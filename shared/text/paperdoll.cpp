#include "shared/text/paperdoll.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <tuple>

#include "shared/derive/appearance.h"
#include "shared/sheet/restyling.h"
#include "shared/sheet/stats.h"
#include "shared/text/sheet_json.h"

namespace troupe {
namespace {

using Json = nlohmann::ordered_json;

std::vector<std::string> places_of(const Appearance& look, const ItemDef* def, Ref<SlotDef> slot) {
  std::vector<std::string> places;
  if (def == nullptr) return places;
  for (const RegionLook& region : look.regions) {
    const std::vector<Ref<SlotDef>>& slots = region.region->slots;
    if (region.item == def && std::find(slots.begin(), slots.end(), slot) != slots.end()) {
      places.push_back("region " + region.region->key);
    }
  }
  for (const Attachment& piece : look.attachments) {
    if (piece.item != def || piece.slot != slot) continue;
    places.push_back(piece.socket != nullptr ? "socket " + piece.socket->key : "no socket");
    break;
  }
  for (const WornTexture& texture : look.textures) {
    if (texture.item != def || texture.layer->slot != slot) continue;
    for (const Ref<BodyPart> part : texture.layer->parts) {
      places.push_back("part " + look.body->parts[part].key);
    }
  }
  return places;
}

}  // namespace

std::vector<WornItem> worn_items(const Content& content, const Paperdoll& paperdoll) {
  const Appearance look = appearance(content, paperdoll.figure);
  const Stats stats = evaluate(content, paperdoll.sheet);
  std::vector<WornItem> worn;
  for (const Item& item : paperdoll.sheet.items) {
    if (!item.location.worn()) continue;
    const Ref<SlotDef> slot = content.slots.find(item.location.slot);
    const ItemDef* def = drawn_as(content, item, content.bodies.ref_of(*look.body), slot);
    WornItem row{.item = &item, .drawn = places_of(look, def, slot)};
    row.hidden = row.drawn.empty() &&
                 std::find(look.hidden.begin(), look.hidden.end(), def) != look.hidden.end();
    for (const Dormancy& dormancy : stats.dormant) {
      if (dormancy.item == item.id) row.dormancy = dormancy.why;
    }
    worn.push_back(std::move(row));
  }
  std::sort(worn.begin(), worn.end(), [](const WornItem& a, const WornItem& b) {
    return std::tie(a.item->location.slot, a.item->id) <
           std::tie(b.item->location.slot, b.item->id);
  });
  return worn;
}

Json paperdoll_json(const Content& content, const Paperdoll& paperdoll) {
  Json rows = Json::array();
  for (const WornItem& worn : worn_items(content, paperdoll)) {
    Json& row = rows.emplace_back(item_json(content, paperdoll.sheet, *worn.item));
    row["drawn"] = worn.drawn;
    row["hidden"] = worn.hidden;
  }
  return rows;
}

}  // namespace troupe
