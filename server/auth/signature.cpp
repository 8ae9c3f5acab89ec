#include "server/auth/signature.h"

#include <jwt/algorithm.hpp>
#include <openssl/crypto.h>
#include <openssl/err.h>

namespace troupe::auth {
namespace {

using Hs256 = jwt::HMACSign<jwt::algo::HS256>;
using Rs256 = jwt::PEMSign<jwt::algo::RS256>;
using Es256 = jwt::PEMSign<jwt::algo::ES256>;

jwt::string_view view(std::string_view text) {
  return {text.data(), text.size()};
}

}  // namespace

std::string to_base64url(std::string_view bytes) {
  std::string text = jwt::base64_encode(bytes.data(), bytes.size());
  text.resize(jwt::base64_uri_encode(text.data(), text.size()));
  return text;
}

std::optional<std::string> from_base64url(std::string_view text) {
  // cpp-jwt's decoder skips some stray bytes and asserts on others.
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  if (text.find_first_not_of(digits) != std::string_view::npos) return std::nullopt;
  std::string bytes = jwt::base64_uri_decode(text.data(), text.size());
  if (to_base64url(bytes) != text) return std::nullopt;
  return bytes;
}

std::string signature_of(std::string_view text, const JwtKey& key) {
  const jwt::sign_func_t sign = key.algorithm == JwtAlgorithm::hs256   ? Hs256::sign
                                : key.algorithm == JwtAlgorithm::rs256 ? Rs256::sign
                                                                       : Es256::sign;
  const auto [signature, error] = sign(view(key.material), view(text));
  TROUPE_ASSERT(!error);  // the key was checked when it was read
  return to_base64url(signature);
}

bool is_signed_by(std::string_view text, std::string_view signature, const JwtKey& key) {
  if (key.algorithm == JwtAlgorithm::hs256) {
    // cpp-jwt's comparison stops at the first difference, which timing could reveal.
    const std::string expected = signature_of(text, key);
    return expected.size() == signature.size() &&
           CRYPTO_memcmp(expected.data(), signature.data(), expected.size()) == 0;
  }
  if (!from_base64url(signature)) return false;
  const jwt::verify_func_t verify =
      key.algorithm == JwtAlgorithm::rs256 ? Rs256::verify : Es256::verify;
  const auto [matches, error] = verify(view(key.material), view(text), view(signature));
  ERR_clear_error();
  return matches && !error;
}

}  // namespace troupe::auth
