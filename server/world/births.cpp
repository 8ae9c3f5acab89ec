#include "server/world/births.h"

#include "server/world/chests.h"
#include "server/world/placement.h"
#include "server/world/transaction.h"

namespace troupe {

Result<std::shared_ptr<Character>> make_character(World& world, const Birth& birth,
                                                  const Cause& cause,
                                                  std::span<const HeldItem> account_chests) {
  const Content& content = *world.content;
  const Result<const TemplateDef*> found = find_template(content, birth.creation.template_key);
  TROUPE_TRY(found);
  const TemplateDef& origin = **found;

  auto character = std::make_shared<Character>();
  character->resident = birth.resident;
  std::optional<Transaction> transaction(std::in_place, world, cause);
  if (!birth.resident) transaction->set_patience(Patience::can_wait);
  Result<Sheet> sheet =
      create_sheet(content, birth.name.text, birth.creation, transaction->ids(*character));
  TROUPE_TRY(sheet);
  const ZoneDef& zone = content.zones[origin.zone];
  character->record = {
      .name = birth.name,
      .account = birth.account,
      .npc = birth.npc,
      .created_ms = world.now.wall_ms,
      .whereabouts = {zone.key, scatter(world.random, zone, zone.spawn, origin.scatter_mm),
                      zone.spawn_yaw}};
  transaction->mute();
  transaction->create(*character, std::move(*sheet));
  transaction->mute(birth.resident);
  transaction->raise({.kind = Happening::created, .character = character.get()});
  TROUPE_TRY(transaction->commit());
  transaction.reset();
  if (!birth.resident) attach_chests(world, *character, account_chests);
  return character;
}

}  // namespace troupe
