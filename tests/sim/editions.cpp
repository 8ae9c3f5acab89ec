#include "tests/sim/editions.h"

#include <algorithm>

#include "shared/wire/content_codec.h"
#include "tests/sim/keep.h"
#include "tests/support/village/village.h"

namespace troupe::sim {
namespace {

TemplateDef& demo_of(Content& content) {
  return content.templates.rows.at(content.templates.find("demo").index);
}

// Every fixture is within reach of the spawn point, and a short run leaves the view.
void shrink_village(Content& content) {
  const Ref<ZoneDef> village = content.zones.find("village");
  ZoneDef& zone = content.zones.rows.at(village.index);
  zone.view_radius_mm = 4000;
  zone.pvp = true;
  int32_t x_mm = -700;
  for (FixtureDef& fixture : content.fixtures) {
    if (fixture.zone != village) continue;
    fixture.position = {x_mm, 0, 500};
    x_mm += 150;
  }
  std::erase_if(content.residents.rows, [](const ResidentDef& resident) {
    return resident.key != "woodcutter" && resident.key != "dancer";
  });
  for (ResidentDef& resident : content.residents.rows) resident.position = {0, 0, 1500};
}

void hurry(Content& content) {
  for (VerbDef& verb : content.verbs.rows) {
    verb.duration_ticks = 4;
    verb.damage *= 12;
  }
  content.rules.ground_decay_ticks = 5 * ticks_per_second;
  content.rules.revive_ticks = 10;
  content.rules.corpse_ticks = 40;
}

Content yard(Content content) {
  shrink_village(content);
  hurry(content);
  // Just met with the ring on, so that a curse or a bare finger makes them dormant.
  content.items.rows.at(content.items.find("boots").index).requirements = {
      {content.attributes.find("str"), 50 * milli_one}};
  for (const std::string_view key : {"healing_potion", "strength_potion", "wheat"})
    demo_of(content).items.push_back({.item = content.items.find(key), .count = 6});
  return content;
}

// Every later item's dense id falls by one. New characters get a backpack in its place.
void remove_bag(Content& content) {
  const Ref<ItemDef> bag = content.items.find("bag");
  const Ref<ItemDef> backpack = content.items.find("backpack");
  const auto renumber = [&](Ref<ItemDef>& item) {
    if (item == bag) item = backpack;
    if (item > bag) --item.index;
  };
  for (VerbDef& verb : content.verbs.rows) {
    for (ItemAmount& amount : verb.consumes) renumber(amount.item);
    for (ItemAmount& amount : verb.gives) renumber(amount.item);
  }
  for (TemplateDef& origin : content.templates.rows) {
    for (TemplateItem& entry : origin.items) renumber(entry.item);
  }
  for (SetDef& set : content.sets.rows) {
    for (Ref<ItemDef>& item : set.items) renumber(item);
  }
  content.items.rows.erase(content.items.rows.begin() + bag.index);
}

// What a template wears must stay wearable, or nobody could be created.
void raise_requirements(Content& content) {
  for (ItemDef& item : content.items.rows) {
    if (item.key != "robe" && item.key != "tunic" && item.key != "wizards_hat" &&
        item.key != "buckler")
      continue;
    for (AttributeAmount& needed : item.requirements) needed.amount = 58 * milli_one;
  }
}

// Both sort early, so the dense ids of the other fixtures and emotes shift.
void remove_seat_and_emote(Content& content) {
  std::erase_if(content.fixtures, [](const FixtureDef& def) { return def.key == "bench_1"; });
  std::erase_if(content.emotes.rows, [](const EmoteDef& def) { return def.key == "celebrate"; });
}

void remove_crate_and_oak(Content& content) {
  std::erase_if(content.fixtures,
                [](const FixtureDef& def) { return def.key == "crate" || def.key == "oak"; });
  std::erase_if(content.emotes.rows, [](const EmoteDef& def) { return def.key == "dance"; });
  content.residents.rows.clear();
}

Edition compile(std::string_view name, Content content, void (*edit)(Content&)) {
  if (edit != nullptr) edit(content);
  const Result<Pack> pack = decode_server_content(encode_content(content));
  if (!pack) assertion_failed(pack.error().message.c_str(), __FILE__, __LINE__);
  return {name, *pack};
}

std::vector<Edition> village_editions(const Content& content) {
  return {compile("plain", content, nullptr), compile("no bag", content, remove_bag),
          compile("raised requirements", content, raise_requirements),
          compile("no bench_1 or celebrate", content, remove_seat_and_emote),
          compile("no crate, oak, dance or residents", content, remove_crate_and_oak)};
}

std::vector<Edition> editions_with_keep(bool has_zones_beyond) {
  const Content content = yard(village_with_keep(has_zones_beyond));
  std::vector<Edition> list = village_editions(content);
  for (const auto& [name, edit] : keep_edits()) list.push_back(compile(name, content, edit));
  return list;
}

}  // namespace

const std::vector<Edition>& plain_editions() {
  static const std::vector<Edition> all = village_editions(yard(test::pack()));
  return all;
}

const std::vector<Edition>& keep_editions() {
  static const std::vector<Edition> all = editions_with_keep(false);
  return all;
}

const std::vector<Edition>& cluster_editions() {
  static const std::vector<Edition> all = editions_with_keep(true);
  return all;
}

}  // namespace troupe::sim
