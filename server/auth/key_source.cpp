#include "server/auth/key_source.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <fstream>

#include "server/auth/digest.h"
#include "server/auth/key_set.h"
#include "shared/core/utf8.h"

namespace troupe {
namespace {

constexpr size_t max_set_bytes = size_t{256} << 10;
constexpr long fetch_timeout_ms = 3000;
constexpr std::chrono::seconds usual_freshness{300};
constexpr std::chrono::seconds least_freshness{1};
constexpr std::chrono::seconds most_freshness{86'400};

struct Fetched {
  std::string body;
  std::chrono::seconds fresh_for = usual_freshness;
};

std::optional<int64_t> number_in(CURL* curl, const char* header, std::string_view after) {
  curl_header* found = nullptr;
  if (curl_easy_header(curl, header, 0, CURLH_HEADER, -1, &found) != CURLHE_OK) return std::nullopt;
  std::string_view text = found->value;
  if (text.find(after) == std::string_view::npos) return std::nullopt;
  text.remove_prefix(text.find(after) + after.size());
  int32_t number = 0;
  return std::from_chars(text.begin(), text.end(), number).ec == std::errc() ? std::optional(number)
                                                                             : std::nullopt;
}

size_t take_bytes(char* bytes, size_t /*one*/, size_t count, void* fetched) {
  std::string& body = static_cast<Fetched*>(fetched)->body;
  body.append(bytes, count);
  return body.size() <= max_set_bytes ? count : 0;
}

int is_stopping(void* stop, curl_off_t /*to_get*/, curl_off_t /*got*/, curl_off_t /*to_send*/,
                curl_off_t /*sent*/) {
  return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

Result<Fetched> download(const std::string& url, const std::stop_token& stop) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(),
                                                                   curl_easy_cleanup);
  CURL* curl = handle.get();
  TROUPE_ASSERT(curl != nullptr);
  Fetched fetched;
  std::array<char, CURL_ERROR_SIZE> why{};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR,
                   url.starts_with("https:") ? "https" : "http,https");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 3L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "troupe");
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, fetch_timeout_ms);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, why.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_bytes);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &fetched);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_stopping);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &stop);
  if (const CURLcode code = curl_easy_perform(curl); code != CURLE_OK) {
    return refuse(Error::storage_unavailable, "Cannot fetch the keys of --jwt-jwks: {}.",
                  fetched.body.size() > max_set_bytes
                      ? fmt::format("the answer is over {} bytes", max_set_bytes)
                      : printable(why[0] != 0 ? why.data() : curl_easy_strerror(code), why.size()));
  }
  if (const std::optional<int64_t> max_age = number_in(curl, "Cache-Control", "max-age=")) {
    fetched.fresh_for =
        std::clamp(std::chrono::seconds(*max_age - number_in(curl, "Age", "").value_or(0)),
                   least_freshness, most_freshness);
  }
  return fetched;
}

// A hash, since a URL can hold a password.
std::string heading_for(const std::string& source) {
  return sha256_hex(source) + '\n';
}

// A copy that cannot be written costs only a start during an outage.
void write_copy(const std::string& file, const std::string& text) {
  if (file.empty() || read_key_file(file, max_set_bytes) == text) return;
  const std::string draft = file + ".new";
  std::error_code failed;
  if (std::ofstream(draft, std::ios::binary) << text << std::flush)
    std::filesystem::rename(draft, file, failed);
}

}  // namespace

bool is_url(std::string_view source) {
  return source.starts_with("http://") || source.starts_with("https://");
}

Result<KeySet> fetch_key_set(const std::string& source, const std::string& copy_file,
                             const std::stop_token& stop) {
  const Result<Fetched> fetched =
      is_url(source) ? download(source, stop)
                     : read_key_file(source, max_set_bytes).map([](std::string text) {
                         return Fetched{std::move(text)};
                       });
  TROUPE_TRY(fetched);
  Result<std::vector<JwtKey>> keys =
      parse_key_set(fetched->body, is_url(source) ? "The answer of --jwt-jwks" : source);
  TROUPE_TRY(keys);
  if (is_url(source)) write_copy(copy_file, heading_for(source) + fetched->body);
  return KeySet{std::move(*keys), fetched->fresh_for};
}

Result<KeySet> read_key_set_copy(const std::string& source, const std::string& copy_file) {
  const Result<std::string> text = read_key_file(copy_file, max_set_bytes);
  TROUPE_TRY(text);
  const std::string heading = heading_for(source);
  if (!text->starts_with(heading))
    return refuse(Error::not_found, "{} is of another URL.", copy_file);
  return parse_key_set(text->substr(heading.size()), copy_file).map([](std::vector<JwtKey> keys) {
    return KeySet{std::move(keys)};
  });
}

}  // namespace troupe
