#include <gmock/gmock.h>

#include <functional>
#include <map>
#include <thread>

#include "shared/net/listener.h"
#include "shared/net/stream.h"
#include "shared/wire/framing.h"
#include "shared/wire/message_codec.h"
#include "tests/support/keys/keys.h"
#include "tests/support/matchers.h"
#include "tests/support/programs/programs.h"

namespace troupe::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

Finished conform(const std::string& address, Words flags = {}) {
  flags.insert(flags.begin(), {"conform", "--server", address});
  return run_program({"troupe-bots", flags});
}

Words checks_with(const std::string& result, const Finished& run) {
  Words names;
  const json report = json::parse(run.out);
  for (const json& check : report.at("checks")) {
    if (check.at("result") == result) names.push_back(check.at("name"));
  }
  return names;
}

TEST(Conform, TheVillagePassesEveryCheckAndIsLeftTidy) {
  const ServerProgram server;
  const Finished run = conform(server.address(), {"--json"});
  EXPECT_EQ(run.exit_code, 0) << run.out << run.err;
  EXPECT_EQ(checks_with("pass", run).size(), 22) << run.out;

  ClientProgram ann(server, "Ann");
  EXPECT_THAT(ann.must("who").dump(), testing::Not(HasSubstr("Bot-")));
  const json ground = ann.must("ground").at("ground");
  for (const json& thing : ground) EXPECT_EQ(thing.at("kind"), "prop") << thing;
  const Finished again = conform(server.address(), {"--check", "login,trade"});
  EXPECT_THAT(again.out, testing::StartsWith("pass  login "));
  EXPECT_THAT(again.out, testing::EndsWith("\n2 passed, 0 failed, 0 skipped\n"));
}

TEST(Conform, AnotherPackPassesWithTokensOverSecureWebSocket) {
  const TempDir folder;
  const TlsFiles tls = write_tls_files(folder.path());
  const std::string secret = write_secret(folder / "secret");
  const ServerProgram server({"--content", source_dir() / "tests/packs/reef", "--guests=false",
                              "--jwt-secret-file", secret, "--tls-cert", tls.certificate,
                              "--tls-key", tls.key});
  std::string tokens;
  for (const char* account : {"first", "second"}) {
    tokens +=
        run_program({"troupe", {"token", "--account", account, "--jwt-secret-file", secret}}).out;
  }
  write_file(folder / "tokens", tokens);
  const std::string address = "wss://" + server.address();

  const Finished run =
      conform(address, {"--json", "--ca-file", tls.authority, "--token-file", folder / "tokens"});
  EXPECT_EQ(checks_with("pass", run).size(), 22) << run.out << run.err;
  const Finished as_guests = conform(address, {"--ca-file", tls.authority});
  EXPECT_EQ(as_guests.exit_code, 1);
  EXPECT_THAT(as_guests.out, HasSubstr("unauthorized"));
}

TEST(Conform, WhatThePackLacksIsSkipped) {
  const TempDir pack;
  write_file(pack / "pack.toml", R"(
    [rules]
    default_template = "blob"
    [body.blob]
    height = 0.3
    [animation_set.blob]
    clips = { idle = "Wobble" }
    [zone.dish]
    bounds = { from = [-9, -9], to = [9, 9] }
    [template.blob]
    body = "blob"
    scatter = 2)");
  const ServerProgram server({"--content", pack.path()});
  const Finished run = conform(server.address(), {"--json"});
  EXPECT_EQ(run.exit_code, 0) << run.out;
  EXPECT_THAT(checks_with("skip", run),
              ElementsAre("seat_taken", "equip_seen", "refusals", "others_item", "split_and_merge",
                          "resend_once", "one_taker", "trade"));
}

TEST(Conform, NoServerFailsAndWrongUsageIsTwo) {
  ServerProgram server;
  server.stop();
  const Finished run = conform(server.address(), {"--json"});
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(checks_with("fail", run), ElementsAre("login"));
  EXPECT_EQ(conform("no port").exit_code, 2);
  EXPECT_EQ(conform(server.address(), {"--check", "nonsense"}).exit_code, 2);
  EXPECT_EQ(conform(server.address(), {"--token-file", "missing"}).exit_code, 2);
  EXPECT_EQ(run_program({"troupe-bots", {"--version"}}).exit_code, 0);
}

// A sound server, with a fault planted in what it says.
class FaultyServer : Transport::Handler {
 public:
  using Fault = std::function<void(ServerMessage&)>;

  FaultyServer(const ServerProgram& server, Fault fault)
      : server_address_(server.address()), fault_(std::move(fault)) {}

  std::string address() const { return to_string(endpoint_); }

 private:
  struct Relayed {
    std::unique_ptr<Stream> server;
    PacketReader reader{max_server_packet_bytes};
  };

  void on_open(ConnectionId connection, const Peer& /*peer*/) override {
    relayed_[connection].server = must(loop_->connect(server_address_, {}));
  }
  void on_data(ConnectionId connection, std::span<const uint8_t> bytes) override {
    std::ignore = relayed_.at(connection).server->send(bytes);
  }
  void on_close(ConnectionId connection) override { relayed_.erase(connection); }

  Bytes rewrite(Relayed& relayed) const {
    const Bytes received = relayed.server->take_received();
    std::span<const uint8_t> rest = received;
    Bytes rewritten;
    while (const std::optional<Packet> packet = must(relayed.reader.next(rest))) {
      if (packet->channel == Channel::frame) {
        append_packet(packet->channel, packet->payload, rewritten);
        continue;
      }
      ServerMessage message = must(decode_server_message(packet->payload));
      fault_(message);
      append_server_message(message, rewritten);
    }
    return rewritten;
  }

  void run(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      listener_->poll(*this);
      loop_->wait(5);
      for (auto& [connection, relayed] : relayed_) {
        if (const Bytes bytes = rewrite(relayed); !bytes.empty())
          listener_->send(connection, bytes);
      }
    }
  }

  std::string server_address_;
  Fault fault_;
  std::unique_ptr<Listener> listener_ = must(listen({.endpoint = {"127.0.0.1", 0}}));
  Endpoint endpoint_ = listener_->endpoint();
  std::unique_ptr<StreamLoop> loop_ = make_stream_loop();
  std::map<ConnectionId, Relayed> relayed_;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

// Expects each of the checks to catch the fault, and `login`, which it leaves alone, to pass.
void expect_caught(const Words& checks, const FaultyServer::Fault& fault) {
  const ServerProgram server;
  const FaultyServer faulty(server, fault);
  std::string chosen = "login";
  for (const std::string& check : checks) chosen += "," + check;
  const Finished run = conform(faulty.address(), {"--json", "--check", chosen});
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_EQ(checks_with("fail", run), checks) << run.out;
  EXPECT_EQ(json::parse(run.out)["ok"], false);
}

TEST(Conform, CatchesAServerThatRefusesNothing) {
  expect_caught(
      {"unknown_kinds", "rate_limit", "seat_taken", "refusals", "others_item", "one_taker"},
      [](ServerMessage& message) {
        if (auto* reply = std::get_if<Reply>(&message)) reply->refusal.reset();
      });
}

TEST(Conform, CatchesAServerThatGivesWrongReasons) {
  expect_caught({"bad_token", "version_mismatch", "malformed_message", "oversized_message",
                 "invalid_name", "others_character", "replaced"},
                [](ServerMessage& message) {
                  auto* closed = std::get_if<msg::Closed>(&message);
                  if (closed && closed->refusal) closed->refusal->code = Error::kicked;
                  auto* refused = std::get_if<msg::JoinRefused>(&message);
                  if (refused) refused->refusal.code = Error::kicked;
                });
}

TEST(Conform, CatchesAServerThatDoublesSplitsAndKeepsAcceptances) {
  expect_caught({"split_and_merge", "trade"}, [](ServerMessage& message) {
    if (auto* update = std::get_if<SheetUpdate>(&message)) {
      for (Item& item : update->sheet.items) item.count *= item.split_from ? 2 : 1;
    }
    if (auto* trade = std::get_if<TradeView>(&message)) trade->i_accepted = true;
  });
}

}  // namespace
}  // namespace troupe::test
