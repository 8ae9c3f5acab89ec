#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "shared/core/result.h"

// Requests and responses as plain values, with no socket behind them.
namespace troupe::http {

struct Request {
  std::string method;
  std::string target;  // the path and query, still percent-encoded
  std::string idempotency_key;
  std::string body;  // unchunked and decompressed
  std::string authorization;
  std::string last_event_id;
};

// A body that comes in pieces, for as long as it takes. Once it is destroyed it gives no more.
class Stream {
 public:
  struct Piece {
    enum class Next : uint8_t { more, end, broken };
    std::string text;
    Next next = Next::more;
  };
  using Sink = std::function<void(Piece)>;

  virtual ~Stream() = default;
  // The sink is called once, later and from any thread. Only the reader's pace brings the next
  // pull.
  virtual void pull(Sink sink) = 0;
  // What may be sent between any two pieces, to show that the connection lives.
  virtual std::string_view filler() const = 0;
};

struct Response {
  int32_t status = 200;
  std::string body;
  std::string content_type = "application/json";
  std::map<std::string, std::string> headers;
  // For a large body: it is made by whoever sends it, so that it costs the world's thread nothing.
  std::function<std::string()> make_body;
  std::shared_ptr<Stream> stream;        // in place of the body
  std::optional<std::string> kept_body;  // for a replay, if that must not get the same

  void finish() {
    if (make_body) body = std::exchange(make_body, nullptr)();
  }
};

using Respond = std::function<void(Response)>;

struct Target {
  std::vector<std::string> segments;
  std::map<std::string, std::string> query;
};

// Refuses bad escapes, invalid UTF-8 and a parameter given twice.
Result<Target> parse_target(std::string_view target);
// Whether it is under /v1, however that is spelt and whatever follows.
bool needs_token(std::string_view target);
std::string percent_encoded(std::string_view segment);

}  // namespace troupe::http
