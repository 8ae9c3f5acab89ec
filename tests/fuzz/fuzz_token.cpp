// A login token. No change to one may pass. Since that leaves the claims out of reach, an input
// with a line break is also read as a header and claims, and properly signed.
#include "server/auth/signature.h"
#include "server/auth/token.h"
#include "shared/core/utf8.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/paths.h"
#include "tests/unit/auth/node_tokens.h"

namespace troupe::fuzz {
namespace {

namespace node = test::node;

constexpr int64_t login_ms = 1'000'000;

JwtKey public_key(std::string_view pem) {
  const test::TempDir folder;
  test::write_file(folder / "key", pem);
  return read_jwt_public_keys(folder / "key").value().front();
}

// A refusal goes into the log as one line.
Result<std::string> verify(std::string_view token, const TokenPolicy& policy, int64_t now_ms) {
  Result<std::string> account = verify_token(token, policy, now_ms);
  if (account) return account;
  const auto& [code, message] = account.error();
  TROUPE_ASSERT((code == Error::unauthorized || code == Error::token_expired) &&
                is_valid_utf8(message) && message.find_first_of("\r\n") == std::string::npos);
  return account;
}

void check_forgery(std::string_view token) {
  static const TokenPolicy policy{
      .keys = {hs256_key(node::secret), public_key(node::rsa_key), public_key(node::p256_key)}};
  const bool genuine = token == node::hs256 || token == node::rs256 || token == node::es256;
  TROUPE_ASSERT(verify(token, policy, login_ms).has_value() == genuine);
}

void check_claims(std::string_view header, std::string_view claims) {
  static const TokenPolicy policy{{hs256_key(node::secret)}, "studio", "game"};
  const std::string text = auth::to_base64url(header) + '.' + auth::to_base64url(claims);
  const std::string token = text + '.' + auth::signature_of(text, policy.keys.front());
  const Result<std::string> account = verify(token, policy, login_ms);
  if (!account) return;
  TROUPE_ASSERT(check_account(*account, Error::unauthorized) &&
                !account->starts_with(guest_prefix));
  TROUPE_ASSERT(!verify(token, policy, INT64_MAX));
  TROUPE_ASSERT(!verify(token, {policy.keys, "studio", std::string(9000, 'x')}, login_ms));
}

void check_token(std::span<const uint8_t> input) {
  const std::string_view text = text_of(input);
  TROUPE_ASSERT(auth::from_base64url(auth::to_base64url(text)) == text);
  check_forgery(text);
  if (const size_t end = text.find('\n'); end != std::string_view::npos)
    check_claims(text.substr(0, end), text.substr(end + 1));
}

std::vector<Bytes> token_seeds() {
  return {bytes_of(node::hs256),
          bytes_of(node::rs256),
          bytes_of(node::es256),
          bytes_of(node::es256_in_der),
          bytes_of(R"({"alg":"HS256","typ":"JWT"}
                      {"sub":"ann","exp":2000,"iss":"studio","aud":"game"})"),
          bytes_of(R"({"alg":"HS256","cri":["b64"]}
                      {"sub":"guest\u00e9","exp":1.5e3,"nbf":999,"iss":"studio",
                       "aud":["shop",{"a":null},"game"]})")};
}

const Target token_target("token", token_seeds, check_token);

}  // namespace
}  // namespace troupe::fuzz
