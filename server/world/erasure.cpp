#include "server/world/erasure.h"

namespace troupe {
namespace {

Result<> destroy_everything(Edit& edit) {
  for (const Item& item : edit.items.items()) edit.erase(item.id);
  return {};
}

void empty_chests(Transaction& transaction, Chests& chests) {
  for (auto& [place, chest] : chests.by_place)
    transaction.edit_chest(chest, nullptr, destroy_everything);
}

}  // namespace

// Money has a deed of its own, or a rollback would take the items for sold.
void empty_out(World& world, const Cause& cause, std::span<Character* const> characters,
               Chests* shared) {
  transact_muted(world, cause.reason, [&](Transaction& transaction) {
    transaction.cause() = cause;
    transaction.allow_new_and_lost_units();
    for (Character* character : characters) {
      TROUPE_ASSERT(!character->presence);
      transaction.edit_items(*character, destroy_everything);
      empty_chests(transaction, character->own_chests);
    }
    if (shared != nullptr) empty_chests(transaction, *shared);
  });
  transact_muted(world, cause.reason, [&](Transaction& transaction) {
    transaction.cause() = cause;
    for (Character* character : characters) {
      transaction.edit_sheet(*character, [](Sheet& sheet) {
        sheet.currencies.clear();
        return Result<>();
      });
    }
  });
  // With no rows, which would only copy what is to be forgotten.
  for (Character* character : characters) {
    CharacterRecord& record = character->record;
    record.sheet = {
        .looks = record.sheet.looks, .base = record.sheet.base, .vitals = record.sheet.vitals};
    record.whereabouts.zone = key_in(record.whereabouts.zone);
    record.account.clear();
    record.marks.clear();
    record.outcomes.clear();
    character->alarms.clear();
    mark_unsaved(world, *character);
  }
}

void rename_effect_source(World& world, Character& bearer, std::string_view from,
                          std::string_view to) {
  for (Effect& effect : bearer.record.sheet.effects) {
    if (!effect.source || effect.source->name != from) continue;
    effect.source->name = to;
    mark_unsaved(world, bearer);
  }
}

}  // namespace troupe
