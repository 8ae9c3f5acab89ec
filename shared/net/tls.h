#pragma once

#include <memory>
#include <string>

#include "shared/core/result.h"
#include "shared/net/layer.h"

struct ssl_ctx_st;

// TLS 1.2 and later, by OpenSSL.
namespace troupe::net {

using TlsContext = std::shared_ptr<ssl_ctx_st>;

Result<TlsContext> server_tls_context(const std::string& cert_file, const std::string& key_file);
// With no `ca_file`, it trusts the system's authorities.
Result<TlsContext> client_tls_context(const std::string& ca_file, bool verify);

std::unique_ptr<Layer> server_tls(const TlsContext& context);
// `host` is the name or IP address that the certificate must be for.
std::unique_ptr<Layer> client_tls(const TlsContext& context, const std::string& host);

}  // namespace troupe::net
