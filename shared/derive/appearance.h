#pragma once

#include <cstdint>
#include <string_view>

#include "shared/core/inline_vector.h"
#include "shared/derive/pairing.h"
#include "shared/presence/state.h"

// What to draw for a figure. Every pointer and view is into the Content, and lives as long.
namespace troupe {

enum class RegionFill : uint8_t { nothing, bare, choice, item };

struct RegionLook {
  const Region* region = nullptr;
  RegionFill fill = RegionFill::nothing;
  uint8_t palette = 0;
  Dye dye = undyed;
  std::string_view condition;
  std::string_view asset;         // the item's outfit, the bare mesh or the option's mesh
  const ItemDef* item = nullptr;  // for RegionFill::item
};

struct ChosenLook {
  const Choice* choice = nullptr;
  const ChoiceOption* option = nullptr;
  bool visible = true;  // false while every region that draws it is clothed
};

struct Attachment : Pairing {
  const ItemDef* item = nullptr;
  const ItemLook* look = nullptr;  // its asset is the mesh
  Ref<SlotDef> slot;
  Dye dye = undyed;
  bool loose = false;
  std::string_view condition;
};

struct WornTexture {
  const TextureLayer* layer = nullptr;  // gives the slot, and the parts that it covers
  const ItemDef* item = nullptr;
  const ItemLook* look = nullptr;  // its asset is the texture
  Dye dye = undyed;
  std::string_view condition;

  bool covers(Ref<BodyPart> part) const;
};

struct Appearance {
  uint64_t key = 0;  // equal for figures that are drawn alike
  const BodyDef* body = nullptr;
  const BodyState* state = nullptr;  // null if the body has no states
  std::string_view posture;          // empty is upright
  Milli scale = milli_one;
  int32_t collider_height_mm = 0;
  InlineVector<ChosenLook, max_choices> looks;             // one for each of the body's choices
  InlineVector<Color, max_body_parts> colors;              // one for each of its parts
  InlineVector<RegionLook, max_regions> regions;           // one for each of its regions
  InlineVector<const ItemDef*, max_drawn_pieces> hidden;   // worn, but covered
  InlineVector<Attachment, max_drawn_pieces> attachments;  // by slot
  InlineVector<WornTexture, max_drawn_pieces> textures;    // from the skin outwards
};

// Pure, and never allocates. The figure must be valid for the content.
Appearance appearance(const Content& content, const Figure& figure);

// What a renderer has to swap. It is empty exactly when the two are drawn alike.
struct AppearanceChange {
  // The body itself, or its scale, posture, colours or a choice that no region draws.
  bool body = false;
  InlineVector<Ref<Region>, max_regions> regions;          // of the new body
  InlineVector<Ref<SlotDef>, 2 * max_drawn_pieces> slots;  // whose attachments or textures differ

  bool empty() const { return !body && regions.empty() && slots.empty(); }
};

// Both must come from one Content. Another body changes every region, and every slot in use.
AppearanceChange appearance_change(const Appearance& before, const Appearance& after);

}  // namespace troupe
