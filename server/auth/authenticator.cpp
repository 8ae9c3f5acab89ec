#include "server/auth/authenticator.h"

#include <openssl/sha.h>

#include <array>

#include "server/auth/token.h"

namespace troupe {
namespace {

constexpr size_t min_guest_secret_bytes = 16;
constexpr size_t max_guest_secret_bytes = 256;

class KeyAuthenticator final : public Authenticator {
 public:
  KeyAuthenticator(bool guests, TokenPolicy policy) : guests_(guests), policy_(std::move(policy)) {}

  Result<std::string> guest_account(std::string_view secret) const override {
    if (!guests_)
      return refuse(Error::unauthorized, "Guests are not allowed; --guests admits them.");
    if (secret.size() < min_guest_secret_bytes || secret.size() > max_guest_secret_bytes) {
      return refuse(Error::unauthorized, "The guest's secret has {} bytes; it must have {} to {}.",
                    secret.size(), min_guest_secret_bytes, max_guest_secret_bytes);
    }
    // A secret is random, not a password, so a fast hash without salt is enough.
    std::array<uint8_t, SHA256_DIGEST_LENGTH> digest{};
    SHA256(reinterpret_cast<const uint8_t*>(secret.data()), secret.size(), digest.data());
    std::string account(guest_prefix);
    for (const uint8_t byte : digest) account += fmt::format("{:02x}", byte);
    return account;
  }

  Result<std::string> token_account(std::string_view token, int64_t now_ms) const override {
    if (policy_.keys.empty()) {
      return refuse(
          Error::unauthorized,
          "Tokens need --jwt-secret-file or --jwt-public-key, and the server has neither.");
    }
    return verify_token(token, policy_, now_ms);
  }

 private:
  bool guests_;
  TokenPolicy policy_;
};

}  // namespace

Result<std::unique_ptr<Authenticator>> make_authenticator(const AuthOptions& options) {
  TokenPolicy policy{.issuer = options.jwt_issuer, .audience = options.jwt_audience};
  for (const std::string& file : options.jwt_secret_files) {
    const Result<JwtKey> key = read_jwt_secret(file);
    TROUPE_TRY(key);
    policy.keys.push_back(*key);
  }
  for (const std::string& file : options.jwt_public_key_files) {
    const Result<std::vector<JwtKey>> keys = read_jwt_public_keys(file);
    TROUPE_TRY(keys);
    policy.keys.insert(policy.keys.end(), keys->begin(), keys->end());
  }
  return std::make_unique<KeyAuthenticator>(options.guests, std::move(policy));
}

}  // namespace troupe
