#include "server/auth/token.h"

#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "server/tools/tools.h"

namespace troupe {
namespace {

constexpr int64_t max_lifetime_s = int64_t{10} * 365 * 24 * 3600;

int complain(int exit_code, std::string_view message) {
  fmt::print(stderr, "{}\n", message);
  return exit_code;
}

// Either flag wins over the server's variable, which lists several files during a rotation.
std::string secret_file_of(const TokenOptions& options) {
  const char* variable = std::getenv("TROUPE_JWT_SECRET_FILE");
  if (variable == nullptr || !options.secret_file.empty() || !options.private_key_file.empty())
    return options.secret_file;
  const std::string files = variable;
  return files.substr(0, files.find(','));
}

}  // namespace

int run_token(const TokenOptions& options) {
  const std::string secret_file = secret_file_of(options);
  if (secret_file.empty() == options.private_key_file.empty()) {
    return complain(exit_usage,
                    "Give one key to sign with: the server's --jwt-secret-file (or "
                    "TROUPE_JWT_SECRET_FILE), or the --jwt-private-key that belongs to its public "
                    "key.");
  }
  if (options.seconds < 1 || options.seconds > max_lifetime_s) {
    return complain(exit_usage, fmt::format("A token lasts 1 to {} seconds, not {}.",
                                            max_lifetime_s, options.seconds));
  }
  const Result<JwtKey> key = secret_file.empty() ? read_jwt_private_key(options.private_key_file)
                                                 : read_jwt_secret(secret_file);
  if (!key) return complain(exit_failed, key.error().message);

  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const int64_t now_s = std::chrono::duration_cast<std::chrono::seconds>(now).count();
  const Result<std::string> token = sign_token({.account = options.account,
                                                .issuer = options.issuer,
                                                .audience = options.audience,
                                                .issued_at_s = now_s,
                                                .expires_at_s = now_s + options.seconds},
                                               *key);
  if (!token) return complain(exit_usage, token.error().message);
  fmt::print("{}\n", *token);
  return exit_ok;
}

}  // namespace troupe
