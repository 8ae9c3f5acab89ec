#include "server/auth/token.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "server/auth/signature.h"
#include "shared/core/utf8.h"

namespace troupe {
namespace {

using Json = nlohmann::json;

constexpr size_t max_token_bytes = 8192;
constexpr size_t max_account_bytes = 255;  // as OpenID Connect has it
// Far enough for any expiry, and near enough to catch milliseconds given for seconds.
constexpr double max_time_s = 253'402'300'799;  // the end of the year 9999
// An issuer whose clock is a little ahead would otherwise make tokens that fail when fresh.
constexpr double early_allowance_s = 5;

Result<> check_subject(std::string_view account, Error code) {
  TROUPE_TRY(check_account(account, code));
  if (account.starts_with(guest_prefix)) {
    return refuse(code, "Only a guest's account may start with \"{}\".", guest_prefix);
  }
  return {};
}

Result<Json> decode_object(std::string_view part, std::string_view name) {
  Json object = Json::parse(auth::from_base64url(part).value_or(""), nullptr, false);
  if (object.is_object()) return object;
  return refuse(Error::unauthorized, "The token's {} is not a JSON object in base64url.", name);
}

Result<std::string> text_field(const Json& object, const char* name) {
  const auto found = object.find(name);
  if (found != object.end() && found->is_string()) return found->get<std::string>();
  return refuse(Error::unauthorized, "The token's `{}` is missing or not a string.", name);
}

Result<double> time_field(const Json& claims, const char* name) {
  const auto found = claims.find(name);
  if (found == claims.end()) return refuse(Error::unauthorized, "The token has no `{}`.", name);
  const double seconds = found->is_number() ? found->get<double>() : -1;
  if (seconds >= 0 && seconds <= max_time_s) return seconds;
  return refuse(Error::unauthorized, "The token's `{}` is not a time in seconds since 1970.", name);
}

Result<> check_signature(const Json& header, std::string_view text, std::string_view signature,
                         const std::vector<JwtKey>& keys) {
  const Result<std::string> algorithm = text_field(header, "alg");
  TROUPE_TRY(algorithm);
  if (header.contains("crit")) {
    return refuse(Error::unauthorized, "The token's header demands extensions with `crit`.");
  }
  const std::string id = text_field(header, "kid").value_or("");
  size_t candidates = 0;
  for (const JwtKey& key : keys) {
    if (name_of(key.algorithm) != *algorithm || !(id.empty() || key.id.empty() || key.id == id))
      continue;
    if (auth::is_signed_by(text, signature, key)) return {};
    ++candidates;
  }
  if (candidates == 0) {
    return refuse(Error::unauthorized, "The server has no key for the token's algorithm, \"{}\"{}.",
                  printable(*algorithm, 16),
                  id.empty() ? "" : fmt::format(", and kid, \"{}\"", printable(id)));
  }
  return refuse(Error::unauthorized, "The token's signature matches no {} key ({} tried).",
                *algorithm, candidates);
}

Result<> check_times(const Json& claims, int64_t now_ms) {
  const double now_s = static_cast<double>(now_ms) / 1000;
  const Result<double> expiry_s = time_field(claims, "exp");
  TROUPE_TRY(expiry_s);
  if (now_s >= *expiry_s) {
    return refuse(Error::token_expired, "The token expired {:.0f} s ago.", now_s - *expiry_s);
  }
  if (!claims.contains("nbf")) return {};
  const Result<double> start_s = time_field(claims, "nbf");
  TROUPE_TRY(start_s);
  if (now_s + early_allowance_s >= *start_s) return {};
  return refuse(Error::unauthorized, "The token is not valid for another {:.0f} s.",
                *start_s - now_s);
}

Result<> check_issuer(const Json& claims, const std::string& expected) {
  const Result<std::string> issuer = text_field(claims, "iss");
  TROUPE_TRY(issuer);
  if (*issuer == expected) return {};
  return refuse(Error::unauthorized, "The token's issuer is \"{}\", not \"{}\".",
                printable(*issuer), expected);
}

Result<> check_audience(const Json& claims, const std::string& expected) {
  const auto matches = [&](const Json& value) {
    return value.is_string() && value.get_ref<const std::string&>() == expected;
  };
  if (const auto found = claims.find("aud"); found != claims.end()) {
    if (found->is_array() ? std::any_of(found->begin(), found->end(), matches) : matches(*found)) {
      return {};
    }
  }
  return refuse(Error::unauthorized, "The token's audience does not include \"{}\".", expected);
}

}  // namespace

Result<> check_account(std::string_view account, Error code) {
  if (account.empty() || account.size() > max_account_bytes) {
    return refuse(code, "The account has {} bytes; it must have 1 to {}.", account.size(),
                  max_account_bytes);
  }
  const auto is_control = [](unsigned char c) { return c < 0x20 || c == 0x7f; };
  if (!is_valid_utf8(account) || std::any_of(account.begin(), account.end(), is_control)) {
    return refuse(code, "The account must be UTF-8 without control characters.");
  }
  return {};
}

Result<std::string> sign_token(const TokenClaims& claims, const JwtKey& key) {
  TROUPE_TRY(check_subject(claims.account, Error::bad_request));
  if (!is_valid_utf8(claims.issuer) || !is_valid_utf8(claims.audience)) {
    return refuse(Error::bad_request, "The issuer and the audience must be UTF-8.");
  }
  const Json header{{"alg", name_of(key.algorithm)}, {"typ", "JWT"}};
  Json payload{{"sub", claims.account}, {"iat", claims.issued_at_s}, {"exp", claims.expires_at_s}};
  if (!claims.issuer.empty()) payload["iss"] = claims.issuer;
  if (!claims.audience.empty()) payload["aud"] = claims.audience;
  const std::string text =
      auth::to_base64url(header.dump()) + '.' + auth::to_base64url(payload.dump());
  return text + '.' + auth::signature_of(text, key);
}

Result<std::string> verify_token(std::string_view token, const TokenPolicy& policy,
                                 int64_t now_ms) {
  if (token.size() > max_token_bytes) {
    return refuse(Error::unauthorized, "The token has {} bytes; the limit is {}.", token.size(),
                  max_token_bytes);
  }
  if (std::count(token.begin(), token.end(), '.') != 2) {
    return refuse(Error::unauthorized, "The token is not three parts joined by dots.");
  }
  const size_t first_dot = token.find('.');
  const size_t last_dot = token.rfind('.');
  const std::string_view signed_text = token.substr(0, last_dot);
  const Result<Json> header = decode_object(token.substr(0, first_dot), "header");
  TROUPE_TRY(header);
  TROUPE_TRY(check_signature(*header, signed_text, token.substr(last_dot + 1), policy.keys));

  const Result<Json> claims = decode_object(signed_text.substr(first_dot + 1), "payload");
  TROUPE_TRY(claims);
  if (!policy.issuer.empty()) TROUPE_TRY(check_issuer(*claims, policy.issuer));
  if (!policy.audience.empty()) TROUPE_TRY(check_audience(*claims, policy.audience));
  Result<std::string> account = text_field(*claims, policy.account_claim.c_str());
  TROUPE_TRY(account);
  TROUPE_TRY(check_subject(*account, Error::unauthorized));
  TROUPE_TRY(check_times(*claims, now_ms));
  return account;
}

bool lacks_key_for(std::string_view token, const TokenPolicy& policy) {
  if (token.size() > max_token_bytes) return false;
  const Result<Json> header = decode_object(token.substr(0, token.find('.')), "header");
  if (!header || text_field(*header, "alg").value_or("HS256") == "HS256") return false;
  const size_t last_dot = token.rfind('.');
  const std::string id = text_field(*header, "kid").value_or("");
  const auto is_named = [&](const JwtKey& key) { return !id.empty() && key.id == id; };
  return std::none_of(policy.keys.begin(), policy.keys.end(), is_named) &&
         !check_signature(*header, token.substr(0, last_dot), token.substr(last_dot + 1),
                          policy.keys);
}

}  // namespace troupe
