#include "tests/support/keys/keys.h"

#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <array>
#include <memory>

#include "shared/core/result.h"
#include "tests/support/paths.h"

namespace troupe::test {
namespace {

using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;

constexpr long day_s = 24L * 3600;

Key new_key(KeyKind kind) {
  const auto generate = [](const char* type, auto... parameter) {
    Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, type, parameter...), EVP_PKEY_free);
    TROUPE_ASSERT(key != nullptr);
    return key;
  };
  if (kind == KeyKind::p256) return generate("EC", "P-256");
  if (kind == KeyKind::p384) return generate("EC", "P-384");
  if (kind == KeyKind::ed25519) return generate("ED25519");
  return generate("RSA", size_t{kind == KeyKind::rsa1024 ? 1024U : 2048U});
}

template <class Write, class... Args>
std::string write_pem(const std::filesystem::path& file, Write write, Args... args) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> bio(BIO_new(BIO_s_mem()), BIO_free);
  TROUPE_ASSERT(write(bio.get(), args...) == 1);
  char* text = nullptr;
  const long size = BIO_get_mem_data(bio.get(), &text);
  write_file(file, {text, static_cast<size_t>(size)});
  return file.string();
}

std::string write_private_key(const std::filesystem::path& file, const Key& key) {
  return write_pem(file, PEM_write_bio_PrivateKey, key.get(), nullptr, nullptr, 0, nullptr,
                   nullptr);
}

Certificate new_certificate(const char* name, const Key& key, long serial) {
  Certificate certificate(X509_new(), X509_free);
  X509_set_version(certificate.get(), X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(certificate.get()), serial);
  X509_gmtime_adj(X509_getm_notBefore(certificate.get()), -2 * day_s);
  X509_gmtime_adj(X509_getm_notAfter(certificate.get()), day_s);
  X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate.get()), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(name), -1, -1, 0);
  X509_set_pubkey(certificate.get(), key.get());
  return certificate;
}

void add_extension(const Certificate& certificate, int id, const std::string& value) {
  X509_EXTENSION* extension = X509V3_EXT_conf_nid(nullptr, nullptr, id, value.c_str());
  TROUPE_ASSERT(extension != nullptr);
  X509_add_ext(certificate.get(), extension, -1);
  X509_EXTENSION_free(extension);
}

void sign(const Certificate& certificate, const Certificate& issuer, const Key& issuer_key) {
  X509_set_issuer_name(certificate.get(), X509_get_subject_name(issuer.get()));
  TROUPE_ASSERT(X509_sign(certificate.get(), issuer_key.get(), EVP_sha256()) > 0);
}

}  // namespace

std::string write_secret(const std::filesystem::path& file) {
  std::array<uint8_t, 32> bytes{};
  TROUPE_ASSERT(RAND_bytes(bytes.data(), bytes.size()) == 1);
  std::string text;
  for (const uint8_t byte : bytes) text += fmt::format("{:02x}", byte);
  write_file(file, text + "\n");
  return file.string();
}

KeyFiles write_key_pair(const std::filesystem::path& stem, KeyKind kind) {
  const Key key = new_key(kind);
  return {write_private_key(stem.string() + ".key", key),
          write_pem(stem.string() + ".pub", PEM_write_bio_PUBKEY, key.get())};
}

TlsFiles write_tls_files(const std::filesystem::path& folder, const CertificateOptions& options) {
  const Key authority_key = new_key(KeyKind::p256);
  const Certificate authority = new_certificate("Troupe test authority", authority_key, 1);
  add_extension(authority, NID_basic_constraints, "critical,CA:TRUE");
  add_extension(authority, NID_key_usage, "critical,keyCertSign");
  sign(authority, authority, authority_key);

  const Key key = new_key(KeyKind::p256);
  const Certificate server = new_certificate("Troupe test server", key, 2);
  add_extension(server, NID_subject_alt_name, options.names);
  if (options.expired) X509_gmtime_adj(X509_getm_notAfter(server.get()), -day_s);
  sign(server, authority, authority_key);

  return {write_pem(folder / "authority.pem", PEM_write_bio_X509, authority.get()),
          write_pem(folder / "server.pem", PEM_write_bio_X509, server.get()),
          write_private_key(folder / "server.key", key)};
}

}  // namespace troupe::test
