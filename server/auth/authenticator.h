#pragma once

#include <cstdint>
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
  std::string jwt_issuer;
  std::string jwt_audience;
};

// Turns a login's credentials into an account. A refusal's message is for the log alone.
class Authenticator {
 public:
  virtual ~Authenticator() = default;

  // "guest:" and a hash of the secret, so that the secret is stored nowhere.
  virtual Result<std::string> guest_account(std::string_view secret) const = 0;
  // The token's `sub`, which may not pose as a guest.
  virtual Result<std::string> token_account(std::string_view token, int64_t now_ms) const = 0;
};

// Reads the key files. The refusal is one line for an operator.
Result<std::unique_ptr<Authenticator>> make_authenticator(const AuthOptions& options);

}  // namespace troupe
