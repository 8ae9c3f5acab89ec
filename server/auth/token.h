#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "server/auth/keys.h"
#include "shared/core/result.h"

namespace troupe {

inline constexpr std::string_view guest_prefix = "guest:";

// Refuses, with `code`, an account that nobody could log in to.
Result<> check_account(std::string_view account, Error code);

struct TokenClaims {
  std::string account;
  std::string issuer;    // left out if empty
  std::string audience;  // left out if empty
  int64_t issued_at_s = 0;
  int64_t expires_at_s = 0;
};

// A JWT. `key` is a secret or a private key. Refuses an account that no server would admit.
Result<std::string> sign_token(const TokenClaims& claims, const JwtKey& key);

struct TokenPolicy {
  std::vector<JwtKey> keys;
  std::string issuer;    // unchecked if empty
  std::string audience;  // unchecked if empty
  std::string account_claim = "sub";
};

// The token's account. A refusal is `unauthorized`, or `token_expired` if that is all that is
// wrong. Its message never holds the token.
Result<std::string> verify_token(std::string_view token, const TokenPolicy& policy, int64_t now_ms);
// Whether it may be signed by a public key that the policy has never heard of.
bool lacks_key_for(std::string_view token, const TokenPolicy& policy);

}  // namespace troupe
