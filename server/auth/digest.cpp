#include "server/auth/digest.h"

#include <fmt/ranges.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <array>

#include "shared/core/result.h"

namespace troupe {

std::string sha256_hex(std::string_view bytes) {
  std::array<uint8_t, SHA256_DIGEST_LENGTH> sum{};
  SHA256(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), sum.data());
  return fmt::format("{:02x}", fmt::join(sum, ""));
}

std::string new_secret() {
  std::array<uint8_t, 32> random{};
  const bool is_random = RAND_bytes(random.data(), random.size()) == 1;
  TROUPE_ASSERT(is_random);
  return fmt::format("{:02x}", fmt::join(random, ""));
}

}  // namespace troupe
