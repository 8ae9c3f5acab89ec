#pragma once

#include <openssl/types.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "shared/core/result.h"

namespace troupe {

enum class JwtAlgorithm : uint8_t { hs256, rs256, es256, eddsa };

// As in a token's `alg`.
std::string_view name_of(JwtAlgorithm algorithm);

// The kind of key fixes the algorithm, so a token cannot choose how it is checked.
struct JwtKey {
  JwtAlgorithm algorithm = JwtAlgorithm::hs256;
  std::shared_ptr<EVP_PKEY> parsed;  // kept, since parsing costs more than checking a signature
  std::string id;                    // a token's `kid`; without one, it is tried for any token
};

inline constexpr size_t max_key_file_bytes = size_t{64} << 10;

JwtKey hs256_key(std::string_view secret);

// Each refusal is one line for an operator.
Result<std::string> read_key_file(const std::string& file, size_t max_bytes = max_key_file_bytes);
Result<JwtKey> with_algorithm(std::shared_ptr<EVP_PKEY> key, const std::string& file);
// At least 32 bytes, not counting a line ending.
Result<JwtKey> read_jwt_secret(const std::string& file);
// PEM: RSA of at least 2,048 bits, P-256 or Ed25519. A certificate serves as its public key, but
// those of the authorities that follow it in a chain do not.
Result<std::vector<JwtKey>> read_jwt_public_keys(const std::string& file);
Result<std::vector<JwtKey>> parse_jwt_public_keys(const std::string& pem, const std::string& file);
Result<JwtKey> read_jwt_private_key(const std::string& file);

}  // namespace troupe
