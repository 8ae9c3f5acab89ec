#include <gmock/gmock.h>

#include "tests/support/programs/programs.h"
#include "tests/support/proxy/proxy.h"

namespace troupe::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

std::string id_of(const json& sheet, std::string_view key) {
  for (const json& item : sheet.at("items")) {
    if (item.at("key") == key) return item.at("id");
  }
  throw std::runtime_error("no item " + std::string(key));
}

std::string heard_by(const Proxy& proxy) {
  const std::vector<uint8_t> bytes = proxy.recordings().at(0).to_client;
  return {bytes.begin(), bytes.end()};
}

class Village : public testing::Test {
 protected:
  ServerProgram server;
  ClientProgram ann{server, "Ann"};
};

TEST_F(Village, AnnHasTheWorkedValues) {
  EXPECT_EQ(ann.joined().at("created"), true);
  const auto effective = [&] {
    json values;
    const json sheet = ann.must("sheet").at("sheet");
    for (const char* stat : {"str", "dex", "int"}) {
      values.push_back(sheet.at("attributes").at(stat).at("effective"));
    }
    return values.dump();
  };
  json sheet = ann.must("sheet").at("sheet");
  EXPECT_EQ(sheet["weight"], 120.2);
  EXPECT_EQ(sheet["attributes"]["armor"]["effective"], 12.09);
  EXPECT_EQ(sheet["attributes"]["lumberjacking"]["effective"], 55);
  EXPECT_EQ(sheet["vitals"]["hits"]["max"], 75);
  EXPECT_EQ(effective(), "[50,27,10]");

  json helm = ann.ask("equip plate_helm");
  EXPECT_EQ(helm["error"], "requirement_unmet");
  EXPECT_EQ(helm["message"], "Plate helm needs Str 80; you have 50.");
  json buckler = ann.ask("equip buckler");
  EXPECT_EQ(buckler["error"], "slot_blocked");
  EXPECT_THAT(buckler["message"].get<std::string>(), HasSubstr("atchet"));

  ann.must("cast bless");
  EXPECT_EQ(effective(), "[60,37,20]");
  ann.must("equip chainmail_tunic");
  EXPECT_EQ(ann.must("cast curse")["notices"][0]["kind"], "dormant");
  EXPECT_EQ(effective(), "[54,33,18]");
}

TEST_F(Village, EarlyAndLateObserversSeeWhatAnnSeesAndNoMore) {
  const Proxy proxy(server.port());
  ClientProgram bob(server, "Bob", {"--template", "colonist"}, proxy.address());
  const size_t joined_bytes = heard_by(proxy).size();
  std::vector<std::string> secrets = {"gold_ring", "bracelet", "iron_ore", "plate_helm"};

  for (const auto& [line, state] : std::vector<std::pair<const char*, const char*>>{
           {"equip robe; equip wizards_hat; put iron_ore backpack 2; unequip ring", "idle"},
           {"walk 0; wait 2", "run_fwd"},
           {"stop; stance crouch; wait 10", "crouch_idle"},
           {"stance stand; goto crate; lift crate; wait 40", "carry_idle"},
           {"putdown; goto bench_1; sit bench_1; head 20 -400", "sit"},
           {"unsit; emote dance", "emote_dance"}}) {
    SCOPED_TRACE(line);
    ann.must(line);
    ClientProgram cy(server, "Cy");
    const std::string look = "look ann at " + std::to_string(cy.joined().at("tick").get<int>() + 2);
    const json own = ann.must(look).at("look");
    EXPECT_EQ(own.at("activity").at("state"), state);
    EXPECT_EQ(own.at("appearance").at("regions").at("body").at("item"), "robe");
    EXPECT_EQ(bob.must(look).at("look"), own);
    EXPECT_EQ(cy.must(look).at("look"), own);
    secrets.push_back(own.at("activity").at("clip"));
    cy.must("quit");
  }

  const std::string heard = heard_by(proxy);
  for (const std::string& secret : secrets) {
    // The content names them all, which shows that this search can find them.
    EXPECT_LT(heard.find(secret), joined_bytes) << secret;
    EXPECT_EQ(heard.find(secret, joined_bytes), std::string::npos) << secret;
  }
}

TEST_F(Village, WhatWasAcknowledgedSurvivesAKill) {
  ann.must("equip robe; put log backpack 3");
  const json items = ann.must("drop torch; sheet")["results"][1]["sheet"]["items"];
  server.crash();
  server.start();
  EXPECT_EQ(ann.must("sheet")["sheet"]["items"], items) << "the client returns by itself";
  ann.must("take torch");
}

TEST_F(Village, AnotherAccountGetsNeitherAnnNorHerItems) {
  const json before = ann.must("sheet").at("sheet");
  ClientProgram thief(server, "ANN", {"--identity", "thief"});
  EXPECT_THAT(thief.joined().at("error").get<std::string>(),
              testing::AnyOf("name_taken", "not_yours"));
  EXPECT_EQ(thief.process().wait(), 1);
  ClientProgram bob(server, "Bob");
  for (const std::string verb : {"equip ", "drop ", "take ", "use "}) {
    EXPECT_THAT(bob.outcome(verb + id_of(before, "robe")),
                testing::AnyOf("not_found", "not_yours"));
  }
  EXPECT_EQ(ann.must("sheet")["sheet"]["items"], before.at("items"));
}

TEST_F(Village, TheSecondLoginWins) {
  ClientProgram again(server, "ann");
  EXPECT_EQ(again.joined().at("name"), "Ann");
  EXPECT_EQ(ann.read().at("error"), "replaced");
  EXPECT_EQ(ann.process().wait(), 1);
  again.must("jump");
}

TEST_F(Village, NamesFollowTheRules) {
  for (const char* name : {"A", "9lives", "Ann\u200e", "../Ann", "\xff\xfe"}) {
    EXPECT_EQ(ClientProgram(server, name).joined().at("error"), "name_invalid") << name;
  }
  EXPECT_EQ(ClientProgram(server, "\u0410nn").joined().at("ok"), false) << "a Cyrillic A";
  const ClientProgram zoe(server, "Zoë O'Neil");
  EXPECT_EQ(ann.must("look \"ZOË o'neil\"")["look"]["name"], "Zoë O'Neil");
}

TEST_F(Village, EveryLineGetsExactlyOneObject) {
  ann.process().write("\n\xff\n" + std::string(100'000, 'x') + "\nlook \"Ann\njump; fly\r\nwho");
  ann.process().close_input();
  for (const char* error : {"bad_request", "bad_request", "too_large", "bad_request"}) {
    EXPECT_EQ(ann.read().at("error"), error);
  }
  json both = ann.read();
  EXPECT_EQ(both["ok"], false);
  EXPECT_EQ(both["results"][0]["ok"], true);
  EXPECT_THAT(ann.read().at("who"), Contains("Ann"));
  EXPECT_EQ(ann.process().wait(), 0);
  EXPECT_EQ(ann.process().output(), "");
  EXPECT_THAT(ClientProgram(server, "Bob").must("who").at("who"), Not(Contains("Ann")));
}

TEST_F(Village, CommandsOnOneLineShareATickAndEachEventArrivesOnce) {
  ClientProgram bob(server, "Bob");
  json results = ann.must("emote yes; emote no; emote yes")["results"];
  EXPECT_EQ(results[0]["tick"], results[2]["tick"]);
  std::vector<std::string> keys;
  for (int ask = 0; ask < 2; ++ask) {
    const json events = bob.must("events").at("events");
    for (const json& event : events) {
      if (event.at("who") == "Ann") keys.push_back(event.at("key"));
    }
  }
  EXPECT_THAT(keys, testing::ElementsAre("yes", "no", "yes"));
}

TEST_F(Village, GotoIsExactAndLookIsBoundedInTime) {
  ann.must("goto 1.5 -0.25");
  EXPECT_EQ(ann.must("look")["look"]["state"]["position"], json({1.5, 0, -0.25}));
  EXPECT_EQ(ann.outcome("goto 900 0"), "out_of_reach");
  EXPECT_EQ(ann.outcome("look at 999999999999"), "bad_request");
  const int64_t before = ann.must("who").at("tick");
  const ClientProgram bob(server, "Bob");
  EXPECT_EQ(ann.outcome("look Bob at " + std::to_string(before)), "not_found");
}

TEST_F(Village, APersonIsShownTables) {
  const Finished run = run_program(client_launch(server, "Bob"), "sheet\n\npaperdoll\nlook\nfly\n");
  EXPECT_EQ(run.exit_code, 0);
  using testing::ContainsRegex;
  EXPECT_THAT(run.out, AllOf(ContainsRegex("str +45 -> 50 +gold_ring \\+5"),
                             ContainsRegex("\n  bag .* 3/125 items, 45.1/400 weight"),
                             ContainsRegex("\n    log +[0-9]+ +10 +20\n"),
                             ContainsRegex("body +leather_tunic +[0-9]+ +region body"),
                             ContainsRegex("shirt +shirt +[0-9]+ +hidden"),
                             ContainsRegex("gold_ring +[0-9]+ +not drawn"), HasSubstr("Idle_Loop"),
                             HasSubstr("bad_request: "), Not(HasSubstr("Bob> "))));
}

TEST_F(Village, OneIdentityFileHoldsCharactersOfTheirOwnMaking) {
  ClientProgram bob(server, "Bob", {"--identity", "me", "--stat", "str=30,dex=30,int=20"});
  EXPECT_EQ(bob.must("sheet")["sheet"]["attributes"]["dex"]["base"], 30);
  const ClientProgram cy(server, "Cy", {"--identity", "me"});
  const ClientProgram list(server, "Cy", {"--identity", "me", "--list"});
  EXPECT_EQ(list.joined().at("characters").size(), 2U);
  using std::filesystem::perms;
  for (const char* file : {"me", ".local/state/troupe/ann.identity"}) {
    EXPECT_EQ(std::filesystem::status(server.home() / file).permissions(),
              perms::owner_read | perms::owner_write);
  }
}

}  // namespace
}  // namespace troupe::test
