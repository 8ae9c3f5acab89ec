#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace troupe::net {

// The start line and headers of an HTTP request or response.
struct HttpHead {
  int status = 0;  // 0 in a request
  bool is_http_1_1 = false;
  std::vector<std::pair<std::string, std::string>> headers;  // names in lower case

  // The values of a repeated header are joined with commas.
  std::optional<std::string> header(std::string_view name) const;
  // Whether a header's list holds a lower-case token, in any case.
  bool lists(std::string_view name, std::string_view token) const;
};

enum class HttpKind : uint8_t { request, response };

// `text` runs to the end of the blank line.
std::optional<HttpHead> parse_http_head(std::string_view text, HttpKind kind);

}  // namespace troupe::net
