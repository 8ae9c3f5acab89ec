#ifndef _WIN32

#include "shared/cipher/system_cipher.h"

#ifdef TROUPE_HAS_OPENSSL
#include <openssl/evp.h>

#include "shared/core/result.h"

namespace troupe {
namespace {

class OpenSslCipher final : public datagram::Cipher {
 public:
  explicit OpenSslCipher(const datagram::Key& key) {
    TROUPE_ASSERT(context_ && EVP_CipherInit_ex(context_.get(), EVP_aes_128_gcm(), nullptr,
                                                key.data(), nullptr, 1) == 1);
  }

  void seal(const datagram::Nonce& nonce, std::span<const uint8_t> header,
            std::span<uint8_t> text) override {
    TROUPE_ASSERT(convert(true, nonce, header, text) && finish() &&
                  exchange_tag(EVP_CTRL_AEAD_GET_TAG, text));
  }

  bool open(const datagram::Nonce& nonce, std::span<const uint8_t> header,
            std::span<uint8_t> text) override {
    return convert(false, nonce, header, text) && exchange_tag(EVP_CTRL_AEAD_SET_TAG, text) &&
           finish();
  }

 private:
  bool convert(bool seals, const datagram::Nonce& nonce, std::span<const uint8_t> header,
               std::span<uint8_t> text) {
    EVP_CIPHER_CTX* context = context_.get();
    int size = 0;
    return EVP_CipherInit_ex(context, nullptr, nullptr, nullptr, nonce.data(), seals ? 1 : 0) ==
               1 &&
           EVP_CipherUpdate(context, nullptr, &size, header.data(),
                            static_cast<int>(header.size())) == 1 &&
           EVP_CipherUpdate(context, text.data(), &size, text.data(),
                            static_cast<int>(text.size() - datagram::tag_bytes)) == 1;
  }

  bool finish() {
    uint8_t nothing = 0;
    int size = 0;
    return EVP_CipherFinal_ex(context_.get(), &nothing, &size) == 1;
  }

  bool exchange_tag(int control, std::span<uint8_t> text) {
    return EVP_CIPHER_CTX_ctrl(context_.get(), control, datagram::tag_bytes,
                               text.last(datagram::tag_bytes).data()) == 1;
  }

  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_{EVP_CIPHER_CTX_new(),
                                                                           EVP_CIPHER_CTX_free};
};

}  // namespace

datagram::MakeCipher system_cipher() {
  return [](const datagram::Key& key) -> std::unique_ptr<datagram::Cipher> {
    return std::make_unique<OpenSslCipher>(key);
  };
}

}  // namespace troupe
#else
troupe::datagram::MakeCipher troupe::system_cipher() {
  return nullptr;
}
#endif
#endif
