#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "shared/core/result.h"

namespace troupe {

struct AuthOptions {
  bool guests = false;
  std::vector<std::string> jwt_secret_files;
  std::vector<std::string> jwt_public_key_files;
  std::string jwt_jwks;        // a URL or a file
  std::string jwks_copy_file;  // of the last good set from a URL, for a start during an outage
  std::string jwt_issuer;
  std::string jwt_audience;
  std::string jwt_account_claim = "sub";
  std::function<void(const std::string&)> warn;  // from any thread

  bool has_keys() const {
    return !jwt_secret_files.empty() || !jwt_public_key_files.empty() || !jwt_jwks.empty();
  }
};

// "guest:" and a hash of the secret, so that the secret is stored nowhere.
Result<std::string> account_of_guest(std::string_view secret);

// Turns a login's credentials into an account. A refusal's message is for the log alone.
class Authenticator {
 public:
  using Checked = std::function<void(const Result<std::string>& account)>;

  virtual ~Authenticator() = default;

  // These three are for the world's thread.
  virtual Result<std::string> guest_account(std::string_view secret) const = 0;
  // `checked` runs inside a later poll(). Its refusal is `unauthorized`, `token_expired` for a
  // token that has no other fault, or one that passes: `storage_unavailable` while the token's key
  // cannot be fetched, and `rate_limited`.
  virtual void check_token(std::string token, int64_t now_ms, Checked checked) = 0;
  virtual void poll() = 0;

  // Until then, poll() checks the signatures itself and nothing is fetched, as a simulator needs.
  virtual void start_threads() = 0;
  // From any thread. If a file is at fault, all the old keys stay.
  virtual Result<> read_keys_again() = 0;
};

// Reads the key files. The refusal is one line for an operator.
Result<std::unique_ptr<Authenticator>> make_authenticator(const AuthOptions& options);

}  // namespace troupe
