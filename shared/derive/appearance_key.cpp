// The key and the change notice are made from the same hashes, so they cannot disagree.
#include "shared/derive/appearance_key.h"

#include <algorithm>

#include "shared/core/hash.h"

namespace troupe {
namespace {

bool drawn_by_a_region(const BodyDef& body, const Choice& choice) {
  return std::any_of(body.regions.begin(), body.regions.end(), [&](const Region& region) {
    return region.choice == body.choices.ref_of(choice);
  });
}

uint64_t body_hash(const Appearance& look) {
  Fnv1a hash;
  hash.text(look.body->key).text(look.posture).number(look.scale, 4);
  for (const ChosenLook& chosen : look.looks) {
    if (drawn_by_a_region(*look.body, *chosen.choice)) continue;
    hash.text(chosen.option->key).text(chosen.option->mesh);
  }
  for (const Color& color : look.colors) hash.bytes(color);
  return hash.value();
}

uint64_t region_hash(const Appearance& look, const RegionLook& region) {
  Fnv1a hash;
  hash.byte(static_cast<uint8_t>(region.fill)).text(region.asset);
  if (region.fill == RegionFill::choice) {
    hash.text(look.looks[region.region->choice.index].option->key);
  } else if (region.fill == RegionFill::item) {
    hash.byte(region.palette).bytes(region.dye).text(region.condition);
  }
  return hash.value();
}

uint64_t attachment_hash(const Attachment& piece) {
  Fnv1a hash;
  hash.text(piece.socket != nullptr ? piece.socket->key : std::string_view());
  hash.text(piece.look->asset).number(piece.fit, 4).byte(piece.loose ? 1 : 0);
  hash.number(piece.origin.x, 4).number(piece.origin.y, 4).number(piece.origin.z, 4);
  return hash.bytes(piece.dye).text(piece.condition).value();
}

uint64_t texture_hash(const Appearance& look, const WornTexture& texture) {
  Fnv1a hash;
  hash.byte(static_cast<uint8_t>(texture.layer - look.body->texture_layers.data()));
  return hash.text(texture.look->asset).bytes(texture.dye).text(texture.condition).value();
}

// Covers the attachments and textures of the slots that `wanted` accepts.
template <class Wanted>
void hash_slots(const Appearance& look, const Wanted& wanted, Fnv1a& hash) {
  // Sorted, because pieces that share a socket look the same in any order. Textures do not.
  InlineVector<uint64_t, max_drawn_pieces> pieces;
  for (const Attachment& piece : look.attachments) {
    if (wanted(piece.slot)) pieces.push_back(attachment_hash(piece));
  }
  std::sort(pieces.begin(), pieces.end());
  for (const uint64_t piece : pieces) hash.number(piece);
  for (const WornTexture& texture : look.textures) {
    if (wanted(texture.layer->slot)) hash.number(texture_hash(look, texture));
  }
}

uint64_t slot_hash(const Appearance& look, Ref<SlotDef> slot) {
  Fnv1a hash;
  hash_slots(look, [&](Ref<SlotDef> other) { return other == slot; }, hash);
  return hash.value();
}

}  // namespace

uint64_t derive::appearance_key(const Appearance& appearance) {
  Fnv1a hash;
  hash.number(body_hash(appearance));
  for (const RegionLook& region : appearance.regions) hash.number(region_hash(appearance, region));
  hash_slots(appearance, [](Ref<SlotDef>) { return true; }, hash);
  return hash.value();
}

AppearanceChange appearance_change(const Appearance& before, const Appearance& after) {
  AppearanceChange change;
  const bool same_body = before.body == after.body;
  if (same_body && before.key == after.key) return change;
  change.body = body_hash(before) != body_hash(after);
  for (size_t index = 0; index < after.regions.size(); ++index) {
    if (same_body &&
        region_hash(before, before.regions[index]) == region_hash(after, after.regions[index])) {
      continue;
    }
    change.regions.push_back({static_cast<uint16_t>(index)});
  }
  const auto compare = [&](Ref<SlotDef> slot) {
    if (std::find(change.slots.begin(), change.slots.end(), slot) != change.slots.end()) return;
    if (same_body && slot_hash(before, slot) == slot_hash(after, slot)) return;
    change.slots.push_back(slot);
  };
  for (const Appearance* look : {&before, &after}) {
    for (const Attachment& piece : look->attachments) compare(piece.slot);
    for (const WornTexture& texture : look->textures) compare(texture.layer->slot);
  }
  std::sort(change.slots.begin(), change.slots.end());
  return change;
}

}  // namespace troupe
