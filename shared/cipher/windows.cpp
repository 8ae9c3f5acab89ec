#ifdef _WIN32

#include "shared/cipher/system_cipher.h"
#include "shared/core/result.h"

#ifndef NOMINMAX  // MinGW's C++ library defines it
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
// clang-format off: the second needs the first
#include <windows.h>
#include <bcrypt.h>
// clang-format on

namespace troupe {
namespace {

// Opening one is slow, so all keys share it until the process ends.
BCRYPT_ALG_HANDLE aes_gcm() {
  static const BCRYPT_ALG_HANDLE provider = [] {
    BCRYPT_ALG_HANDLE opened = nullptr;
    wchar_t mode[] = BCRYPT_CHAIN_MODE_GCM;
    TROUPE_ASSERT(
        BCRYPT_SUCCESS(BCryptOpenAlgorithmProvider(&opened, BCRYPT_AES_ALGORITHM, nullptr, 0)) &&
        BCRYPT_SUCCESS(BCryptSetProperty(opened, BCRYPT_CHAINING_MODE,
                                         reinterpret_cast<PUCHAR>(mode), sizeof mode, 0)));
    return opened;
  }();
  return provider;
}

class WindowsCipher final : public datagram::Cipher {
 public:
  explicit WindowsCipher(datagram::Key key) {
    TROUPE_ASSERT(BCRYPT_SUCCESS(BCryptGenerateSymmetricKey(
        aes_gcm(), &key_, nullptr, 0, key.data(), static_cast<ULONG>(key.size()), 0)));
  }
  WindowsCipher(const WindowsCipher&) = delete;
  WindowsCipher& operator=(const WindowsCipher&) = delete;
  ~WindowsCipher() override { BCryptDestroyKey(key_); }

  void seal(const datagram::Nonce& nonce, std::span<const uint8_t> header,
            std::span<uint8_t> text) override {
    TROUPE_ASSERT(convert(BCryptEncrypt, nonce, header, text));
  }

  bool open(const datagram::Nonce& nonce, std::span<const uint8_t> header,
            std::span<uint8_t> text) override {
    return convert(BCryptDecrypt, nonce, header, text);
  }

 private:
  bool convert(decltype(&BCryptEncrypt) call, datagram::Nonce nonce,
               std::span<const uint8_t> header, std::span<uint8_t> text) {
    BCRYPT_AUTHENTICATED_CIPHER_MODE_INFO mode;
    BCRYPT_INIT_AUTH_MODE_INFO(mode);
    mode.pbNonce = nonce.data();
    mode.cbNonce = static_cast<ULONG>(nonce.size());
    mode.pbAuthData = const_cast<PUCHAR>(header.data());
    mode.cbAuthData = static_cast<ULONG>(header.size());
    mode.pbTag = text.last(datagram::tag_bytes).data();
    mode.cbTag = datagram::tag_bytes;
    const auto size = static_cast<ULONG>(text.size() - datagram::tag_bytes);
    ULONG written = 0;
    return BCRYPT_SUCCESS(
        call(key_, text.data(), size, &mode, nullptr, 0, text.data(), size, &written, 0));
  }

  BCRYPT_KEY_HANDLE key_ = nullptr;
};

}  // namespace

datagram::MakeCipher system_cipher() {
  return [](const datagram::Key& key) -> std::unique_ptr<datagram::Cipher> {
    return std::make_unique<WindowsCipher>(key);
  };
}

}  // namespace troupe
#endif
