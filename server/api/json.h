#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "server/api/http.h"
#include "server/json/fields.h"
#include "shared/text/json_units.h"

// Reads request bodies strictly, and writes responses. For .cpp files only: the include is heavy.
namespace troupe::api {

using json_field::Field;
using json_field::Json;

inline constexpr size_t max_reason_bytes = 1024;

// A request's JSON object, and the first fault found in it. No body at all reads as {}.
class Body {
 public:
  // Invalid JSON, null, a repeated key, deep nesting and an unknown field are faults.
  Body(std::string_view text, std::initializer_list<std::string_view> fields);

  Field operator[](const std::string& key) { return Field(&json_, "", fault_)[key]; }
  // 0 unless the field is a list.
  size_t length_of(const std::string& key) const;

  // Gives `bad_request`, naming the field.
  Result<> check() const;

  // SHA-256 in hex. Spacing and the order of fields make no difference.
  std::string digest() const;

 private:
  Json json_ = Json::object();
  std::string fault_;
};

Response json_response(const Json& json, int32_t status = 200);

// `make` runs later and on another thread, so it must own all that it reads.
Response later_json_response(std::function<Json()> make);

// "2026-01-31T09:30:00.250Z"
std::string timestamp(int64_t wall_ms);
// RFC 3339, with any offset.
std::optional<int64_t> parse_timestamp(const std::string& text);

}  // namespace troupe::api
