#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

// Keys and certificates are made as tests run, so that none is kept in the repository or expires.
namespace troupe::test {

// Writes a random secret for HS256 and a newline. Gives the file's name.
std::string write_secret(const std::filesystem::path& file);

enum class KeyKind : uint8_t { p256, p384, ed25519, rsa1024, rsa2048 };

struct KeyFiles {
  std::string private_key;
  std::string public_key;
};

// Writes STEM.key and STEM.pub, in PEM.
KeyFiles write_key_pair(const std::filesystem::path& stem, KeyKind kind);

struct CertificateOptions {
  std::string names = "DNS:localhost,IP:127.0.0.1,IP:::1";
  bool expired = false;
};

struct TlsFiles {
  std::string authority;
  std::string certificate;
  std::string key;
};

// Writes a new authority's certificate, and a server's that it has signed, into the folder.
TlsFiles write_tls_files(const std::filesystem::path& folder,
                         const CertificateOptions& options = {});

}  // namespace troupe::test
