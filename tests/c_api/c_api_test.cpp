#include <gmock/gmock.h>
#include <troupe/troupe.h>

#include <fstream>
#include <thread>

#include "tests/c_api/player.h"
#include "tests/support/keys/keys.h"
#include "tests/support/programs/programs.h"

namespace troupe::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

std::string run_c(const std::string& program, const Words& arguments) {
  const Finished finished = run_program({TROUPE_TEST_BIN_DIR "/c_api_" + program, arguments});
  EXPECT_EQ(finished.exit_code, 0) << testing::PrintToString(arguments) << finished.err;
  return finished.out;
}

TEST(CProgram, PlaysOverTcpAndWebSocket) {
  const ServerProgram server;
  run_c("checks", {"built-in", server.address(), newcomer("Ann").dump()});
  run_c("checks", {"built-in", "ws://" + server.address(), newcomer("Bob").dump()});
}

TEST(CProgram, PlaysOverTlsOnlyWithATrustedCertificate) {
  const TempDir folder;
  const TlsFiles tls = write_tls_files(folder.path());
  const ServerProgram server({"--tls-cert", tls.certificate, "--tls-key", tls.key});
  for (const auto& [scheme, name] : {std::pair{"tls://", "Ann"}, {"wss://", "Bob"}}) {
    json options = newcomer(name);
    options["ca_file"] = tls.authority;
    run_c("checks", {"built-in", scheme + server.address(), options.dump()});
  }
  Player wary("tls://" + server.address(), newcomer("Cyril"));
  EXPECT_THAT(wary.await({{"status", "closed"}})["message"], HasSubstr("certificate"));
}

TEST(CProgram, PlaysOverItsOwnSocket) {
  const ServerProgram server;
  run_c("checks", {"own-socket", std::to_string(server.port())});
}

TEST(CProgram, HasBadArgumentsRefused) {
  const ServerProgram server;
  run_c("checks", {"bad-arguments", server.address()});
}

TEST(CProgram, TheExampleRuns) {
  const ServerProgram server;
  EXPECT_THAT(run_c("hello", {server.address()}), HasSubstr("Hello "));
}

TEST(CApi, ALookCostsNoMoreInACrowd) {
  const auto cost_among = [](size_t crowd) {
    const ServerProgram server({"--crowd", std::to_string(crowd)});
    Player ann(server.address(), newcomer("Ann"));
    ann.await(playing);
    ann.until([&] { return ann.read("scene").size() > crowd / 2; });
    const std::string own = json{{"entity", ann.drawn("Ann")["entity"]}}.dump();
    // The least of several, since the host may interrupt any one.
    auto least = std::chrono::steady_clock::duration::max();
    for (int look = 0; look < 200; ++look) {
      const auto began = std::chrono::steady_clock::now();
      EXPECT_NE(troupe_client_read(ann.handle, "look", own.c_str()), nullptr);
      least = std::min(least, std::chrono::steady_clock::now() - began);
    }
    return least.count();
  };
  EXPECT_LT(cost_among(2000), 2 * cost_among(0));
}

TEST(CApi, SeesAnotherAsTheyLookToThemselves) {
  const ServerProgram server;
  Player ann(server.address(), newcomer("Ann"));
  ann.await(playing);
  ann.await({{"type", "zone"}, {"key", "village"}, {"new_content", true}});
  ClientProgram bob(server, "Bob");
  bob.must("equip robe");
  const json tick = bob.must("emote dance")["tick"];
  const json entity = ann.await({{"type", "event"}, {"who", "Bob"}, {"key", "dance"}})["entity"];
  ann.await({{"kind", "entered"}, {"entity", entity}});
  EXPECT_THAT(ann.await({{"kind", "redrawn"}, {"entity", entity}})["regions"], Contains("body"));
  EXPECT_THAT(ann.read("who"), Contains("Bob"));

  const json look = bob.must("look at " + tick.dump())["look"];
  EXPECT_EQ(ann.read("look", {{"name", "bob"}, {"tick", tick}}), look);
  EXPECT_EQ(ann.read("look", {{"entity", entity}, {"tick", tick}}), look);
  ann.until([&] { return ann.drawn("Bob")["clip"] == look["activity"]["clip"]; });
  EXPECT_EQ(ann.drawn("Bob")["appearance_key"], look["appearance"]["key"]);

  const json id = bob.must("drop log 2")["id"];
  ann.until([&] { return ann.read("things").back()["id"] == id; });
  const json logs = ann.read("things").back();
  EXPECT_EQ(logs["count"], 2);
  ann.await({{"kind", "thing_entered"}, {"entity", logs["entity"]}});
}

TEST(CApi, AttachmentRowsAgreeWithTheLook) {
  const ServerProgram server;
  Player orc(server.address(), newcomer("Grok", "orc"));
  const uint64_t self = orc.await(playing)["entity"];
  const json pieces = orc.read("look")["appearance"]["attachments"];
  ASSERT_GT(pieces.size(), 5U);
  std::vector<troupe_attachment> rows(pieces.size());
  ASSERT_EQ(troupe_client_attachments(orc.handle, self, rows.data(), rows.size(), sizeof rows[0]),
            pieces.size());
  for (size_t index = 0; index < rows.size(); ++index) {
    const troupe_attachment& row = rows[index];
    const json stowed = {{"socket", row.stowed_socket},
                         {"bone", row.stowed_bone},
                         {"origin", row.stowed_origin},
                         {"rotation", row.stowed_rotation}};
    const json shown = {{"slot", row.slot},
                        {"item", row.item},
                        {"fit", row.fit},
                        {"loose", row.loose != 0},
                        {"problem", *row.problem != '\0' ? json(row.problem) : json()},
                        {"mesh", row.mesh},
                        {"socket", row.socket},
                        {"bone", row.bone},
                        {"origin", row.origin},
                        {"rotation", row.rotation},
                        {"condition", row.condition},
                        {"dye", row.dye},
                        {"stowed", *row.stowed_socket == '\0' ? json() : stowed}};
    EXPECT_EQ(shown, pieces[index]);
  }
}

TEST(CApi, DerivesTheVectorsWithNoServer) {
  troupe_content content = 0;
  {
    const ServerProgram server;
    Player ann(server.address(), newcomer("Ann"));
    ann.await(playing);
    content = troupe_client_content(ann.handle);
  }
  for (const char* file : {"actions.json", "movement.json", "outfits.json"}) {
    for (const json& vector : json::parse(std::ifstream(source_dir() / "tests/vectors" / file))) {
      const json arguments = {{"state", vector["state"]}, {"tick", vector["tick"]}};
      const json look = parsed(troupe_content_read(content, "look", arguments.dump().c_str()));
      EXPECT_EQ(look["appearance"], vector["appearance"]) << vector["about"];
      EXPECT_EQ(look["activity"], vector["activity"]) << vector["about"];
    }
  }
  EXPECT_THAT(parsed(troupe_content_read(content, "catalog", nullptr))["emotes"],
              Contains(json{{"key", "dance"}, {"held", true}}));
  EXPECT_THAT(parsed(troupe_content_read(content, "zone", R"({"key": "village"})"))["areas"],
              Contains(json{{"terrain", "water"}, {"from", {18, 18}}, {"to", {32, 30}}}));
  troupe_content_destroy(content);
}

TEST(CApi, TheLobbyListsAndTellsEachRefusal) {
  const ServerProgram server;
  Player(server.address(), newcomer("Ann")).await(playing);
  Player player(server.address(), guest());
  player.await({{"status", "lobby"}, {"characters", {{{"name", "Ann"}, {"body", "human"}}}}});
  for (int attempt = 0; attempt < 2; ++attempt) {
    ASSERT_EQ(troupe_client_join(player.handle, "Bob", nullptr), TROUPE_OK);
    player.await({{"status", "lobby"}, {"error", "not_found"}});
  }
  const char* creation = R"({"template": "human", "looks": {"gender": "female"}})";
  ASSERT_EQ(troupe_client_join(player.handle, "Bob", creation), TROUPE_OK);
  EXPECT_EQ(player.await(playing)["error"], nullptr);
  EXPECT_EQ(player.read("look")["appearance"]["looks"]["gender"], "female");
}

TEST(CApi, GotoWinsOverControlsThatStayTheSame) {
  const ServerProgram server;
  Player ann(server.address(), newcomer("Ann"));
  ann.await(playing);
  const auto hold = [&](double speed) {
    troupe_client_set_controls(ann.handle, 0, 0, TROUPE_GAIT_RUN, speed, 0, 0);
  };
  hold(0);
  const int64_t settled = ann.read("status")["tick"].get<int64_t>() + 10;
  ann.until([&] { return ann.read("status")["tick"] > settled; });
  EXPECT_EQ(ann.run("goto 2 1")["ok"], true);
  ann.until([&] {
    hold(0);
    return ann.drawn("Ann")["position"] == json{2, 0, 1};
  });
  hold(TROUPE_FULL_SPEED);
  ann.until([&] { return ann.read("look")["state"]["position"][2] > 1.5; });
}

TEST(CApi, ReportsMoveTheCharacterUntilTheyAreImpossible) {
  const ServerProgram server;
  Player ann(server.address(), newcomer("Ann", "highlander"));
  ann.await(playing);
  const auto report = [&](double x) {
    return troupe_client_report(ann.handle, x, 0, 0, 0, 0, 0, 0);
  };
  ASSERT_EQ(report(50), 1);
  EXPECT_EQ(ann.drawn("Ann")["position"][0], 0);
  ASSERT_EQ(report(0.1), 0);
  EXPECT_EQ(ann.drawn("Ann")["position"][0], 0.1);
  ann.until([&] { return report(0.1) == 0 && ann.read("look")["state"]["position"][0] == 0.1; });
  ann.until([&] { return report(150) == 1; });
  EXPECT_EQ(ann.drawn("Ann")["position"][0], 0.1);
  ann.await({{"type", "notice"}, {"kind", "corrected"}});
}

TEST(CApi, AcceptAgreesToTheOffersLastRead) {
  const ServerProgram server;
  Player ann(server.address(), newcomer("Ann"));
  ann.await(playing);
  ClientProgram bob(server, "Bob");
  ann.until([&] { return !ann.drawn("Bob").is_null(); });
  bob.must("trade Ann");
  ASSERT_EQ(ann.run("trade Bob")["ok"], true);
  ann.await({{"type", "offers"}});
  EXPECT_EQ(ann.read("offers")["theirs"], json::array());
  bob.must("offer torch");
  ann.await({{"type", "offers"}});
  EXPECT_EQ(ann.run("accept")["ok"], false);
  EXPECT_EQ(ann.read("offers")["theirs"][0]["key"], "torch");
  EXPECT_EQ(ann.run("accept")["ok"], true);
}

TEST(CApi, PlaysOnAfterARestart) {
  ServerProgram server;
  Player ann(server.address(), newcomer("Ann"));
  ann.await(playing);
  server.stop();
  ann.until([&] { return ann.read("status")["error"] == "shutting_down"; });
  EXPECT_TRUE(ann.read("status")["retry_in_ms"].is_number());
  EXPECT_EQ(ann.drawn("Ann")["self"], true);
  server.start();
  EXPECT_EQ(ann.run("equip robe")["ok"], true);
  EXPECT_EQ(ann.read("look")["appearance"]["regions"]["body"]["item"], "robe");
}

TEST(CApi, EachThreadHasItsOwnError) {
  troupe_client_status(0);
  std::thread([] {
    EXPECT_STREQ(troupe_error_code(), "");
    troupe_client_create(nullptr, 0);
    EXPECT_STREQ(troupe_error_code(), "bad_request");
  }).join();
  EXPECT_STREQ(troupe_error_code(), "bad_handle");
}

}  // namespace
}  // namespace troupe::test
