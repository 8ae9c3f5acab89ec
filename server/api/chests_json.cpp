#include "server/api/chests_json.h"

#include "shared/text/sheet_json.h"

namespace troupe::api {
namespace {

ChestOwner owner_of(const InChest& holder) {
  if (holder.owner.empty()) return ChestOwner::zone;
  return holder.owner.starts_with(account_owner_prefix) ? ChestOwner::account
                                                        : ChestOwner::character;
}

}  // namespace

void copy_chests(const Chests& chests, std::vector<ChestCopy>& to, std::string_view zone) {
  for (const auto& [place, chest] : chests.by_place) {
    if (chest.inventory.size() > 0 && (zone.empty() || zone == place.first))
      to.push_back({chest.holder, chest.inventory.items()});
  }
}

bool is_reachable(const Content& content, const InChest& holder) {
  const Ref<ZoneDef> zone = content.zones.find(content.current_key(AliasKind::zone, holder.zone));
  const FixtureDef* fixture = content.fixture(
      content.find_fixture(zone, content.current_key(AliasKind::chest, holder.chest)));
  return fixture != nullptr && fixture->kind == FixtureKind::chest &&
         fixture->owner == owner_of(holder);
}

Json chests_json(const Content& content, const std::vector<ChestCopy>& chests) {
  Json list = Json::array();
  for (const auto& [holder, items] : chests) {
    Json& json = list.emplace_back(
        Json{{"zone", holder.zone},
             {"key", holder.chest},
             {"owner", chest_owner_names.at(static_cast<size_t>(owner_of(holder)))},
             {"items", loose_items_json(content, items, Audience::server)}});
    if (!is_reachable(content, holder)) json["inert"] = true;
  }
  return list;
}

}  // namespace troupe::api
