// Protocol version 2 between the engine and real clients.
#include "shared/sheet/properties.h"
#include "shared/wire/message_codec.h"
#include "tests/support/village/village.h"
#include "tests/unit/engine/rig.h"

namespace troupe::test {
namespace {

class Keep : public Rig {
 protected:
  Keep() {
    static const Pack keep = keep_pack();
    pack = keep;
    start();
  }

  Player& join_as(const std::string& name, const std::string& template_key,
                  const std::string& account = {}) {
    ClientOptions client = login(name, account);
    client.create = {template_key};
    client.pack.reset();
    Player& player = connect(std::move(client));
    settle(player);
    return player;
  }
  void set(std::string_view name, op::PropertyOf property, PropertyValue value) {
    change(name, op::SetProperty{std::move(property), std::move(value)});
    wait(3);
  }
};

TEST_F(Keep, AnOwnerHasItsSheetWithoutWhatStaysOnTheServer) {
  Player& ken = join_as("Ken", "knight");
  Player& mia = join_as("Mia", "mage");
  does(mia, cmd::Cast{"envenom", ken.self().entity});
  does(ken, cmd::Perform{"buy_ruby"});
  does(ken, cmd::Use{ken.item("tonic")});
  change("Ken", op::SetTag{"mage"});
  set("Ken", {"kills"}, {PropertyType::whole, 4});
  set("Ken", {"suspect"}, {PropertyType::flag, 1});
  ken.client.ping(now.steady_ms);
  tick();
  const Sheet truth = in_world("Ken")->sheet();
  const Sheet held = ken.client.current_sheet();
  EXPECT_EQ(held, seen_by_owner(*pack.content, truth));
  EXPECT_EQ(held.currencies.at("gold"), 70);
  EXPECT_EQ(std::pair(held.properties.size(), truth.properties.size()), std::pair(2UL, 3UL));
  EXPECT_FALSE(find_item(held, ken.item("keep_sword"))->properties.contains("serial"));
  EXPECT_EQ(held.effects.at(0).source, std::nullopt);
}

TEST_F(Keep, AReloadThatChangesAnAudienceChangesWhatTheOwnerHolds) {
  const std::string secret =
      "property.rank = { on = 'character', type = 'int', audience = 'server' }";
  engine->switch_pack(keep_pack(secret));
  Player& ken = join_as("Ken", "knight");
  set("Ken", {"rank"}, {PropertyType::whole, 4});
  for (const bool shown : {true, false}) {
    engine->switch_pack(
        keep_pack(shown ? "property.rank = { on = 'character', type = 'int' }" : secret));
    wait(seconds(1));
    EXPECT_EQ(ken.client.sheet().properties.contains("rank"), shown);
  }
}

TEST_F(Keep, ALateArrivalSeesWhatAWitnessDoesAndEventsNameBothSides) {
  Player& ken = join_as("Ken", "knight");
  Player& mia = join_as("Mia", "mage");
  does(ken, cmd::Equip{ken.item("keep_sword")});
  does(mia, cmd::Cast{"envenom", ken.self().entity});
  wait(seconds(2));
  const Player& late = join_as("Late", "mage");
  EXPECT_EQ(late.sees("Ken")->status, in_world("Ken")->presence->state.status);
  EXPECT_EQ(late.sees("Ken")->status, mia.sees("Ken")->status);
  EXPECT_EQ(late.sees("Ken")->status.vitals, std::vector<uint8_t>{85});
  std::vector<std::string> told;
  for (const SeenEvent& seen : ken.client.replica().take_events())
    told.push_back(fmt::format("{} {} {} {}", seen.who, seen.kind, seen.target, seen.event.amount));
  EXPECT_THAT(told, testing::ElementsAre("Mia cast Ken 0", "Ken hit Mia 10"));
  wait(seconds(2));
  EXPECT_GT(late.client.replica().counters().hashes_checked, 0U);
}

TEST_F(Keep, TheSpeedComesWithTheFrameEvenWhileTheDiskStalls) {
  const Player& ken = join_as("Ken", "knight");
  disk_stalled = true;
  change("Ken", op::ApplyEffect{"haste", 30});
  EXPECT_EQ(ken.client.replica().speed_percent(), 150'000);
  EXPECT_TRUE(ken.client.sheet().effects.empty());
  wait(30);
  EXPECT_EQ(ken.client.replica().speed_percent(), 100'000);
}

TEST_F(Keep, AnOpenChestFollowsOthersAReloadAndClosesWithTheConnection) {
  Player& ken = join_as("Ken", "knight");
  Player& mia = join_as("Mia", "mage");
  does(mia, cmd::Open{"coffer"});
  const ItemId rubies = does(ken, cmd::Put{.item = ken.item("ruby"), .chest = "coffer"});
  EXPECT_EQ(ken.client.chest().items.at(0).id, rubies);
  does(ken, cmd::Take{rubies, 1});
  wait(3);
  EXPECT_EQ(mia.client.chest().items.at(0).count, 2);
  engine->switch_pack(keep_pack("item.novelty = {}"));
  wait(seconds(1));
  does(ken, cmd::Take{rubies});
  wait(3);
  EXPECT_EQ(mia.client.chest(), ChestView{"coffer"});
  mia.online = false;
  wait(2);
  EXPECT_EQ(mia.client.chest(), ChestView{});
  EXPECT_EQ(in_world("Mia")->presence->open_chest, nullptr);
}

TEST_F(Keep, AnAccountsChestIsOneWhoeverLoadsOrIsMadeWhen) {
  Player& ken = join_as("Ken", "knight", "shared");
  const ItemId rubies = does(ken, cmd::Put{.item = ken.item("ruby"), .chest = "vault"});
  does(ken, cmd::Quit{});
  wait_until([&] { return engine->registry().in_memory().empty(); });
  Player& alt = join_as("Alt", "mage", "shared");
  does(alt, cmd::Take{rubies, 1});
  Player& again = join_as("Ken", "knight", "shared");
  does(again, cmd::Take{rubies});
  EXPECT_EQ(find_item(again.client.sheet(), rubies)->count, 2);
  EXPECT_EQ(reply_to(alt, must(alt.client.request(cmd::Take{rubies}))).refusal->code,
            Error::not_found);
}

TEST_F(Keep, AZonesPublicPropertiesReachAllWhoAreThereAndOutliveARestart) {
  Player& ken = join_as("Ken", "knight");
  EXPECT_EQ(ken.client.zone_properties().at("weather").text, "clear");
  set("Ken", {.key = "weather", .zone = {"keep"}}, {.type = PropertyType::text, .text = "fog"});
  set("Ken", {.key = "visits", .zone = {"keep"}}, {PropertyType::whole, 9});
  const Properties foggy = {{"weather", {.type = PropertyType::text, .text = "fog"}}};
  EXPECT_EQ(ken.client.zone_properties(), foggy);
  change("Ken", op::Teleport{{"moor"}});
  EXPECT_EQ(ken.client.zone_properties().at("weather").text, "clear");
  wait(3);
  start();
  EXPECT_EQ(join_as("Mia", "mage").client.zone_properties(), foggy);
}

// A client of the release, as far as the server can tell.
class Version1 : public Rig {
 protected:
  Player& join_as_version_1(const std::string& name) {
    const ClientOptions client = login(name);
    Player& player = connect(client);
    Wires::Wire& wire = dial(player);
    player.client.take_outgoing();
    append_client_message(msg::Hello{1, 1, client.guest_secret}, wire.to_server);
    append_client_message(msg::Join{.name = name, .create = Creation{}, .nonce = client.nonce},
                          wire.to_server);
    settle(player);
    return player;
  }
};

TEST_F(Version1, PlaysTheBuiltInPackUntilAReloadNeedsVersion2) {
  const Player& old = join_as_version_1("Old");
  const Player& modern = join("Modern");
  change("Old", op::Restyle{{.choices = {{"gender", "female"}}}});
  wait(3);
  EXPECT_EQ(old.client.sheet().looks.choices.at("gender"), "female");

  engine->switch_pack(keep_pack());
  wait(seconds(1));
  EXPECT_EQ(old.closed_with(), Error::version_mismatch);
  EXPECT_EQ(old.client.status(), ClientStatus::closed);
  EXPECT_EQ(old.client.pack()->hash, pack.hash);
  EXPECT_EQ(modern.client.pack()->hash, engine->pack().hash);
  EXPECT_EQ(join_as_version_1("Older").closed_with(), Error::version_mismatch);
}

}  // namespace
}  // namespace troupe::test
