// The subcommands that ask a running server, over its admin port.

#include <nlohmann/json.hpp>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "server/authoring/load.h"
#include "server/tools/tools.h"
#include "shared/core/utf8.h"
#include "shared/net/endpoint.h"
#include "shared/net/stream.h"

namespace troupe {
namespace {

constexpr std::chrono::seconds health_patience{4};
// The server gives up first, whatever its reload-wait-seconds.
constexpr std::chrono::hours reload_patience{2};
constexpr size_t max_response_bytes = size_t{64} << 20;

struct Answer {
  bool ok = false;
  std::string body;
};

// `head` is the request's line and any headers.
Result<Answer> ask(Endpoint endpoint, std::string_view head, std::chrono::seconds patience) {
  // A server that listens on every address is reached on loopback.
  if (endpoint.host == "0.0.0.0" || endpoint.host == "::") endpoint.host = "127.0.0.1";
  const std::unique_ptr<StreamLoop> loop = make_stream_loop();
  const auto stream = loop->connect(to_string(endpoint), {});
  TROUPE_TRY(stream);
  const std::string request =
      fmt::format("{}\r\nHost: {}\r\nConnection: close\r\n\r\n", head, to_string(endpoint));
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
  const size_t gap = response.find("\r\n\r\n");
  std::string body = gap == std::string::npos ? response : response.substr(gap + 4);
  body.erase(body.find_last_not_of("\r\n") + 1);
  return Answer{response.starts_with("HTTP/1.1 200"), std::move(body)};
}

Result<std::string> find_token(const std::string& data_folder) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread.
  const char* given = std::getenv("TROUPE_ADMIN_TOKEN");
  const auto trimmed = [](std::string token) {
    return token.erase(token.find_last_not_of(" \t\r\n") + 1);
  };
  if (given != nullptr && *given != '\0') return trimmed(given);
  const std::filesystem::path file = std::filesystem::path(data_folder) / "admin.token";
  if (std::string token; std::getline(std::ifstream(file), token)) return trimmed(token);
  return refuse(Error::unauthorized, "Cannot read {}, and TROUPE_ADMIN_TOKEN is not set.",
                file.string());
}

void print_reload_diagnostics(const nlohmann::json& answer, const char* key,
                              std::string_view level) {
  for (const nlohmann::json& each : answer.value(key, nlohmann::json::array())) {
    const std::string message = fmt::format("{}: {}", level, each.value("message", ""));
    fmt::print(stderr, "{}\n", describe({each.value("file", ""), each.value("line", 0), message}));
  }
}

}  // namespace

int run_health(const HealthOptions& options) {
  const Result<Endpoint> endpoint = parse_endpoint(options.admin);
  const Result<Answer> answer = endpoint.and_then(
      [](const Endpoint& admin) { return ask(admin, "GET /readyz HTTP/1.1", health_patience); });
  if (answer && answer->ok) {
    fmt::print("ready\n");
    return exit_ok;
  }
  const std::string why = answer ? printable(answer->body, 300) : answer.error().message;
  fmt::print(stderr, "troupe: not ready: {}\n", why);
  return endpoint ? exit_failed : exit_usage;
}

int run_reload(const ReloadOptions& options) {
  const Result<Endpoint> endpoint = parse_endpoint(options.admin);
  const Result<Answer> answer = endpoint.and_then([&](const Endpoint& admin) {
    return find_token(options.data_folder).and_then([&](const std::string& token) {
      return ask(admin,
                 fmt::format("POST /v1/content/reload?dry_run={} HTTP/1.1\r\n"
                             "Authorization: Bearer {}\r\nContent-Length: 0",
                             options.dry_run, token),
                 reload_patience);
    });
  });
  const nlohmann::json json = nlohmann::json::parse(answer ? answer->body : "", nullptr, false);
  if (!json.is_object()) {
    fmt::print(stderr, "troupe: cannot reload: {}\n",
               answer ? printable(answer->body, 300) : answer.error().message);
    return endpoint ? exit_failed : exit_usage;
  }
  print_reload_diagnostics(json, "warnings", "warning");
  print_reload_diagnostics(json, "errors", "error");
  if (!answer->ok) {
    fmt::print(stderr, "troupe: not reloaded: {}\n", printable(json.value("message", ""), 1000));
    return exit_failed;
  }
  const char* fate = !json.value("changed", true) ? "is unchanged"
                     : options.dry_run            ? "is valid, and was not put in force"
                                                  : "is now in force";
  fmt::print("The content {} {}.\n", json.value("hash", ""), fate);
  return exit_ok;
}

}  // namespace troupe
