#include "shared/net/origins.h"

#include <algorithm>
#include <optional>

#include "shared/core/utf8.h"
#include "shared/net/endpoint.h"

namespace troupe::net {
namespace {

// As a browser would send it.
std::string normalised(std::string_view text) {
  std::string origin = lower_case(text);
  if (origin.ends_with('/')) origin.pop_back();
  if ((origin.starts_with("http://") && origin.ends_with(":80")) ||
      (origin.starts_with("https://") && origin.ends_with(":443"))) {
    origin.resize(origin.rfind(':'));
  }
  return origin;
}

std::optional<std::string> host_of(const std::string& origin) {
  const size_t mark = origin.find("://");
  if (mark == 0 || mark == std::string::npos) return std::nullopt;
  const std::string authority = origin.substr(mark + 3);
  Result<Endpoint> endpoint = parse_endpoint(authority);
  if (!endpoint) endpoint = parse_endpoint(authority + ":0");
  return endpoint ? std::optional(endpoint->host) : std::nullopt;
}

bool is_loopback(const std::string& host) {
  return host == "localhost" || host.ends_with(".localhost") || host == "::1" ||
         (host.starts_with("127.") && is_ip_address(host));
}

}  // namespace

Result<Origins> Origins::parse(const std::vector<std::string>& allowed) {
  Origins origins;
  for (const std::string& text : allowed) {
    std::string origin = normalised(text);
    if (origin != "*" && origin != "null" && !host_of(origin)) {
      return refuse(Error::bad_request,
                    "\"{}\" is not an origin, such as https://play.example.com, or * for any.",
                    printable(text));
    }
    origins.allowed_.push_back(std::move(origin));
  }
  return origins;
}

bool names_own_target(std::string_view origin, std::string_view host) {
  const size_t mark = origin.find("://");
  const std::string named = lower_case(origin.substr(mark == origin.npos ? 0 : mark + 3));
  const std::string target = lower_case(host);
  // Some leave out a port that the other has.
  return target == named || target.starts_with(named + ':') || named == target + ":80" ||
         named == target + ":443";
}

bool Origins::allows(std::string_view origin) const {
  const std::string page = normalised(origin);
  if (allowed_.empty()) return is_loopback(host_of(page).value_or(""));
  return std::any_of(allowed_.begin(), allowed_.end(),
                     [&](const std::string& allowed) { return allowed == "*" || allowed == page; });
}

}  // namespace troupe::net
