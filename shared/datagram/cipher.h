#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

namespace troupe::datagram {

using Key = std::array<uint8_t, 16>;
using Nonce = std::array<uint8_t, 12>;
inline constexpr size_t tag_bytes = 16;

// AES-128-GCM under one key. shared/cipher has the system's.
class Cipher {
 public:
  virtual ~Cipher() = default;

  // Both work in place on `text`, whose last `tag_bytes` are the tag.
  virtual void seal(const Nonce& nonce, std::span<const uint8_t> header,
                    std::span<uint8_t> text) = 0;
  // Gives whether the header and the text are as they were sealed.
  virtual bool open(const Nonce& nonce, std::span<const uint8_t> header,
                    std::span<uint8_t> text) = 0;
};

using MakeCipher = std::unique_ptr<Cipher> (*)(const Key& key);

}  // namespace troupe::datagram
