#include <gmock/gmock.h>

#include <csignal>

#include "shared/net/stream.h"
#include "shared/wire/framing.h"
#include "shared/wire/message_codec.h"
#include "tests/support/matchers.h"
#include "tests/support/programs/programs.h"

namespace troupe::test {
namespace {

using testing::HasSubstr;

Finished serve_once(const std::filesystem::path& data, const std::string& listen = "127.0.0.1:0") {
  return run_program(
      {"troupe", {"serve", "--data", data, "--listen", listen, "--admin", "127.0.0.1:0"}});
}

void expect_one_line_failure(const Finished& run, const std::string& cause) {
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.err, HasSubstr(cause));
  EXPECT_EQ(std::count(run.err.begin(), run.err.end(), '\n'), 1) << run.err;
}

// Sends bytes on a connection of their own, and gives the reason that the server closes it with.
std::string closing_error(const ServerProgram& server, const Bytes& bytes) {
  const std::unique_ptr<StreamLoop> loop = make_stream_loop();
  const std::unique_ptr<Stream> stream = must(loop->connect(server.address(), {}));
  must(stream->send(bytes));
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (stream->state() != StreamState::closed && std::chrono::steady_clock::now() < deadline) {
    loop->wait(100);
  }
  const Bytes received = stream->take_received();
  std::span<const uint8_t> rest = received;
  PacketReader reader(max_server_packet_bytes);
  while (const std::optional<Packet> packet = must(reader.next(rest))) {
    const ServerMessage message = must(decode_server_message(packet->payload));
    const auto* closed = std::get_if<msg::Closed>(&message);
    if (closed != nullptr && closed->refusal) return std::string(name_of(closed->refusal->code));
  }
  return "no reason";
}

TEST(Operation, SigtermSavesAndExitsWhileAClientHasStoppedReading) {
  ServerProgram server({"--crowd", "50"});
  ClientProgram ann(server, "Ann");
  ann.must("goto 1 0");
  ann.process().signal(SIGSTOP);
  server.process().signal(SIGTERM);
  EXPECT_EQ(server.process().wait(std::chrono::seconds(5)), 0);
  server.start();
  EXPECT_EQ(ClientProgram(server, "Ann").must("look")["look"]["state"]["position"][0], 1);
}

TEST(Operation, ABusyPortOrALockedFolderIsOneLine) {
  const ServerProgram server;
  const TempDir other;
  expect_one_line_failure(serve_once(other / "data", server.address()), server.address());
  expect_one_line_failure(serve_once(server.data_dir()), server.data_dir());
}

TEST(Operation, AnUnwritableFolderIsOneLine) {
  // Beneath a file, since permissions would not stop root.
  const TempDir folder;
  write_file(folder / "file", "");
  expect_one_line_failure(serve_once(folder / "file/data"), folder / "file/data");
}

TEST(Operation, ANewerDatabaseIsOneLine) {
  ServerProgram server;
  ASSERT_EQ(server.stop(), 0);
  const std::filesystem::path file = server.data_dir() / "troupe.db";
  std::string database = read_file(file);
  constexpr size_t user_version_low_byte = 63;
  database.at(user_version_low_byte) = 99;
  write_file(file, database);
  expect_one_line_failure(serve_once(server.data_dir()), "99");
}

TEST(Operation, BadMessagesGetTheirCodesAndDisturbNobody) {
  const ServerProgram server;
  ClientProgram ann(server, "Ann");
  const nlohmann::json items = ann.must("sheet")["sheet"]["items"];

  Bytes malformed;
  append_packet(Channel::message, Bytes(40, 0xee), malformed);
  EXPECT_EQ(closing_error(server, malformed), "bad_request");
  Bytes oversized;
  append_packet(Channel::message, Bytes(4097), oversized);
  EXPECT_EQ(closing_error(server, oversized), "too_large");

  ClientProgram bob(server, "Bob");
  std::string flood;
  for (int count = 0; count < 200; ++count) flood += "face 1;";
  nlohmann::json reply = bob.ask(flood);
  EXPECT_EQ(reply["results"][100]["ok"], true);
  EXPECT_EQ(reply["error"], "rate_limited");

  EXPECT_EQ(ann.must("sheet")["sheet"]["items"], items);
}

TEST(Operation, ACrowdJoinsTheResidents) {
  const auto in_view = [](const Words& flags) {
    const ServerProgram server(flags);
    return ClientProgram(server, "Ann").must("wait 5; who")["results"][1]["who"].size();
  };
  const size_t residents = in_view({});
  EXPECT_GT(residents, 10U);
  EXPECT_EQ(in_view({"--crowd", "20"}), residents + 20);
}

TEST(Operation, AClientWithoutAServerFailsAtOnce) {
  ServerProgram server;
  server.crash();
  ClientProgram ann(server, "Ann");
  EXPECT_THAT(ann.joined().at("message").get<std::string>(), HasSubstr(server.address()));
  EXPECT_EQ(ann.process().wait(), 1);
}

TEST(Operation, ProgramsKeepTheUsualConventions) {
  for (const std::string program : {"troupe", "troupe-client"}) {
    for (const std::string flag : {"--help", "--version"}) {
      const Finished run = run_program({program, {flag}});
      EXPECT_EQ(run.exit_code, 0) << program << flag;
      EXPECT_THAT(run.out, HasSubstr(program));
    }
    const Finished wrong = run_program({program, {"--no-such-flag"}});
    EXPECT_EQ(wrong.exit_code, 2) << program;
    EXPECT_EQ(wrong.out, "");
    EXPECT_NE(wrong.err, "");
  }
}

}  // namespace
}  // namespace troupe::test
