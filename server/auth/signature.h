#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/auth/keys.h"

// The parts of cpp-jwt that we use. Its own decode() is not among them: that reads the system's
// clock, takes `exp` as optional and cannot match a list of audiences.
namespace troupe::auth {

std::string to_base64url(std::string_view bytes);
std::optional<std::string> from_base64url(std::string_view text);

// A signature is in base64url. `key` is a secret or a private key.
std::string signature_of(std::string_view text, const JwtKey& key);
// `key` is a secret or a public key.
bool is_signed_by(std::string_view text, std::string_view signature, const JwtKey& key);

}  // namespace troupe::auth
