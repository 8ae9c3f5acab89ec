#include "client_stub/c/options.h"

#include <random>

#include "client_stub/c/json.h"
#include "shared/cipher/system_cipher.h"

namespace troupe::c_api {
namespace {

constexpr size_t min_secret_bytes = 16;
constexpr size_t max_secret_bytes = 256;
constexpr int64_t max_retry_for_ms = INT32_MAX;

// Calls `read` with each key of an object, and its value.
template <class Read>
void each_entry(const Field& object, const Read& read) {
  object.allow_fields([&](const std::string& key) {
    read(key, object[key].required());
    return true;
  });
}

std::optional<Creation> read_creation(const Field& json) {
  if (!json) return std::nullopt;
  json.allow_only({"template", "stats", "skills", "looks", "colors", "scale", "seed"});
  Creation creation{.template_key = json["template"].text()};
  each_entry(json["stats"], [&](const std::string& key, const Field& value) {
    creation.stats[key] = value.milli(0, max_amount);
  });
  each_entry(json["skills"], [&](const std::string& key, const Field& value) {
    creation.skills[key] = value.milli(0, max_amount);
  });
  each_entry(json["looks"], [&](const std::string& key, const Field& value) {
    creation.choices[key] = value.text();
  });
  each_entry(json["colors"], [&](const std::string& key, const Field& value) {
    creation.colors[key] = value.channels({});
  });
  if (json["scale"]) creation.scale = json["scale"].milli(0, max_amount);
  if (json["seed"]) creation.seed = json["seed"].whole(0, json_field::max_whole);
  return creation;
}

void read_login(const Field& json, ClientOptions& client) {
  client.guest_secret = json["guest_secret"].text();
  client.token = json["token"].text();
  client.refreshes_token = json["refreshes_token"].flag();
  const size_t secret_bytes = client.guest_secret.size();
  if (client.token.empty() == (secret_bytes == 0)) {
    json.fail(R"(needs either "token" or "guest_secret")");
  } else if (client.token.size() > max_token_bytes) {
    json["token"].fail(
        fmt::format("has {} bytes; the most is {}", client.token.size(), max_token_bytes));
  } else if (client.token.empty() &&
             (secret_bytes < min_secret_bytes || secret_bytes > max_secret_bytes)) {
    json["guest_secret"].fail(fmt::format("has {} bytes; it must have {} to {}", secret_bytes,
                                          min_secret_bytes, max_secret_bytes));
  }
}

uint64_t random_nonce() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>(1)(device);
}

}  // namespace

Result<Options> parse_options(const char* json, SocketOwner owner) {
  if (json == nullptr) return refuse(Error::bad_request, "`options_json` is NULL.");
  const Result<Json> parsed = parse_object(json, "options_json");
  TROUPE_TRY(parsed);
  std::string fault;
  const Field root(&*parsed, "options", fault);
  root.allow_only({"guest_secret", "token", "refreshes_token", "follows_redirects", "datagrams",
                   "name", "create", "nonce", "retry_for_ms", "ca_file", "verify_tls",
                   "retry_first"});
  for (const char* key : {"ca_file", "verify_tls", "retry_first"}) {
    if (root[key] && owner == SocketOwner::caller) root[key].fail("needs troupe_client_connect");
  }
  Options options{.ca_file = root["ca_file"].text(),
                  .verify_tls = !root["verify_tls"] || root["verify_tls"].flag(),
                  .retry_first = root["retry_first"].flag()};
  ClientOptions& client = options.client;
  read_login(root, client);
  client.follows_redirects =
      root["follows_redirects"] ? root["follows_redirects"].flag() : owner != SocketOwner::caller;
  if (root["datagrams"] ? root["datagrams"].flag() : owner != SocketOwner::caller)
    client.datagram_cipher = system_cipher();
  client.name = root["name"].text();
  if (client.name.size() > max_name_bytes) {
    root["name"].fail(
        fmt::format("has {} bytes; the most is {}", client.name.size(), max_name_bytes));
  }
  client.create = read_creation(root["create"]);
  if (client.create && client.name.empty()) root["create"].fail(R"(needs a "name")");
  client.nonce = root["nonce"] ? root["nonce"].whole(1, json_field::max_whole) : random_nonce();
  client.retry_for_ms = root["retry_for_ms"].whole(0, max_retry_for_ms, client.retry_for_ms);
  if (!fault.empty()) return refuse(Error::bad_request, "{}", fault);
  return options;
}

Result<std::optional<Creation>> parse_creation(const char* json) {
  if (json == nullptr) return std::nullopt;
  const Result<Json> parsed = parse_object(json, "create_json");
  TROUPE_TRY(parsed);
  std::string fault;
  std::optional<Creation> creation = read_creation(Field(&*parsed, "create", fault));
  if (!fault.empty()) return refuse(Error::bad_request, "{}", fault);
  return creation;
}

}  // namespace troupe::c_api
