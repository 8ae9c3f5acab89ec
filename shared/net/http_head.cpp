#include "shared/net/http_head.h"

#include <http_parser.h>

#include <algorithm>

#include "shared/net/endpoint.h"

namespace troupe::net {
namespace {

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

struct Parsing {
  HttpHead head;
  bool complete = false;
};

Parsing& parsing_of(http_parser* parser) {
  return *static_cast<Parsing*>(parser->data);
}

}  // namespace

std::optional<std::string> HttpHead::header(std::string_view name) const {
  std::optional<std::string> joined;
  for (const auto& [key, value] : headers) {
    if (key != name) continue;
    if (joined) {
      joined->append(",").append(trimmed(value));
    } else {
      joined = trimmed(value);
    }
  }
  return joined;
}

bool HttpHead::lists(std::string_view name, std::string_view token) const {
  const std::string list = lower_case(header(name).value_or(""));
  for (size_t start = 0; start < list.size();) {
    const size_t end = std::min(list.find(',', start), list.size());
    if (trimmed(std::string_view(list).substr(start, end - start)) == token) return true;
    start = end + 1;
  }
  return false;
}

std::optional<HttpHead> parse_http_head(std::string_view text, HttpKind kind) {
  // The text is given whole, so a name comes in one piece.
  http_parser_settings settings{};
  settings.on_header_field = [](http_parser* parser, const char* at, size_t size) {
    parsing_of(parser).head.headers.emplace_back(lower_case({at, size}), "");
    return 0;
  };
  settings.on_header_value = [](http_parser* parser, const char* at, size_t size) {
    auto& headers = parsing_of(parser).head.headers;
    if (headers.empty()) return 1;
    headers.back().second.append(at, size);
    return 0;
  };
  settings.on_headers_complete = [](http_parser* parser) {
    parsing_of(parser).complete = true;
    return 2;  // no body, and no further message
  };

  Parsing parsing;
  http_parser parser{};
  http_parser_init(&parser, kind == HttpKind::request ? HTTP_REQUEST : HTTP_RESPONSE);
  parser.data = &parsing;
  const size_t parsed = http_parser_execute(&parser, &settings, text.data(), text.size());
  if (!parsing.complete || parsed != text.size() || parser.http_errno != HPE_OK) {
    return std::nullopt;
  }
  parsing.head.status = static_cast<int>(parser.status_code);
  parsing.head.is_http_1_1 = parser.http_major == 1 && parser.http_minor >= 1;
  return std::move(parsing.head);
}

}  // namespace troupe::net
