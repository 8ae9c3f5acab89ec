#include "tests/unit/world/scene.h"

#include <utility>

#include "server/authoring/load.h"
#include "server/store/sqlite/sqlite_store.h"
#include "server/world/births.h"
#include "server/world/placement.h"
#include "server/world/reload.h"
#include "shared/derive/activity.h"

namespace troupe::test {
namespace {

std::vector<HeldItem> held_in(std::initializer_list<const Chests*> owners) {
  std::vector<HeldItem> held;
  for (const Chests* chests : owners) {
    for (const auto& [place, chest] : chests->by_place) {
      for (const Item& inside : chest.inventory.items())
        held.push_back({chest.holder, share(inside)});
    }
  }
  return held;
}

std::vector<HeldItem> sorted(std::vector<HeldItem> held) {
  std::sort(held.begin(), held.end(),
            [](const HeldItem& a, const HeldItem& b) { return a.item->id < b.item->id; });
  return held;
}

}  // namespace

std::shared_ptr<const Content> pack_with(const std::string& toml) {
  std::vector<SourceFile> files = builtin_files();
  files.push_back({"more.toml", toml});
  const LoadedContent loaded = load_content(files);
  if (!loaded.pack) throw std::runtime_error(describe(loaded.errors.front()));
  return loaded.pack->content;
}

cmd::Walk walk(int degrees, Gait gait) {
  const Angle heading = angle_from_degrees(degrees);
  return {{.heading = heading, .facing = heading, .gait = gait, .speed_mm_s = full_speed}};
}

int32_t units(const Character& character, std::string_view key) {
  int32_t total = 0;
  for (const Item& held : character.sheet().items) total += held.key == key ? held.count : 0;
  return total;
}

Scene::Scene(std::shared_ptr<const Content> content)
    : world(std::move(content), 1),
      store_(must(open_memory_store())),
      writer_(must(store_->open_writer("server"))),
      queue_(*writer_, store_->queries()),
      batcher_(world, queue_, limits_) {
  world.now = now;
  save();
}

void Scene::TearDown() {
  save();
  ASSERT_FALSE(batcher_.progress().failure) << *batcher_.progress().failure;
  EXPECT_EQ(must(store_->audit()).problems, Words{});
  for (const auto& character : cast_) {
    EXPECT_EQ(character->stats, evaluate(content(), character->sheet()));
    const auto stored = must(store_->queries().load_character(character->record.name.folded));
    ASSERT_EQ(stored.has_value(), !character->resident);
    if (!stored) continue;
    EXPECT_EQ(stored->sheet.items, character->sheet().items) << character->name();
    EXPECT_EQ(stored->sheet.currencies, character->record.sheet.currencies);
    EXPECT_EQ(stored->sheet.tags, character->record.sheet.tags);
    EXPECT_EQ(stored->sheet.properties, character->record.sheet.properties);
    EXPECT_EQ(sorted(stored->chest_items),
              sorted(held_in({&character->own_chests, character->account_chests.get()})));
  }
  size_t lying = 0;
  for (const auto& [id, each] : world.zones) {
    for (const auto& [outermost, pile] : each.ground) lying += pile.bundle.size();
  }
  const StartingState start = must(store_->queries().starting_state());
  EXPECT_EQ(start.ground.size(), lying);
  EXPECT_EQ(start.chest_items, sorted(held_in({&world.zone_chests})));
  std::erase_if(world.zone_properties, [](const auto& zone) { return zone.second.empty(); });
  EXPECT_EQ(start.zone_properties, world.zone_properties);
}

void Scene::save() {
  deeds.insert(deeds.end(), world.unsaved.deeds.begin(), world.unsaved.deeds.end());
  batcher_.seal();
  while (queue_.write(0)) {
  }
  batcher_.catch_up();
}

Character& Scene::bring_in(const std::string& name, const std::string& template_key, bool resident,
                           const std::string& account) {
  const Birth birth{.name = must(parse_name(name)),
                    .account = account,
                    .creation = {.template_key = template_key},
                    .resident = resident};
  cast_.push_back(must(make_character(world, birth, server_cause("create"))));
  enter_world(world, *cast_.back());
  save();
  return *cast_.back();
}

Character& Scene::arrive(const std::string& name, const std::string& template_key) {
  return bring_in(name, template_key, false);
}

Character& Scene::arrive_as_resident(const std::string& name, const std::string& template_key) {
  return bring_in(name, template_key, true);
}

Character& Scene::arrive_on(const std::string& account, const std::string& name,
                            const std::string& template_key) {
  return bring_in(name, template_key, false, account);
}

Character& Scene::come_back(Character& character, int64_t away_ms) {
  leave_world(world, character);
  save();
  const std::string folded = character.record.name.folded;
  character = {};
  now.wall_ms += away_ms;
  tick();
  character.record = *must(store_->queries().load_character(folded));
  reconcile(world, character);
  enter_world(world, character);
  save();
  return character;
}

Stager Scene::stager(Transaction& transaction) const {
  const auto first = [this](const auto& is_wanted) -> Character* {
    const auto found = std::find_if(cast_.begin(), cast_.end(), is_wanted);
    return found != cast_.end() && !(*found)->resident ? found->get() : nullptr;
  };
  const auto named = [first](const std::string& name) -> Result<Character*> {
    if (Character* found = first([&](const auto& each) { return each->name() == name; }))
      return found;
    return refuse(Error::not_found, "There is no {}.", name);
  };
  return {transaction, {named, [first](ItemId id) {
                          Character* holder = first(
                              [&](const auto& each) { return find_with(*each, id).has_value(); });
                          return holder != nullptr ? find_with(*holder, id) : std::nullopt;
                        }}};
}

Result<OpResult> Scene::run(const std::vector<Step>& steps) {
  Result<OpResult> last;
  {
    Transaction transaction(world, server_cause("test"));
    Stager staging = stager(transaction);
    for (const Step& step : steps) TROUPE_TRY(last = staging.stage(step));
    must(transaction.commit());
  }
  save();
  return last;
}

void Scene::reload(std::shared_ptr<const Content> content) {
  std::vector<Character*> characters;
  characters.reserve(cast_.size());
  for (const auto& character : cast_) characters.push_back(character.get());
  switch_content(world, std::move(content), characters);
  save();
}

void Scene::tick(const std::function<void()>& during) {
  now.steady_ms += tick_ms;
  now.wall_ms += tick_ms;
  begin_tick(world, now);
  if (during) during();
  finish_tick(world);
  save();
  collect_news();
}

void Scene::wait(Tick ticks) {
  for (Tick waited = 0; waited < ticks; ++waited) tick();
}

Result<ItemId> Scene::tries(Character& character, const Command& command) {
  Result<ItemId> done;
  tick([&] { done = execute(world, character, command, "request"); });
  return done;
}

ItemId Scene::does(Character& character, const Command& command) {
  return must(tries(character, command));
}

void Scene::place(Character& character, const Vec3& position, std::string_view zone_key) {
  transact(world, "test", [&](Transaction& move) {
    move.teleport(character,
                  {zone_key.empty() ? character.presence->zone : &zone(zone_key), position});
  });
}

void Scene::place_at(Character& character, std::string_view fixture) {
  Vec3 beside = content()
                    .fixture(content().find_fixture(character.presence->zone->definition, fixture))
                    ->position;
  beside.z -= 1000;
  place(character, beside);
}

ItemId Scene::change(Character& character, const Op& op) {
  Transaction transaction(world, server_cause("test"));
  const ItemId subject = must(stage(transaction, character, op)).item;
  must(transaction.commit());
  save();
  return subject;
}

ItemId Scene::grant(Character& character, const std::string& key, int32_t count) {
  return change(character, op::Grant{{.key = key, .count = count}});
}

void Scene::set_base(Character& character, std::string_view attribute, Milli whole_points) {
  change(character, op::SetBase{std::string(attribute), whole_points * milli_one});
}

void Scene::wound(Character& character, int32_t hits) {
  change(character, op::Damage{hits});
}

std::string Scene::doing(const Character& character) const {
  return content().states[activity(content(), character.presence->state, world.tick).state].key;
}

Milli Scene::points(const Character& character, std::string_view attribute) const {
  return character.stats.effective(content().attributes.find(attribute)) / milli_one;
}

void Scene::collect_news() {
  for (const auto& [id, character] : world.present) {
    for (const ActionEvent& event : character->presence->events) {
      const std::string_view key = event_key_name(content(), event);
      events_[character].push_back(
          fmt::format("{}{}{}", event_kind_name(content(), event), key.empty() ? "" : " ", key));
      if (event.kind != EventKind::hit) continue;
      hits_[character].push_back(
          std::to_string(event.amount) +
          (event.target ? " by " + world.present.at(event.target)->name() : ""));
    }
    for (const Notice& notice : character->presence->notices)
      notices_[character].push_back(notice.kind);
  }
  forget_news(world);
}

Words Scene::events(const Character& character) {
  collect_news();
  return std::exchange(events_[&character], {});
}

Words Scene::notices(const Character& character) {
  collect_news();
  return std::exchange(notices_[&character], {});
}

Words Scene::hits(const Character& character) {
  collect_news();
  return std::exchange(hits_[&character], {});
}

KeepScene::KeepScene()
    : Scene([] {
        static const Pack keep = keep_pack();
        return keep.content;
      }()),
      ken(arrive_on("ken's", "Ken", "knight")),
      mia(arrive_on("mia's", "Mia", "mage")) {}

void KeepScene::apply(Character& character, const std::string& effect, std::optional<Tick> ticks) {
  change(character, op::ApplyEffect{effect, ticks});
}

const Item& KeepScene::held(const Character& character, std::string_view key) {
  return *character.inventory.find(item(character, key));
}

Words KeepScene::tags(const Character& character) const {
  Words keys;
  for (const Ref<TagDef> tag : character.stats.tags) keys.push_back(content().tags[tag].key);
  return keys;
}

}  // namespace troupe::test
