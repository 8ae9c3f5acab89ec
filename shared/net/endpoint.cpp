#include "shared/net/endpoint.h"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>

#include "shared/core/utf8.h"

namespace troupe {
namespace {

constexpr size_t max_host_bytes = 253;

bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.' ||
         c == '-' || c == '_';
}

bool is_name(std::string_view host) {
  return !host.empty() && host.size() <= max_host_bytes &&
         std::all_of(host.begin(), host.end(), is_name_character);
}

// It may end with a zone, as in fe80::1%eth0.
bool is_ipv6(std::string_view host) {
  const size_t percent = host.find('%');
  if (percent != std::string_view::npos && !is_name(host.substr(percent + 1))) return false;
  const std::string address(host.substr(0, percent));
  in6_addr parsed{};
  return address.find('\0') == std::string::npos &&
         inet_pton(AF_INET6, address.c_str(), &parsed) == 1;
}

}  // namespace

Result<Endpoint> parse_endpoint(std::string_view text) {
  const size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  if (colon == std::string_view::npos || !(bracketed ? is_ipv6(host) : is_name(host))) {
    return refuse(Error::bad_request,
                  "\"{}\" is not HOST:PORT, such as 127.0.0.1:7450 or [::1]:7450.",
                  printable(text));
  }
  const char* const last = text.data() + text.size();
  uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.data() + colon + 1, last, port);
  if (error != std::errc() || end != last) {
    return refuse(Error::bad_request, "The port in \"{}\" is not a number from 0 to 65535.",
                  printable(text));
  }
  return Endpoint{std::string(host), port};
}

std::string to_string(const Endpoint& endpoint) {
  if (endpoint.host.find(':') == std::string::npos) {
    return fmt::format("{}:{}", endpoint.host, endpoint.port);
  }
  return fmt::format("[{}]:{}", endpoint.host, endpoint.port);
}

namespace net {

Result<Address> parse_address(std::string_view text) {
  Address address;
  if (const size_t mark = text.find("://"); mark != std::string_view::npos) {
    const std::string scheme = lower_case(text.substr(0, mark));
    address.tls = scheme == "tls" || scheme == "wss";
    address.websocket = scheme == "ws" || scheme == "wss";
    if (!address.tls && !address.websocket && scheme != "tcp") {
      return refuse(Error::bad_request, "\"{}\" must start with tcp://, tls://, ws:// or wss://.",
                    printable(text));
    }
    text.remove_prefix(mark + 3);
  }

  std::string authority(text);
  if (address.websocket) {
    if (const size_t slash = text.find('/'); slash != std::string_view::npos) {
      address.path = text.substr(slash);
      authority.resize(slash);
    }
    const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
    if (!std::all_of(address.path.begin(), address.path.end(), is_visible)) {
      return refuse(Error::bad_request, "The path \"{}\" must be percent-encoded.",
                    printable(address.path));
    }
    if (authority.ends_with(']') || authority.find(':') == std::string::npos) {
      authority += address.tls ? ":443" : ":80";
    }
  }
  const Result<Endpoint> endpoint = parse_endpoint(authority);
  TROUPE_TRY(endpoint);
  address.endpoint = *endpoint;
  return address;
}

bool is_ip_address(const std::string& host) {
  in_addr parsed{};
  return inet_pton(AF_INET, host.c_str(), &parsed) == 1 || is_ipv6(host);
}

std::string lower_case(std::string_view ascii) {
  std::string lower(ascii);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

}  // namespace net
}  // namespace troupe
