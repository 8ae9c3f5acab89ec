// What a pack of protocol version 2 adds, against a real server.
#include <gmock/gmock.h>

#include "tests/c_api/player.h"

namespace troupe::test {
namespace {

using testing::ElementsAre;

constexpr std::string_view hurry = R"(
[verb.hurry]
kind = "cast"
at_once = true
effect = "haste"
[property.banner]
on = "zone"
type = "text"
audience = "public"
)";

class CApiRules : public testing::Test {
 protected:
  CApiRules() {
    ann.await(playing);
    bob.await(playing);
    ann.until([&] { return !ann.drawn("Bob").is_null(); });
    bob.until([&] { return !bob.drawn("Ann").is_null(); });
  }

  Words pack_flags() const {
    EXPECT_EQ(run_program({"troupe", {"init", folder / "pack"}}).exit_code, 0);
    write_file(folder / "pack/keep.toml",
               read_file(source_dir() / "tests/support/village/keep.toml"));
    write_file(folder / "pack/more.toml", hurry);
    return {"--content", folder / "pack"};
  }

  const TempDir folder;
  ServerProgram server{pack_flags()};
  Player ann{server.address(), newcomer("Ann", "knight")};
  Player bob{server.address(), newcomer("Bob", "mage")};
};

troupe_character row_of(const Player& viewer, std::string_view name) {
  std::array<troupe_character, 8> rows{};
  const int32_t count =
      troupe_client_characters(viewer.handle, rows.data(), rows.size(), sizeof rows[0]);
  for (int32_t index = 0; index < count; ++index) {
    if (rows.at(index).name == name) return rows.at(index);
  }
  throw std::runtime_error("not in view");
}

TEST_F(CApiRules, AChestIsToldToAllWhoHaveItOpen) {
  EXPECT_EQ(ann.read("chest"), nullptr);
  ASSERT_EQ(bob.run("open coffer")["ok"], true);
  bob.await({{"type", "chest"}});
  EXPECT_EQ(bob.read("chest")["items"], json::array());
  ASSERT_EQ(ann.run("open coffer")["ok"], true);
  EXPECT_EQ(ann.run("put letter coffer")["error"], "bound");
  ASSERT_EQ(ann.run("put ruby coffer")["ok"], true);
  bob.await({{"type", "chest"}});
  EXPECT_EQ(bob.read("chest")["items"][0]["count"], 3);
  ASSERT_EQ(bob.run("take ruby 2")["ok"], true);
  EXPECT_EQ(bob.read("chest")["items"][0]["count"], 1);
  bob.await({{"type", "chest"}});

  server.stop();
  bob.await({{"type", "chest"}});
  EXPECT_EQ(bob.read("chest"), nullptr);
}

TEST_F(CApiRules, MoneyIsTraded) {
  ASSERT_EQ(ann.run("trade Bob")["ok"], true);
  ASSERT_EQ(bob.run("trade Ann")["ok"], true);
  EXPECT_EQ(ann.run("offer 500 gold")["error"], "not_enough");
  ASSERT_EQ(ann.run("offer 50 gold")["ok"], true);
  bob.until([&] { return bob.read("offers")["their_money"] == json{{"gold", 50}}; });
  ASSERT_EQ(ann.run("accept")["ok"], true);
  ASSERT_EQ(bob.run("accept")["ok"], true);
  EXPECT_EQ(bob.read("sheet")["currencies"]["gold"], 100);
}

TEST_F(CApiRules, AHitNamesItsTargetAndShowsInTheRow) {
  const troupe_character before = row_of(bob, "Ann");
  ASSERT_EQ(before.vital_count, 1U);
  EXPECT_STREQ(before.vital_keys[0], "hits");
  EXPECT_EQ(before.vital_percents[0], 100);

  ASSERT_EQ(bob.run("cast firebolt Ann")["ok"], true);
  bob.await({{"kind", "cast"}, {"target", "Ann"}, {"target_entity", before.entity}});
  EXPECT_GT(bob.await({{"kind", "hit"}, {"who", "Ann"}, {"target", "Bob"}})["amount"], 0);
  const troupe_character after = row_of(bob, "Ann");
  const uint8_t percent = after.vital_percents[0];
  EXPECT_LT(percent, 100);
  EXPECT_EQ(bob.read("look", {{"name", "Ann"}})["state"]["vitals"]["hits"], percent);
  EXPECT_EQ(bob.drawn("Ann")["vitals"]["hits"], percent);
  EXPECT_EQ(after.facts_key, before.facts_key);
}

TEST_F(CApiRules, TheFactsKeyFollowsAnEffect) {
  EXPECT_EQ(row_of(ann, "Bob").facts_key, 0U);
  ASSERT_EQ(ann.run("cast bash Bob")["ok"], true);
  ann.until([&] { return row_of(ann, "Bob").facts_key != 0; });
  EXPECT_THAT(ann.read("look", {{"name", "Bob"}})["state"]["tags"], ElementsAre("stunned"));
  EXPECT_EQ(bob.run("cast firebolt Ann")["error"], "prevented");
  EXPECT_EQ(ann.run("cast bash Bob")["error"], "on_cooldown");
  ann.until([&] { return row_of(ann, "Bob").facts_key == 0; });
}

TEST_F(CApiRules, AChangeOfSpeedIsTold) {
  EXPECT_EQ(ann.read("status")["speed_percent"], 100);
  ASSERT_EQ(ann.run("cast hurry Ann")["ok"], true);
  EXPECT_EQ(ann.await({{"type", "speed"}})["percent"], 150);
  EXPECT_EQ(ann.read("status")["speed_percent"], 150);
}

TEST_F(CApiRules, AChangeOfTheZonesPropertiesIsTold) {
  ann.await({{"type", "zone_properties"}});
  EXPECT_EQ(ann.read("zone_properties"), (json{{"weather", "clear"}}));
  write_file(folder / "pack/more.toml", std::string(hurry) + "default = \"red\"\n");
  server.hang_up();
  ann.await({{"type", "zone_properties"}});
  EXPECT_EQ(ann.read("zone_properties"), (json{{"banner", "red"}, {"weather", "clear"}}));
}

}  // namespace
}  // namespace troupe::test
