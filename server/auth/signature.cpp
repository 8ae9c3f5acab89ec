#include "server/auth/signature.h"

#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>

#include <algorithm>

namespace troupe::auth {
namespace {

using DigestContext = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;
using EcdsaSignature = std::unique_ptr<ECDSA_SIG, decltype(&ECDSA_SIG_free)>;

// An ES256 signature is two numbers. A token has them side by side, and OpenSSL has them in DER.
constexpr int es256_number_bytes = 32;
constexpr size_t es256_bytes = size_t{2} * es256_number_bytes;

const uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const uint8_t*>(text.data());
}

uint8_t* bytes_of(std::string& text) {
  return reinterpret_cast<uint8_t*>(text.data());
}

// EdDSA hashes by itself.
const EVP_MD* digest_for(const JwtKey& key) {
  return key.algorithm == JwtAlgorithm::eddsa ? nullptr : EVP_sha256();
}

std::string es256_to_der(std::string_view numbers) {
  TROUPE_ASSERT(numbers.size() == es256_bytes);
  const EcdsaSignature pair(ECDSA_SIG_new(), ECDSA_SIG_free);
  ECDSA_SIG_set0(pair.get(), BN_bin2bn(bytes_of(numbers), es256_number_bytes, nullptr),
                 BN_bin2bn(bytes_of(numbers) + es256_number_bytes, es256_number_bytes, nullptr));
  std::string der(i2d_ECDSA_SIG(pair.get(), nullptr), '\0');
  uint8_t* out = bytes_of(der);
  i2d_ECDSA_SIG(pair.get(), &out);
  return der;
}

std::string es256_from_der(std::string_view der) {
  const uint8_t* in = bytes_of(der);
  const EcdsaSignature pair(d2i_ECDSA_SIG(nullptr, &in, std::ssize(der)), ECDSA_SIG_free);
  std::string numbers(es256_bytes, '\0');
  uint8_t* out = bytes_of(numbers);
  BN_bn2binpad(ECDSA_SIG_get0_r(pair.get()), out, es256_number_bytes);
  BN_bn2binpad(ECDSA_SIG_get0_s(pair.get()), out + es256_number_bytes, es256_number_bytes);
  return numbers;
}

}  // namespace

std::string to_base64url(std::string_view bytes) {
  std::string text(EVP_ENCODE_LENGTH(bytes.size()), '\0');
  text.resize(EVP_EncodeBlock(bytes_of(text), bytes_of(bytes), static_cast<int>(bytes.size())));
  std::erase(text, '=');
  std::replace(text.begin(), text.end(), '+', '-');
  std::replace(text.begin(), text.end(), '/', '_');
  return text;
}

std::optional<std::string> from_base64url(std::string_view text) {
  std::string padded(text);
  padded.resize((text.size() + 3) / 4 * 4, '=');
  std::replace(padded.begin(), padded.end(), '-', '+');
  std::replace(padded.begin(), padded.end(), '_', '/');
  std::string bytes(padded.size(), '\0');
  EVP_DecodeBlock(bytes_of(bytes), bytes_of(padded), static_cast<int>(padded.size()));
  bytes.resize(text.size() * 3 / 4);
  // OpenSSL overlooks spaces and spare bits. Encoding again catches those, and any failure too.
  if (to_base64url(bytes) != text) return std::nullopt;
  return bytes;
}

std::string signature_of(std::string_view text, const JwtKey& key) {
  const DigestContext context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  // OpenSSL knows no size for an HMAC key.
  size_t size = std::max(EVP_PKEY_get_size(key.parsed.get()), EVP_MAX_MD_SIZE);
  std::string signature(size, '\0');
  const bool is_signed =
      EVP_DigestSignInit(context.get(), nullptr, digest_for(key), nullptr, key.parsed.get()) == 1 &&
      EVP_DigestSign(context.get(), bytes_of(signature), &size, bytes_of(text), text.size()) == 1;
  TROUPE_ASSERT(is_signed);  // the key was checked when it was read
  signature.resize(size);
  return to_base64url(key.algorithm == JwtAlgorithm::es256 ? es256_from_der(signature) : signature);
}

bool is_signed_by(std::string_view text, std::string_view signature, const JwtKey& key) {
  if (key.algorithm == JwtAlgorithm::hs256) {
    // A comparison that stopped at the first difference would show by its time how much was right.
    const std::string expected = signature_of(text, key);
    return expected.size() == signature.size() &&
           CRYPTO_memcmp(expected.data(), signature.data(), expected.size()) == 0;
  }
  std::string given = from_base64url(signature).value_or("");
  if (key.algorithm == JwtAlgorithm::es256) {
    if (given.size() != es256_bytes) return false;
    given = es256_to_der(given);
  }
  const DigestContext context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  const bool matches = EVP_DigestVerifyInit(context.get(), nullptr, digest_for(key), nullptr,
                                            key.parsed.get()) == 1 &&
                       EVP_DigestVerify(context.get(), bytes_of(given), given.size(),
                                        bytes_of(text), text.size()) == 1;
  // The queue is the thread's, and TLS on this thread would take what is left there for its own.
  ERR_clear_error();
  return matches;
}

}  // namespace troupe::auth
