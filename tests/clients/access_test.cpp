#include <gmock/gmock.h>
#include <netinet/in.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "server/auth/token.h"
#include "tests/support/keys/keys.h"
#include "tests/support/matchers.h"
#include "tests/support/programs/programs.h"

namespace troupe::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

std::string at(const std::string& host, const ServerProgram& server) {
  return fmt::format("{}:{}", host, server.port());
}

// The refusal's message, or "joined".
std::string try_joining(const ServerProgram& server, const std::string& address,
                        const Words& flags = {}) {
  ClientProgram ann(server, "Ann", flags, address);
  if (ann.joined().at("ok") != true) return ann.joined().at("message");
  ann.must("quit");
  return "joined";
}

Words tls_flags(const TlsFiles& files) {
  return {"--tls-cert", files.certificate, "--tls-key", files.key};
}

TEST(Tls, ClientsOnTlsAndWssSeeEachOtherWithChecksOn) {
  const TempDir folder;
  const TlsFiles files = write_tls_files(folder.path());
  const ServerProgram server(tls_flags(files));
  const Words trusting = {"--ca-file", files.authority};
  ClientProgram ann(server, "Ann", trusting, at("tls://127.0.0.1", server));
  ClientProgram bob(server, "Bob", trusting, at("wss://localhost", server));
  const std::string look = fmt::format("look Ann at {}", ann.must("equip robe")["tick"].dump());
  const json seen = bob.must(look)["look"];
  EXPECT_EQ(seen["appearance"]["regions"]["body"]["item"], "robe");
  EXPECT_EQ(seen, ann.must(look)["look"]);

  EXPECT_THAT(try_joining(server, at("tls://127.0.0.1", server)), HasSubstr("certificate"));
  EXPECT_THAT(try_joining(server, at("wss://127.0.0.1", server)), HasSubstr("certificate"));
  EXPECT_NE(try_joining(server, server.address()), "joined");
}

TEST(Tls, ACertificateForAnotherHostIsRefused) {
  const TempDir folder;
  const TlsFiles files = write_tls_files(folder.path(), {.names = "DNS:elsewhere.invalid"});
  const ServerProgram server(tls_flags(files));
  for (const char* host : {"tls://localhost", "wss://localhost", "tls://127.0.0.1"}) {
    EXPECT_THAT(try_joining(server, at(host, server), {"--ca-file", files.authority}),
                HasSubstr("mismatch"));
  }
  EXPECT_THAT(server.log(), Not(HasSubstr("Ann joined")));
  EXPECT_EQ(try_joining(server, at("tls://localhost", server), {"--insecure"}), "joined");
}

bool has_ipv6_loopback() {
  const int fd = socket(AF_INET6, SOCK_STREAM, 0);
  const sockaddr_in6 address{.sin6_family = AF_INET6, .sin6_addr = in6addr_loopback};
  const bool bound = bind(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  close(fd);
  return bound;
}

TEST(Addresses, Ipv6CarriesTcpAndWebSocket) {
  if (!has_ipv6_loopback()) GTEST_SKIP() << "This host has no IPv6.";
  const ServerProgram server({"--listen", "[::1]:0"});
  EXPECT_EQ(try_joining(server, at("[::1]", server)), "joined");
  EXPECT_EQ(try_joining(server, at("ws://[::1]", server)), "joined");
}

TEST(Guests, AreOffByDefaultAwayFromLoopback) {
  ServerProgram closed({"--listen", "0.0.0.0:0"});
  EXPECT_EQ(ClientProgram(closed, "Ann").joined()["error"], "unauthorized");
  closed.stop();
  EXPECT_THAT(closed.log(), HasSubstr("Guests are not allowed; --guests admits them."));

  const ServerProgram open({"--listen", "0.0.0.0:0", "--guests"});
  EXPECT_EQ(try_joining(open, open.address()), "joined");
}

TEST(Guests, TheirSecretsReachNeitherTheDiskNorTheLog) {
  ServerProgram server({"--log-level", "debug"});
  const std::string secret = "a secret that only Annabel knows";
  write_file(server.home() / "identity", secret);
  ClientProgram(server, "Annabel", {"--identity", "identity"}).must("equip robe");
  server.crash();  // which leaves the WAL to be searched too

  std::string stored;
  for (const auto& file : std::filesystem::directory_iterator(server.data_dir())) {
    stored += read_file(file);
  }
  EXPECT_TRUE(stored.find("Annabel") != std::string::npos);
  EXPECT_TRUE(stored.find(secret) == std::string::npos);
  EXPECT_THAT(server.log(), Not(HasSubstr(secret)));
}

class Tokens : public testing::Test {
 protected:
  static std::string token(const std::string& account, const Words& signing,
                           const std::string& audience = "village") {
    Words arguments = {"token",  "--account",      account, "--jwt-issuer",
                       "studio", "--jwt-audience", audience};
    arguments.insert(arguments.end(), signing.begin(), signing.end());
    const Finished signed_token = run_program({"troupe", arguments});
    EXPECT_EQ(signed_token.exit_code, 0) << signed_token.err;
    return signed_token.out.substr(0, signed_token.out.find('\n'));
  }

  json join(const std::string& character, const std::string& with) const {
    return ClientProgram(server, character, {"--token", with}).joined();
  }

  TempDir keys;
  std::string secret = write_secret(keys / "secret");
  Words by_secret = {"--jwt-secret-file", secret};
  KeyFiles rsa = write_key_pair(keys / "rsa", KeyKind::rsa2048);
  KeyFiles curve = write_key_pair(keys / "curve", KeyKind::p256);
  ServerProgram server{{"--jwt-secret-file", secret, "--jwt-public-key", rsa.public_key,
                        "--jwt-public-key", curve.public_key, "--jwt-issuer", "studio",
                        "--jwt-audience", "village", "--log-level", "debug"}};
};

TEST_F(Tokens, AnAccountCreatesListsAndPicksItsCharactersByAnyOfTheKeys) {
  EXPECT_EQ(join("Ann", token("first", by_secret))["ok"], true);
  EXPECT_EQ(join("Bob", token("first", {"--jwt-private-key", rsa.private_key}))["ok"], true);
  EXPECT_EQ(join("Ann", token("first", {"--jwt-private-key", curve.private_key}))["ok"], true);
  EXPECT_EQ(join("Cy", token("second", by_secret))["ok"], true);
  EXPECT_EQ(join("Ann", token("second", by_secret))["error"], "name_taken");

  const Finished listed = run_program(
      {"troupe-client",
       {"--server", server.address(), "--token", token("first", by_secret), "--list", "--json"}});
  EXPECT_EQ(json::parse(listed.out), json::parse(R"({"ok": true, "account": "first", "characters":
      [{"name": "Ann", "body": "human"}, {"name": "Bob", "body": "human"}]})"));
}

TEST_F(Tokens, BadOnesAllGetOneAnswerAndOnlyTheLogSaysWhy) {
  const int64_t now_s = std::time(nullptr);
  const std::string good = token("first", by_secret);
  const std::string claims = good.substr(good.find('.'), good.rfind('.') - good.find('.') + 1);
  const std::string alg_none = "eyJhbGciOiJub25lIn0";
  const std::vector<std::pair<std::string, std::string>> tokens_and_reasons = {
      {must(sign_token({"first", "studio", "village", now_s - 7200, now_s - 3600},
                       must(read_jwt_secret(secret)))),
       "expired"},
      {alg_none + claims, "algorithm, \"none\""},
      {token("first", {"--jwt-secret-file", write_secret(keys / "other")}), "signature"},
      {token("first", by_secret, "another game"), "audience"}};

  for (const auto& [bad, reason] : tokens_and_reasons) {
    const json refusal = join("Ann", bad);
    EXPECT_EQ(refusal["error"], "unauthorized") << reason;
    EXPECT_EQ(refusal["message"], "The login was not accepted.") << reason;
  }
  EXPECT_EQ(join("Ann", good)["ok"], true);
  server.stop();
  const std::string log = server.log();
  for (const auto& [bad, reason] : tokens_and_reasons) {
    EXPECT_THAT(log, HasSubstr(reason));
    EXPECT_THAT(log, Not(HasSubstr(bad.substr(bad.size() - 20))));
  }
  EXPECT_THAT(log, Not(HasSubstr(good.substr(good.size() - 20))));
  EXPECT_THAT(log, Not(HasSubstr("eyJ"))) << "the start of any token's header or claims";
}

}  // namespace
}  // namespace troupe::test
