#include <chrono>
#include <cstdio>

#include "server/tools/tools.h"
#include "shared/core/utf8.h"
#include "shared/net/endpoint.h"
#include "shared/net/stream.h"

namespace troupe {
namespace {

constexpr std::chrono::seconds patience{4};
constexpr size_t max_response_bytes = 4096;

std::string_view last_line(std::string_view text) {
  text = text.substr(0, text.find_last_not_of("\r\n") + 1);
  return text.substr(text.rfind('\n') + 1);
}

Result<std::string> fetch_readiness(Endpoint endpoint) {
  // A server that listens on every address is reached on loopback.
  if (endpoint.host == "0.0.0.0" || endpoint.host == "::") endpoint.host = "127.0.0.1";
  const std::unique_ptr<StreamLoop> loop = make_stream_loop();
  const auto stream = loop->connect(to_string(endpoint), {});
  TROUPE_TRY(stream);
  const std::string request = fmt::format(
      "GET /readyz HTTP/1.1\r\nHost: {}\r\nConnection: close\r\n\r\n", to_string(endpoint));
  TROUPE_TRY((*stream)->send(std::vector<uint8_t>(request.begin(), request.end())));

  std::string response;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while ((*stream)->state() != StreamState::closed && response.size() < max_response_bytes) {
    if (std::chrono::steady_clock::now() > deadline) {
      return refuse(Error::timed_out, "{} did not answer in {} s.", to_string(endpoint),
                    patience.count());
    }
    loop->wait(100);
    for (const uint8_t byte : (*stream)->take_received()) response += static_cast<char>(byte);
  }
  if (response.empty()) return Refused(Refusal{Error::disconnected, (*stream)->failure()});
  return response;
}

}  // namespace

int run_health(const HealthOptions& options) {
  const Result<Endpoint> endpoint = parse_endpoint(options.admin);
  const Result<std::string> response = endpoint.and_then(fetch_readiness);
  if (response && response->starts_with("HTTP/1.1 200")) {
    fmt::print("ready\n");
    return exit_ok;
  }
  const std::string why =
      response ? printable(last_line(*response), 300) : response.error().message;
  fmt::print(stderr, "troupe: not ready: {}\n", why);
  return endpoint ? exit_failed : exit_usage;
}

}  // namespace troupe
