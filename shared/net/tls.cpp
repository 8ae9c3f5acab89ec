#include "shared/net/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "shared/net/endpoint.h"

namespace troupe::net {
namespace {

constexpr size_t max_record_bytes = size_t{16} * 1024;

// The first error is the cause; the rest are its callers giving up.
std::string take_error() {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason != nullptr ? reason : "unknown error";
}

// The bytes of the call in progress. OpenSSL works on them in place, where its memory BIOs would
// keep two buffers for every idle connection.
struct Wire {
  ByteView in;
  Bytes* out = nullptr;
};

int read_wire(BIO* bio, char* buffer, size_t capacity, size_t* size) {
  Wire& wire = *static_cast<Wire*>(BIO_get_data(bio));
  BIO_clear_retry_flags(bio);
  *size = std::min(capacity, wire.in.size());
  if (*size == 0) {
    BIO_set_retry_read(bio);
    return 0;
  }
  std::copy_n(wire.in.begin(), *size, reinterpret_cast<uint8_t*>(buffer));
  wire.in = wire.in.subspan(*size);
  return 1;
}

int write_wire(BIO* bio, const char* bytes, size_t size, size_t* written) {
  append(*static_cast<Wire*>(BIO_get_data(bio))->out,
         ByteView(reinterpret_cast<const uint8_t*>(bytes), size));
  *written = size;
  return 1;
}

const BIO_METHOD* wire_method() {
  static const BIO_METHOD* const method = [] {
    BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "troupe");
    TROUPE_ASSERT(made != nullptr);
    BIO_meth_set_read_ex(made, read_wire);
    BIO_meth_set_write_ex(made, write_wire);
    BIO_meth_set_ctrl(made, [](BIO*, int command, long, void*) -> long {
      return command == BIO_CTRL_FLUSH ? 1 : 0;
    });
    return made;
  }();
  return method;
}

class Tls final : public Layer {
 public:
  explicit Tls(const TlsContext& context) : ssl_(SSL_new(context.get()), SSL_free) {
    BIO* bio = BIO_new(wire_method());
    TROUPE_ASSERT(ssl_ != nullptr && bio != nullptr);
    BIO_set_data(bio, &wire_);
    SSL_set_bio(ssl(), bio, bio);
  }

  SSL* ssl() const { return ssl_.get(); }

  Result<> receive(ByteView bytes, Bytes& up, Bytes& down) override {
    begin_call(bytes, down);
    if (!opened_) {
      if (const int result = SSL_do_handshake(ssl()); result != 1) return outcome(result);
      opened_ = true;
    }
    std::array<uint8_t, max_record_bytes> record;
    size_t size = 0;
    while (SSL_read_ex(ssl(), record.data(), record.size(), &size) == 1) {
      append(up, ByteView(record.data(), size));
    }
    return outcome(0);
  }

  bool has_opened() const override { return opened_; }

  void send(ByteView bytes, Bytes& down) override {
    if (failed_) return;
    begin_call({}, down);
    size_t written = 0;
    failed_ = SSL_write_ex(ssl(), bytes.data(), bytes.size(), &written) != 1;
  }

  void close(Bytes& down) override {
    if (!opened_ || failed_) return;
    begin_call({}, down);
    SSL_shutdown(ssl());
  }

 private:
  void begin_call(ByteView in, Bytes& out) {
    wire_ = {in, &out};
    ERR_clear_error();  // SSL_get_error would blame us for what others left on this thread
  }

  Result<> outcome(int result) {
    const int error = SSL_get_error(ssl(), result);
    if (error == SSL_ERROR_WANT_READ && !failed_) return {};
    if (error == SSL_ERROR_ZERO_RETURN) return refuse(Error::disconnected, "{}", closed_by_peer);
    failed_ = true;
    const int cause = ERR_GET_REASON(ERR_peek_error());
    const std::string reason = take_error();
    if (cause == SSL_R_WRONG_VERSION_NUMBER && !opened_) {
      return refuse(Error::disconnected, "the other end does not speak TLS");
    }
    const long verdict = SSL_get_verify_result(ssl());
    if (!opened_ && verdict != X509_V_OK && SSL_get_verify_mode(ssl()) != SSL_VERIFY_NONE) {
      return refuse(Error::disconnected, "its certificate was refused ({})",
                    X509_verify_cert_error_string(verdict));
    }
    return refuse(Error::disconnected, "TLS failed ({})", reason);
  }

  Wire wire_;
  std::unique_ptr<SSL, decltype(&SSL_free)> ssl_;
  bool opened_ = false;
  bool failed_ = false;
};

TlsContext new_context(const SSL_METHOD* method) {
  ERR_clear_error();
  TlsContext context(SSL_CTX_new(method), SSL_CTX_free);
  TROUPE_ASSERT(context != nullptr);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_mode(context.get(), SSL_MODE_RELEASE_BUFFERS);
  // Connections are long, so resumption would save little and cost a cache.
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context.get(), 0);
  return context;
}

}  // namespace

Result<TlsContext> server_tls_context(const std::string& cert_file, const std::string& key_file) {
  if (cert_file.empty() || key_file.empty()) {
    return refuse(Error::bad_request, "TLS needs both a certificate and its key.");
  }
  TlsContext context = new_context(TLS_server_method());
  // Or else an encrypted key would have the server wait at a prompt.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return -1; });
  if (SSL_CTX_use_PrivateKey_file(context.get(), key_file.c_str(), SSL_FILETYPE_PEM) != 1) {
    return refuse(Error::bad_request, "Cannot read an unencrypted PEM key from {}: {}.", key_file,
                  take_error());
  }
  if (SSL_CTX_use_certificate_chain_file(context.get(), cert_file.c_str()) != 1) {
    return refuse(Error::bad_request, "Cannot read a PEM certificate from {}: {}.", cert_file,
                  take_error());
  }
  if (SSL_CTX_check_private_key(context.get()) != 1) {
    return refuse(Error::bad_request, "The key in {} does not belong to the certificate in {}.",
                  key_file, cert_file);
  }
  return context;
}

Result<TlsContext> client_tls_context(const std::string& ca_file, bool verify) {
  TlsContext context = new_context(TLS_client_method());
  if (!verify) return context;
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  if (ca_file.empty()) {
    SSL_CTX_set_default_verify_paths(context.get());
  } else if (SSL_CTX_load_verify_file(context.get(), ca_file.c_str()) != 1) {
    return refuse(Error::bad_request, "Cannot read PEM certificates from {}: {}.", ca_file,
                  take_error());
  }
  return context;
}

std::unique_ptr<Layer> server_tls(const TlsContext& context) {
  auto tls = std::make_unique<Tls>(context);
  SSL_set_accept_state(tls->ssl());
  return tls;
}

std::unique_ptr<Layer> client_tls(const TlsContext& context, const std::string& host) {
  auto tls = std::make_unique<Tls>(context);
  SSL_set_connect_state(tls->ssl());
  X509_VERIFY_PARAM* expected = SSL_get0_param(tls->ssl());
  if (is_ip_address(host)) {
    const std::string without_zone = host.substr(0, host.find('%'));
    TROUPE_ASSERT(X509_VERIFY_PARAM_set1_ip_asc(expected, without_zone.c_str()) == 1);
  } else {
    X509_VERIFY_PARAM_set_hostflags(expected, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    TROUPE_ASSERT(X509_VERIFY_PARAM_set1_host(expected, host.data(), host.size()) == 1);
    SSL_set_tlsext_host_name(tls->ssl(), host.c_str());
  }
  return tls;
}

}  // namespace troupe::net
