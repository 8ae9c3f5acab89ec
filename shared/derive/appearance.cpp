#include "shared/derive/appearance.h"

#include <algorithm>

#include "shared/derive/appearance_key.h"

namespace troupe {
namespace {

// A worn piece with its references followed.
struct Worn {
  const ItemDef* item;
  const ItemLook* look;
  Ref<SlotDef> slot;
  Dye dye;
  uint8_t condition;
  bool shown;
};
using Outfit = InlineVector<Worn, max_drawn_pieces>;

template <class Value>
bool lists(const std::vector<Value>& values, Value value) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

void gather_outfit(const Content& content, const Figure& figure, Outfit& outfit) {
  for (const WornPiece& piece : figure.worn) {
    const ItemDef& item = content.items[piece.item];
    const ItemLook* look = item.find_look(figure.body);
    if (look == nullptr) continue;
    outfit.push_back(
        {&item, look, piece.slot, piece.dyed ? piece.dye : look->dye, piece.condition, false});
  }
}

// Within a slot, later pieces lie over earlier ones.
Worn* outermost_part(const Region& region, Outfit& outfit) {
  for (const Ref<SlotDef> slot : region.slots) {
    for (size_t index = outfit.size(); index-- > 0;) {
      Worn& worn = outfit[index];
      if (worn.slot == slot && worn.look->kind == LookKind::part) return &worn;
    }
  }
  return nullptr;
}

void clothe_regions(const Content& content, Outfit& outfit, Appearance& result) {
  for (const Region& region : result.body->regions) {
    RegionLook drawn{.region = &region};
    if (Worn* worn = outermost_part(region, outfit)) {
      worn->shown = true;
      drawn.fill = RegionFill::item;
      drawn.palette = worn->look->palette;
      drawn.dye = worn->dye;
      drawn.condition = content.rules.conditions[worn->condition];
      drawn.asset = worn->look->asset;
      drawn.item = worn->item;
      if (region.choice) result.looks[region.choice.index].visible = false;
    }
    result.regions.push_back(drawn);
  }
}

// After clothe_regions, since a bare mesh may depend on its neighbour.
void fill_unclothed_regions(Appearance& result) {
  for (RegionLook& drawn : result.regions) {
    if (drawn.fill == RegionFill::item) continue;
    const Region& region = *drawn.region;
    if (region.choice) {
      ChosenLook& chosen = result.looks[region.choice.index];
      chosen.visible = true;
      drawn.fill = RegionFill::choice;
      drawn.asset = chosen.option->mesh;
      continue;
    }
    const bool beside_clothed =
        region.beside && result.regions[region.beside.index].fill == RegionFill::item;
    drawn.asset = beside_clothed ? region.bare_beside_clothed : region.bare;
    if (!drawn.asset.empty()) drawn.fill = RegionFill::bare;
  }
}

void hang_pieces(const Content& content, Outfit& outfit, Appearance& result) {
  for (Worn& worn : outfit) {
    if (worn.look->kind != LookKind::piece) continue;
    worn.shown = true;
    const bool loose = result.state != nullptr && lists(result.state->loose_slots, worn.slot);
    result.attachments.push_back({pairing(*result.body, *worn.look, worn.slot), worn.item,
                                  worn.look, worn.slot, worn.dye, loose,
                                  content.rules.conditions[worn.condition]});
  }
}

void layer_textures(const Content& content, Outfit& outfit, Appearance& result) {
  for (const TextureLayer& layer : result.body->texture_layers) {
    for (Worn& worn : outfit) {
      // A piece joins one layer at most, which bounds the list.
      if (worn.shown || worn.slot != layer.slot || worn.look->kind != LookKind::texture) continue;
      worn.shown = true;
      result.textures.push_back(
          {&layer, worn.item, worn.look, worn.dye, content.rules.conditions[worn.condition]});
    }
  }
}

void describe_body(const BodyDef& body, const Figure& figure, Appearance& result) {
  result.body = &body;
  if (figure.state) {
    result.state = &body.states[figure.state];
    result.posture = result.state->posture;
  }
  result.scale = figure.scale;
  result.collider_height_mm =
      static_cast<int32_t>(divide_half_up(body.height_mm * figure.scale, milli_one));
  for (size_t index = 0; index < body.choices.size(); ++index) {
    const Choice& choice = body.choices.rows[index];
    result.looks.push_back({.choice = &choice, .option = &choice.options[figure.options[index]]});
  }
  for (const Color& color : figure.colors) result.colors.push_back(color);
}

}  // namespace

bool WornTexture::covers(Ref<BodyPart> part) const {
  return lists(layer->parts, part);
}

Appearance appearance(const Content& content, const Figure& figure) {
  Appearance result;
  describe_body(content.bodies[figure.body], figure, result);
  Outfit outfit;
  gather_outfit(content, figure, outfit);
  clothe_regions(content, outfit, result);
  fill_unclothed_regions(result);
  hang_pieces(content, outfit, result);
  layer_textures(content, outfit, result);
  for (const Worn& worn : outfit) {
    if (!worn.shown) result.hidden.push_back(worn.item);
  }
  result.key = derive::appearance_key(result);
  return result;
}

}  // namespace troupe
