#include "server/auth/keys.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace troupe {
namespace {

// RFC 7518's least for HS256 and RS256.
constexpr size_t min_secret_bytes = 32;
constexpr int min_rsa_bits = 2048;

using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;
using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;
using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;

Bio reader_of(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

int no_passphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*user*/) {
  return -1;
}

// Each from its first line up to the next one's.
std::vector<std::string> pem_blocks(const std::string& text) {
  constexpr std::string_view begin = "-----BEGIN ";
  std::vector<std::string> blocks;
  for (size_t at = text.find(begin); at != std::string::npos;) {
    const size_t next = text.find(begin, at + 1);
    blocks.push_back(text.substr(at, next - at));
    at = next;
  }
  return blocks;
}

bool is_issuer_of(X509* issuer, X509* certificate) {
  return certificate != nullptr && X509_self_signed(certificate, 1) != 1 &&
         X509_verify(certificate, X509_get0_pubkey(issuer)) == 1;
}

}  // namespace

Result<std::string> read_key_file(const std::string& file, size_t max_bytes) {
  const std::unique_ptr<FILE, int (*)(FILE*)> stream(std::fopen(file.c_str(), "rb"), std::fclose);
  std::string text(max_bytes + 1, '\0');
  if (stream) text.resize(std::fread(text.data(), 1, text.size(), stream.get()));
  if (!stream || std::ferror(stream.get()) != 0) {
    return refuse(Error::bad_request, "Cannot read {}: {}.", file,
                  std::generic_category().message(errno));
  }
  if (text.size() > max_bytes) {
    return refuse(Error::bad_request, "{} is over {} bytes, too large for a key.", file, max_bytes);
  }
  return text;
}

Result<JwtKey> with_algorithm(std::shared_ptr<EVP_PKEY> key, const std::string& file) {
  if (EVP_PKEY_get_base_id(key.get()) == EVP_PKEY_RSA) {
    const int bits = EVP_PKEY_get_bits(key.get());
    if (bits >= min_rsa_bits) return JwtKey{JwtAlgorithm::rs256, std::move(key)};
    return refuse(Error::bad_request, "The RSA key in {} has {} bits; RS256 needs at least {}.",
                  file, bits, min_rsa_bits);
  }
  if (EVP_PKEY_get_base_id(key.get()) == EVP_PKEY_ED25519)
    return JwtKey{JwtAlgorithm::eddsa, std::move(key)};
  std::array<char, 64> curve{};
  EVP_PKEY_get_group_name(key.get(), curve.data(), curve.size(), nullptr);
  if (std::string_view(curve.data()) == SN_X9_62_prime256v1)
    return JwtKey{JwtAlgorithm::es256, std::move(key)};
  return refuse(Error::bad_request,
                "The key in {} is not RSA (RS256), P-256 (ES256) or Ed25519 (EdDSA).", file);
}

std::string_view name_of(JwtAlgorithm algorithm) {
  constexpr std::array<std::string_view, 4> names{"HS256", "RS256", "ES256", "EdDSA"};
  return names.at(static_cast<size_t>(algorithm));
}

JwtKey hs256_key(std::string_view secret) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(secret.data());
  EVP_PKEY* key = EVP_PKEY_new_raw_private_key(EVP_PKEY_HMAC, nullptr, bytes, secret.size());
  TROUPE_ASSERT(key != nullptr);
  return {JwtAlgorithm::hs256, {key, EVP_PKEY_free}};
}

Result<JwtKey> read_jwt_secret(const std::string& file) {
  Result<std::string> secret = read_key_file(file);
  TROUPE_TRY(secret);
  if (secret->ends_with('\n')) secret->resize(secret->size() - (secret->ends_with("\r\n") ? 2 : 1));
  // A public key used as a secret would let anybody sign.
  if (secret->find("-----BEGIN ") != std::string::npos) {
    return refuse(Error::bad_request, "{} holds a PEM key, not a shared secret.", file);
  }
  if (secret->size() < min_secret_bytes) {
    return refuse(Error::bad_request,
                  "The secret in {} has {} bytes; HS256 needs at least {}. "
                  "`openssl rand -hex 32` makes one.",
                  file, secret->size(), min_secret_bytes);
  }
  return hs256_key(*secret);
}

Result<std::vector<JwtKey>> read_jwt_public_keys(const std::string& file) {
  return read_key_file(file).and_then(
      [&](const std::string& pem) { return parse_jwt_public_keys(pem, file); });
}

Result<std::vector<JwtKey>> parse_jwt_public_keys(const std::string& pem, const std::string& file) {
  if (pem.find("PRIVATE KEY-----") != std::string::npos) {
    return refuse(Error::bad_request,
                  "{} holds a private key. `openssl pkey -pubout` gives its public half.", file);
  }
  std::vector<JwtKey> keys;
  Certificate before(nullptr, X509_free);
  for (const std::string& block : pem_blocks(pem)) {
    Key key(PEM_read_bio_PUBKEY(reader_of(block).get(), nullptr, no_passphrase, nullptr),
            EVP_PKEY_free);
    Certificate certificate(
        PEM_read_bio_X509(reader_of(block).get(), nullptr, no_passphrase, nullptr), X509_free);
    const bool is_authority = certificate && is_issuer_of(certificate.get(), before.get());
    if (certificate) key.reset(X509_get_pubkey(certificate.get()));
    before = std::move(certificate);
    ERR_clear_error();
    if (is_authority || block.find("PARAMETERS-----") != std::string::npos) continue;
    if (!key) {
      return refuse(Error::bad_request, "{} holds no PEM public key or certificate{}.", file,
                    keys.empty() ? "" : fmt::format(" in the block after key {}", keys.size()));
    }
    Result<JwtKey> usable = with_algorithm(std::move(key), file);
    TROUPE_TRY(usable);
    keys.push_back(std::move(*usable));
  }
  if (keys.empty())
    return refuse(Error::bad_request, "{} holds no PEM public key or certificate.", file);
  return keys;
}

Result<JwtKey> read_jwt_private_key(const std::string& file) {
  const Result<std::string> pem = read_key_file(file);
  TROUPE_TRY(pem);
  Key key(PEM_read_bio_PrivateKey(reader_of(*pem).get(), nullptr, no_passphrase, nullptr),
          EVP_PKEY_free);
  ERR_clear_error();
  if (!key) return refuse(Error::bad_request, "{} holds no unencrypted PEM private key.", file);
  return with_algorithm(std::move(key), file);
}

}  // namespace troupe
