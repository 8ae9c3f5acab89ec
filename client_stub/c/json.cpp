#include "client_stub/c/json.h"

#include "client_stub/c/boundary.h"

namespace troupe::c_api {
namespace {

constexpr size_t max_json_bytes = size_t{64} << 10;
// Copying a value recurses, and a game's threads can have small stacks.
constexpr int max_depth = 16;

}  // namespace

Result<Json> parse_object(const char* text, std::string_view what) {
  if (text == nullptr) return Json::object();
  const Result<std::string_view> checked = text_argument(text, what, max_json_bytes);
  TROUPE_TRY(checked);
  bool too_deep = false;
  const auto watch_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    too_deep = too_deep || depth > max_depth;
    return !too_deep;
  };
  Json json = Json::parse(*checked, watch_depth, false);
  if (too_deep) return refuse(Error::bad_request, "`{}` nests deeper than {}.", what, max_depth);
  if (!json.is_object()) return refuse(Error::bad_request, "`{}` is not a JSON object.", what);
  return json;
}

std::string to_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace troupe::c_api
