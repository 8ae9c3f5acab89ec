#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "server/engine/batcher.h"
#include "server/world/ops.h"
#include "server/world/tick.h"
#include "tests/support/matchers.h"
#include "tests/support/village/village.h"

namespace troupe::test {

using Words = std::vector<std::string>;

constexpr Tick seconds(Tick count) {
  return count * ticks_per_second;
}

// The built-in pack with one more file.
std::shared_ptr<const Content> pack_with(const std::string& toml);

cmd::Walk walk(int degrees, Gait gait = Gait::run);

inline const Motion& motion(const Character& character) {
  return character.presence->state.motion;
}
inline const Pose& pose(const Character& character) {
  return character.presence->state.pose;
}
inline EntityId entity(const Character& character) {
  return character.presence->state.entity;
}
inline ItemId item(const Character& character, std::string_view key) {
  return find(character.sheet(), key);
}
inline int32_t vital(const Character& character, const std::string& key) {
  return character.record.sheet.vitals.at(key);
}
int32_t units(const Character& character, std::string_view key);

// A world whose changes go to a real database. Every test ends with an audit of that database, and
// with a comparison of each character in memory with the stored one.
class Scene : public testing::Test {
 protected:
  explicit Scene(std::shared_ptr<const Content> content = shared_pack());
  void TearDown() override;

  Character& arrive(const std::string& name, const std::string& template_key = "demo");
  Character& arrive_as_resident(const std::string& name, const std::string& template_key);
  Character& arrive_on(const std::string& account, const std::string& name,
                       const std::string& template_key);
  // Leaves, is forgotten, and after `away_ms` is loaded from the database and enters again.
  Character& come_back(Character& character, int64_t away_ms = 0);
  void reload(std::shared_ptr<const Content> content);

  void tick(const std::function<void()>& during = {});
  void wait(Tick ticks);
  // Each takes a tick. `does` throws if the command is refused.
  Result<ItemId> tries(Character& character, const Command& command);
  ItemId does(Character& character, const Command& command);

  // These take no time.
  void place(Character& character, const Vec3& position, std::string_view zone_key = {});
  void place_at(Character& character, std::string_view fixture);
  // It reaches every stored character of the scene.
  Stager stager(Transaction& transaction) const;
  // In one transaction. Gives the last one's result.
  Result<OpResult> run(const std::vector<Step>& steps);
  ItemId change(Character& character, const Op& op);
  ItemId grant(Character& character, const std::string& key, int32_t count = 1);
  void set_base(Character& character, std::string_view attribute, Milli whole_points);
  void wound(Character& character, int32_t hits);

  // The logical state that an observer derives.
  std::string doing(const Character& character) const;
  Milli points(const Character& character, std::string_view attribute) const;
  // Each gives what has come since it was last called: "emote yes", and "verb_done".
  Words events(const Character& character);
  Words notices(const Character& character);
  // Such as "10 by Mia", or "5".
  Words hits(const Character& character);
  const Content& content() const { return *world.content; }

  Zone& zone(std::string_view key) { return world.zone_for(content().zones.find(key)); }

  World world;
  Clocks now{.steady_ms = 1'000'000, .wall_ms = 1'700'000'000'000};
  std::vector<Deed> deeds;

 private:
  Character& bring_in(const std::string& name, const std::string& template_key, bool resident,
                      const std::string& account = "account");
  void collect_news();
  void save();

  Limits limits_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Writer> writer_;
  StoreQueue queue_;
  Batcher batcher_;
  std::vector<std::shared_ptr<Character>> cast_;
  std::map<const Character*, Words> events_;
  std::map<const Character*, Words> notices_;
  std::map<const Character*, Words> hits_;
};

// In the keep, by its three chests: a knight and a mage, each with an account of their own.
class KeepScene : public Scene {
 protected:
  KeepScene();

  void apply(Character& character, const std::string& effect, std::optional<Tick> ticks = {});
  static const Item& held(const Character& character, std::string_view key);
  // From every source.
  Words tags(const Character& character) const;

  Character& ken;
  Character& mia;
};

}  // namespace troupe::test
