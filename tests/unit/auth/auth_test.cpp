#include <chrono>

#include "server/auth/authenticator.h"
#include "server/auth/signature.h"
#include "server/auth/token.h"
#include "server/tools/tools.h"
#include "tests/support/keys/keys.h"
#include "tests/support/matchers.h"
#include "tests/support/paths.h"
#include "tests/unit/auth/node_tokens.h"

namespace troupe::test {
namespace {

using testing::HasSubstr;

constexpr int64_t now_ms = 1'000'000;
constexpr std::string_view ann = R"({"sub":"ann","exp":2000})";

auto is_unauthorized(const std::string& words) {
  return IsRefused(Error::unauthorized, words);
}

Result<std::string> check(Authenticator& authenticator, std::string_view token, int64_t at_ms) {
  Result<std::string> verdict = refuse(Error::timed_out, "It gave none.");
  authenticator.check_token(std::string(token), at_ms,
                            [&](const auto& account) { verdict = account; });
  authenticator.poll();
  return verdict;
}

// Any text at all, properly signed.
std::string signed_token(std::string_view payload, const JwtKey& key, std::string header = "") {
  if (header.empty()) header = fmt::format(R"({{"alg":"{}"}})", name_of(key.algorithm));
  const std::string text = auth::to_base64url(header) + '.' + auth::to_base64url(payload);
  return text + '.' + auth::signature_of(text, key);
}

TEST(Base64Url, HasOneSpellingOfEachText) {
  for (const auto& [bytes, text] :
       {std::pair{"", ""}, {"f", "Zg"}, {"fo", "Zm8"}, {"foo", "Zm9v"}, {"\xfb\xff", "-_8"}}) {
    EXPECT_EQ(auth::to_base64url(bytes), text);
    EXPECT_EQ(auth::from_base64url(text), bytes);
  }
  for (const char* text : {"Z", "Zh", "Zg==", "+/8", " Zm9v", "Zm9v\n", "Zm 9", "AA\xff"})
    EXPECT_EQ(auth::from_base64url(text), std::nullopt) << text;
}

TEST(Guest, TheAccountIsTheSecretsSha256) {
  const auto guests = must(make_authenticator({.guests = true}));
  // The two-block example of FIPS 180.
  EXPECT_EQ(must(guests->guest_account("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq")),
            "guest:248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
}

TEST(Guest, TheSecretHas16To256Bytes) {
  const auto guests = must(make_authenticator({.guests = true}));
  EXPECT_THAT(guests->guest_account(std::string(15, 's')), is_unauthorized("15 bytes"));
  EXPECT_THAT(guests->guest_account(std::string(16, '\0')), IsOk());
  EXPECT_THAT(guests->guest_account(std::string(256, 's')), IsOk());
  EXPECT_THAT(guests->guest_account(std::string(257, 's')), is_unauthorized("257 bytes"));
}

TEST(Authenticator, AdmitsNobodyUnlessTold) {
  const auto closed = must(make_authenticator({}));
  EXPECT_THAT(closed->guest_account(std::string(32, 's')), is_unauthorized("--guests"));
  EXPECT_THAT(check(*closed, node::hs256, now_ms), is_unauthorized("--jwt-secret-file"));
}

class Token : public testing::Test {
 public:
  std::string file(std::string_view name, std::string_view text) const {
    write_file(folder / name, text);
    return folder / name;
  }

  Result<std::string> account_of(std::string_view token) const {
    Result<std::string> account = check(*must(make_authenticator(options)), token, now_ms);
    if (!account && token.size() > 20) {
      EXPECT_THAT(account.error().message,
                  testing::Not(HasSubstr(token.substr(token.size() - 20))));
    }
    return account;
  }

  Result<std::string> account_with(std::string_view payload) const {
    return account_of(signed_token(payload, secret));
  }

  TempDir folder;
  AuthOptions options{.jwt_secret_files = {write_secret(folder / "secret")}};
  JwtKey secret = must(read_jwt_secret(folder / "secret"));
};

TEST_F(Token, AnotherLibrarysTokensVerify) {
  options = {.jwt_secret_files = {file("hs", node::secret)},
             .jwt_public_key_files = {file("rs", node::rsa_key), file("es", node::p256_key)}};
  for (const std::string_view token : {node::hs256, node::rs256, node::es256}) {
    EXPECT_EQ(must(account_of(token)), "ann");
  }
  EXPECT_THAT(account_of(node::es256_in_der), is_unauthorized("signature"));
}

TEST_F(Token, OldAndNewKeysWorkTogetherUntilTheOldIsRemoved) {
  for (const KeyKind kind : {KeyKind::p256, KeyKind::rsa2048, KeyKind::ed25519}) {
    const KeyFiles old_key = write_key_pair(folder / "old", kind);
    const KeyFiles new_key = write_key_pair(folder / "new", kind);
    const auto token_from = [](const KeyFiles& key) {
      return must(sign_token({.account = "ann", .expires_at_s = 2000},
                             must(read_jwt_private_key(key.private_key))));
    };
    options.jwt_public_key_files = {old_key.public_key, new_key.public_key};
    EXPECT_EQ(must(account_of(token_from(old_key))), "ann");
    EXPECT_EQ(must(account_of(token_from(new_key))), "ann");
    options.jwt_public_key_files = {new_key.public_key};
    EXPECT_THAT(account_of(token_from(old_key)), is_unauthorized("signature matches no"));
  }
  options.jwt_secret_files = {write_secret(folder / "next")};
  EXPECT_THAT(account_with(ann), is_unauthorized("signature matches no HS256 key"));
  options.jwt_secret_files.push_back(folder / "secret");
  EXPECT_THAT(account_with(ann), IsOk());
}

TEST_F(Token, ACertificateServesAsAPublicKey) {
  const TlsFiles files = write_tls_files(folder.path());
  options.jwt_public_key_files = {files.certificate};
  EXPECT_THAT(account_of(signed_token(ann, must(read_jwt_private_key(files.key)))), IsOk());
}

TEST_F(Token, CannotChooseHowItIsChecked) {
  for (const char* algorithm : {"none", "None", "", "hs256", "HS512", "RS256"}) {
    const std::string token =
        signed_token(ann, secret, fmt::format(R"({{"alg":"{}"}})", algorithm));
    EXPECT_THAT(account_of(token), is_unauthorized("algorithm"));
    EXPECT_THAT(account_of(token.substr(0, token.rfind('.') + 1)), is_unauthorized("algorithm"));
  }
  options.jwt_public_key_files = {file("rs", node::rsa_key)};
  const JwtKey public_as_secret = hs256_key(node::rsa_key);
  EXPECT_THAT(account_of(signed_token(ann, public_as_secret)), is_unauthorized("signature"));
  EXPECT_THAT(account_of(signed_token(ann, secret, R"({"alg":"HS256","crit":["b64"]})")),
              is_unauthorized("crit"));
}

TEST_F(Token, AnyChangeOrCutIsRefused) {
  const auto checker = must(make_authenticator(
      {.jwt_secret_files = {file("hs", node::secret)},
       .jwt_public_key_files = {file("rs", node::rsa_key), file("es", node::p256_key)}}));
  for (const std::string_view good : {node::hs256, node::rs256, node::es256}) {
    for (size_t at = 0; at < good.size(); ++at) {
      ASSERT_THAT(check(*checker, good.substr(0, at), now_ms), is_unauthorized("token"));
      for (const int flip : {0x01, 0x80}) {
        std::string changed(good);
        changed[at] = static_cast<char>(changed[at] ^ flip);
        ASSERT_THAT(check(*checker, changed, now_ms), is_unauthorized("token")) << at;
      }
    }
  }
}

TEST_F(Token, MalformedOnesSayWhatIsWrong) {
  EXPECT_THAT(account_of("a.b.c.d"), is_unauthorized("three parts"));
  EXPECT_THAT(account_of(".."), is_unauthorized("header"));
  EXPECT_THAT(account_of(std::string(9000, 'a')), is_unauthorized("the limit is 8192"));
  EXPECT_THAT(account_of(signed_token(ann, secret, R"({"alg":5})")), is_unauthorized("`alg`"));
  EXPECT_THAT(
      account_of(signed_token(ann, secret, std::string(2900, '[') + std::string(2900, ']'))),
      is_unauthorized("header"));
  for (const char* payload : {"", "[]", "{", R"({"exp":1e999})", "{\"sub\":\"\xff\"}"}) {
    EXPECT_THAT(account_with(payload), is_unauthorized("payload")) << payload;
  }
}

TEST_F(Token, IsCalledExpiredOnlyIfANewOneWouldDo) {
  options.jwt_audience = "game";
  EXPECT_THAT(account_with(R"({"sub":"ann","exp":1,"aud":"other"})"), is_unauthorized("audience"));
  EXPECT_THAT(account_with(R"({"exp":1,"aud":"game"})"), is_unauthorized("`sub`"));
}

TEST_F(Token, IsValidOnlyBetweenItsTimes) {
  EXPECT_THAT(account_with(R"({"sub":"ann"})"), is_unauthorized("no `exp`"));
  EXPECT_THAT(account_with(R"({"sub":"ann","exp":940})"),
              IsRefused(Error::token_expired, "expired 60 s ago"));
  EXPECT_THAT(account_with(R"({"sub":"ann","exp":1000})"),
              IsRefused(Error::token_expired, "expired"));
  EXPECT_THAT(account_with(R"({"sub":"ann","exp":1000.5})"), IsOk());
  EXPECT_THAT(account_with(R"({"sub":"ann","exp":2000,"nbf":1005})"), IsOk());
  EXPECT_THAT(account_with(R"({"sub":"ann","exp":2000,"nbf":1006})"),
              is_unauthorized("another 6 s"));
  for (const char* time : {"\"2000\"", "null", "true", "[2000]", "-1", "1e300", "1800000000000",
                           "18446744073709551615"}) {
    EXPECT_THAT(account_with(fmt::format(R"({{"sub":"ann","exp":{}}})", time)),
                is_unauthorized("`exp` is not a time"));
    EXPECT_THAT(account_with(fmt::format(R"({{"sub":"ann","exp":2000,"nbf":{}}})", time)),
                is_unauthorized("`nbf` is not a time"));
  }
}

TEST_F(Token, IssuerAndAudienceMustMatchOnceSet) {
  const auto with = [&](std::string_view claims) {
    return account_with(fmt::format(R"({{"sub":"ann","exp":2000,{}}})", claims));
  };
  EXPECT_THAT(with(R"("iss":"anyone","aud":"anything")"), IsOk());
  options.jwt_issuer = "studio";
  options.jwt_audience = "game";
  EXPECT_THAT(with(R"("iss":"studio","aud":"game")"), IsOk());
  EXPECT_THAT(with(R"("iss":"studio","aud":["shop",7,"game"])"), IsOk());
  EXPECT_THAT(with(R"("aud":"game")"), is_unauthorized("`iss` is missing"));
  EXPECT_THAT(with(R"("iss":"rival","aud":"game")"), is_unauthorized("\"rival\", not \"studio\""));
  EXPECT_THAT(with(R"("iss":"a\nb")").error().message, testing::Not(HasSubstr("\n")));
  EXPECT_THAT(with(R"("iss":"studio")"), is_unauthorized("audience"));
  for (const char* audience : {R"("games")", "[]", R"([["game"]])", R"({"a":"game"})", "null"}) {
    EXPECT_THAT(with(fmt::format(R"("iss":"studio","aud":{})", audience)),
                is_unauthorized("audience"));
  }
}

TEST_F(Token, TheAccountIsPlainTextAndNeverAGuests) {
  const auto with_sub = [&](const std::string& sub) {
    return account_with(fmt::format(R"({{"sub":"{}","exp":2000}})", sub));
  };
  EXPECT_EQ(must(with_sub("auth|Zoë")), "auth|Zoë");
  EXPECT_THAT(with_sub(std::string(255, 'a')), IsOk());
  EXPECT_THAT(with_sub(std::string(256, 'a')), is_unauthorized("256 bytes"));
  EXPECT_THAT(with_sub(""), is_unauthorized("0 bytes"));
  EXPECT_THAT(with_sub("ann\\u0000"), is_unauthorized("control"));
  EXPECT_THAT(with_sub("guest:00"), is_unauthorized("guest"));
  EXPECT_THAT(account_with(R"({"exp":2000})"), is_unauthorized("`sub`"));
  EXPECT_THAT(account_with(R"({"sub":7,"exp":2000})"), is_unauthorized("`sub`"));
}

TEST_F(Token, ASecretsLineEndingIsNotPartOfIt) {
  const std::string text(32, 's');
  for (const char* ending : {"", "\n", "\r\n"}) {
    options.jwt_secret_files = {file("s", text + ending)};
    EXPECT_THAT(account_of(signed_token(ann, hs256_key(text))), IsOk());
  }
}

TEST_F(Token, UnfitKeysAreRefusedAtTheStart) {
  const auto says = [](const char* words) { return IsRefused(Error::bad_request, words); };
  const auto with_secret = [](const std::string& path) {
    return make_authenticator({.jwt_secret_files = {path}});
  };
  EXPECT_THAT(with_secret(file("s", std::string(31, 's') + "\n")), says("has 31 bytes"));
  EXPECT_THAT(with_secret(file("s", node::rsa_key)), says("not a shared secret"));
  EXPECT_THAT(with_secret(file("s", std::string(70'000, 's'))), says("too large"));
  EXPECT_THAT(with_secret(folder / "missing"), says("missing: No such file"));
  EXPECT_THAT(with_secret(folder.path()), says("Is a directory"));

  const auto with_key = [](const std::string& path) {
    return make_authenticator({.jwt_public_key_files = {path}});
  };
  const auto pair = [&](KeyKind kind) { return write_key_pair(folder / "k", kind); };
  EXPECT_THAT(with_key(folder / "secret"), says("no PEM public key"));
  EXPECT_THAT(with_key(file("empty", "")), says("no PEM public key"));
  EXPECT_THAT(with_key(pair(KeyKind::p256).private_key), says("holds a private key"));
  EXPECT_THAT(with_key(pair(KeyKind::rsa1024).public_key), says("1024 bits"));
  EXPECT_THAT(with_key(pair(KeyKind::p384).public_key), says("not RSA"));
}

TEST_F(Token, TheToolPrintsOneThatLastsAsAsked) {
  options.jwt_issuer = "studio";
  options.jwt_audience = "game";
  const auto clock_ms = [] {
    return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  };
  const int64_t before_ms = clock_ms();
  testing::internal::CaptureStdout();
  const int exit_code = run_token({.account = "ann",
                                   .secret_file = folder / "secret",
                                   .issuer = "studio",
                                   .audience = "game",
                                   .seconds = 60});
  std::string token = testing::internal::GetCapturedStdout();
  ASSERT_EQ(exit_code, exit_ok);
  ASSERT_TRUE(token.ends_with('\n'));
  token.pop_back();
  const auto checker = must(make_authenticator(options));
  EXPECT_EQ(must(check(*checker, token, before_ms + 59'000)), "ann");
  EXPECT_THAT(check(*checker, token, clock_ms() + 60'000),
              IsRefused(Error::token_expired, "expired"));
}

TEST_F(Token, TheToolExplainsWhatItCannotSign) {
  const auto complaint = [](const TokenOptions& asked, int exit_code) {
    testing::internal::CaptureStderr();
    EXPECT_EQ(run_token(asked), exit_code);
    return testing::internal::GetCapturedStderr();
  };
  const std::string key = folder / "secret";
  EXPECT_THAT(complaint({.account = "ann"}, exit_usage), HasSubstr("--jwt-secret-file"));
  EXPECT_THAT(complaint({.account = "guest:1", .secret_file = key}, exit_usage),
              HasSubstr("guest"));
  EXPECT_THAT(complaint({.account = "\xff", .secret_file = key}, exit_usage), HasSubstr("UTF-8"));
  EXPECT_THAT(complaint({.account = "ann", .secret_file = key, .seconds = 0}, exit_usage),
              HasSubstr("not 0"));
  EXPECT_THAT(complaint({.account = "ann", .private_key_file = key}, exit_failed),
              HasSubstr("no unencrypted PEM private key"));
}

}  // namespace
}  // namespace troupe::test
