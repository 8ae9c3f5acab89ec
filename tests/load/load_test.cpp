#include <gmock/gmock.h>

#include "tests/support/programs/programs.h"

namespace troupe::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

constexpr int bots = 30;

Finished run_load(const std::string& address, const Words& flags) {
  Words arguments{"load", "--server", address, "--warm-up-seconds", "0"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  return run_program({.program = "troupe-bots", .arguments = arguments});
}

// A loaded machine fits fewer ticks into a run, so it is made longer until `key` is not 0.
json play_until(const ServerProgram& server, const std::string& scenario, const std::string& key,
                Words flags = {}) {
  flags.insert(flags.end(),
               {"--scenario", scenario, "--json", "--bots", std::to_string(bots), "--seconds", ""});
  json report;
  for (const char* seconds : {"2", "8", "30"}) {
    flags.back() = seconds;
    const Finished run = run_load(server.address(), flags);
    EXPECT_EQ(run.exit_code, 0) << run.err;
    EXPECT_EQ(run.err, "measuring\n");
    report = json::parse(run.out);
    EXPECT_EQ(report["connected"], bots);
    EXPECT_EQ(report["mismatches"], 0);
    if (report[key] > 0 && report["hashes_checked"] > 0) return report;
  }
  ADD_FAILURE() << key << " stayed 0: " << report;
  return report;
}

TEST(Load, WorldKeepsExactReplicas) {
  const ServerProgram server;
  const json report = play_until(server, "world", "derived");
  EXPECT_GT(report["bytes_per_client_second"], 0);
  EXPECT_GT(report["ticks_per_second"], 0);
}

TEST(Load, InThePlazaAllSeeEachOther) {
  const ServerProgram server;
  const json report = play_until(server, "plaza", "visible_moving");
  EXPECT_NEAR(report["visible"].get<double>(), bots - 1, 1);
  EXPECT_LT(report["visible_moving"], report["visible"]);
  EXPECT_GT(report["bytes_per_mover_tick"], 0);
}

TEST(Load, TwitchReportsAreAccepted) {
  const ServerProgram server;
  const json report = play_until(server, "twitch", "sent_bytes_per_client_second");
  EXPECT_FALSE(report["refusals"].contains("input_refused")) << report;
}

TEST(Load, EconomyTradesAndLeavesTheLedgerSound) {
  ServerProgram server;
  const json report = play_until(server, "economy", "trades");
  EXPECT_GT(report["item_operations_per_second"], 0);
  EXPECT_GT(report["command_ms_p99"], 0);
  EXPECT_EQ(report["refusals"], json::object());
  ASSERT_EQ(server.stop(), 0);
  const Finished audit =
      run_program({.program = "troupe", .arguments = {"audit", "--data", server.data_dir()}});
  EXPECT_EQ(audit.exit_code, 0) << audit.out;
}

TEST(Load, BotsUseDatagramsOnlyWhenAsked) {
  ServerProgram server;
  EXPECT_EQ(play_until(server, "economy", "trades")["on_datagrams"], 0);
  const json report = play_until(server, "economy", "on_datagrams", {"--datagrams"});
  EXPECT_GT(report["item_operations"], 0);
  EXPECT_EQ(server.stop(), 0);
}

TEST(Load, HostileBotsAreReportedApartAndTheOthersAreNotRefused) {
  ServerProgram server;
  json report;
  // A loaded machine needs longer before the hostile have prepared, and the others have asked.
  for (const char* seconds : {"4", "30"}) {
    const Finished run = run_load(server.address(), {"--scenario", "hostile", "--bots", "60",
                                                     "--seconds", seconds, "--json"});
    ASSERT_EQ(run.exit_code, 0) << run.err;
    report = json::parse(run.out);
    if (report["hostile_commands_per_second"] > 30 && report["hostile_logins_per_second"] > 0)
      break;
  }
  EXPECT_EQ(report["connected"], 54);
  EXPECT_EQ(report["hostile_bots"], 6);
  EXPECT_GT(report["hostile_commands_per_second"], 30);
  EXPECT_GT(report["hostile_logins_per_second"], 0);
  EXPECT_GT(report["hostile_command_ms_p99"], 0);
  EXPECT_FALSE(report["refusals"].contains("rate_limited")) << report;
  ASSERT_EQ(server.stop(), 0);
  const Finished audit =
      run_program({.program = "troupe", .arguments = {"audit", "--data", server.data_dir()}});
  EXPECT_EQ(audit.exit_code, 0) << audit.out;
}

TEST(Load, BotsWithoutAReplicaStayConnected) {
  const ServerProgram server;
  const Finished run = run_load(server.address(), {"--scenario", "plaza", "--bots", "60",
                                                   "--replicas", "50", "--seconds", "2", "--json"});
  ASSERT_EQ(run.exit_code, 0) << run.err;
  const json report = json::parse(run.out);
  EXPECT_EQ(report["connected"], 60);
  EXPECT_EQ(report["replicas"], 50);
}

TEST(Load, PrintsATableForPeople) {
  const ServerProgram server;
  const Finished run = run_load(server.address(), {"--bots", "3", "--seconds", "1"});
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_THAT(run.out, testing::ContainsRegex("Bots connected +3\n"));
}

TEST(Load, SaysWhyABotCouldNotJoin) {
  const ServerProgram server({"--max-connections", "2"});
  const Finished run = run_load(server.address(), {"--bots", "3"});
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.err, HasSubstr("could not join: The server has its limit of 2 connections."));
  EXPECT_EQ(run.out, "");
}

TEST(Load, CommutersNeedADoor) {
  const ServerProgram server;
  const Finished run = run_load(server.address(), {"--scenario", "commute", "--bots", "2"});
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.err, HasSubstr("needs a door"));
}

TEST(Load, RefusesWrongUsage) {
  const ServerProgram server;
  EXPECT_EQ(run_load(server.address(), {"--scenario", "siege"}).exit_code, 2);
  EXPECT_EQ(run_load(server.address(), {"--bots", "0"}).exit_code, 2);
}

}  // namespace
}  // namespace troupe::test
