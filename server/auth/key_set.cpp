#include "server/auth/key_set.h"

#include <nlohmann/json.hpp>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>

#include "server/auth/signature.h"

namespace troupe {
namespace {

using Jwk = nlohmann::json;
using Number = std::unique_ptr<BIGNUM, decltype(&BN_free)>;
using Builder = std::unique_ptr<OSSL_PARAM_BLD, decltype(&OSSL_PARAM_BLD_free)>;

std::string member(const Jwk& jwk, const char* name) {
  const auto found = jwk.find(name);
  return found != jwk.end() && found->is_string() ? found->get<std::string>() : "";
}

// Some providers pad.
std::string member_bytes(const Jwk& jwk, const char* name) {
  std::string text = member(jwk, name);
  std::erase(text, '=');
  return auth::from_base64url(text).value_or("");
}

Number member_number(const Jwk& jwk, const char* name) {
  const std::string bytes = member_bytes(jwk, name);
  return {BN_bin2bn(reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int>(bytes.size()),
                    nullptr),
          BN_free};
}

std::shared_ptr<EVP_PKEY> build_key(const char* type, const Builder& builder) {
  const std::unique_ptr<OSSL_PARAM, decltype(&OSSL_PARAM_free)> parameters(
      OSSL_PARAM_BLD_to_param(builder.get()), OSSL_PARAM_free);
  const std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)> context(
      EVP_PKEY_CTX_new_from_name(nullptr, type, nullptr), EVP_PKEY_CTX_free);
  EVP_PKEY* key = nullptr;
  if (EVP_PKEY_fromdata_init(context.get()) == 1)
    EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_PUBLIC_KEY, parameters.get());
  ERR_clear_error();
  return {key, EVP_PKEY_free};
}

// Null for any other kind. A shared secret is never taken from what anyone can read.
std::shared_ptr<EVP_PKEY> key_of(const Jwk& jwk) {
  const Builder builder(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free);
  const std::string kind = member(jwk, "kty") + ' ' + member(jwk, "crv");
  if (kind == "RSA ") {
    const Number modulus = member_number(jwk, "n");
    const Number exponent = member_number(jwk, "e");
    if (BN_num_bits(exponent.get()) < 2) return nullptr;
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_N, modulus.get());
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_E, exponent.get());
    return build_key("RSA", builder);
  }
  const bool is_p256 = kind == "EC P-256";
  if (!is_p256 && kind != "OKP Ed25519") return nullptr;
  const std::string point =
      is_p256 ? '\x04' + member_bytes(jwk, "x") + member_bytes(jwk, "y") : member_bytes(jwk, "x");
  if (is_p256)
    OSSL_PARAM_BLD_push_utf8_string(builder.get(), OSSL_PKEY_PARAM_GROUP_NAME, "P-256", 0);
  OSSL_PARAM_BLD_push_octet_string(builder.get(), OSSL_PKEY_PARAM_PUB_KEY, point.data(),
                                   point.size());
  return build_key(is_p256 ? "EC" : "ED25519", builder);
}

void add_jwk(const Jwk& jwk, std::vector<JwtKey>& keys) {
  const std::string use = member(jwk, "use");
  const auto uses = jwk.find("key_ops");
  const bool verifies =
      uses == jwk.end() || std::find(uses->begin(), uses->end(), "verify") != uses->end();
  const bool signs = verifies && (use.empty() || use == "sig");
  const std::shared_ptr<EVP_PKEY> parsed = signs ? key_of(jwk) : nullptr;
  if (!parsed) return;
  Result<JwtKey> key = with_algorithm(parsed, "");
  const std::string algorithm = member(jwk, "alg");
  if (!key || !(algorithm.empty() || algorithm == name_of(key->algorithm))) return;
  key->id = member(jwk, "kid");
  keys.push_back(std::move(*key));
}

}  // namespace

Result<std::vector<JwtKey>> parse_key_set(std::string_view text, const std::string& source) {
  const Jwk set = Jwk::parse(text, nullptr, false);
  if (!set.is_object())
    return refuse(Error::bad_request, "{} is not a JSON object in UTF-8.", source);
  if (set.contains("jwks_uri")) {
    return refuse(Error::bad_request, "{} describes a provider. Give the URL in its jwks_uri.",
                  source);
  }
  std::vector<JwtKey> keys;
  if (set.contains("keys")) {
    for (const Jwk& jwk : set["keys"]) add_jwk(jwk, keys);
  }
  for (const auto& [id, pem] : set.items()) {
    const auto certified =
        parse_jwt_public_keys(pem.is_string() ? pem.get<std::string>() : "", source);
    if (certified) keys.emplace_back(certified->front()).id = id;
  }
  if (!keys.empty()) return keys;
  return refuse(Error::bad_request,
                "{} has no signing key for RS256 (of 2,048 bits or more), ES256 or EdDSA.", source);
}

}  // namespace troupe
