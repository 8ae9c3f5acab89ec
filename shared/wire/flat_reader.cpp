#include "shared/wire/flat_reader.h"

#include "shared/core/utf8.h"

namespace troupe::flat {

void Reader::fail(const char* name, std::string_view what) {
  if (ok()) problem_ = fmt::format("{} {}", name, what);
}

bool Reader::require(bool condition, const char* name, const char* otherwise) {
  if (!condition) fail(name, otherwise);
  return condition;
}

void Reader::blame(const char* name) {
  problem_ = fmt::format("{}.{}", name, problem_);
}

void Reader::blame(const char* name, size_t index, std::string_view key) {
  problem_ = fmt::format("{}[{}].{}", name, key.empty() ? std::to_string(index) : printable(key),
                         problem_);
}

bool Reader::within(const char* name, int64_t value, int64_t low, int64_t high) {
  if (value >= low && value <= high) return true;
  fail(name, fmt::format("is {}, outside {} to {}", value, low, high));
  return false;
}

bool Reader::spend(const char* name, uint64_t bytes) {
  if (!require(bytes <= budget_bytes_, name, "unpacks to far more than was sent")) return false;
  budget_bytes_ -= bytes;
  return ok();
}

bool Reader::admit(const char* name, size_t rows, size_t max_rows, size_t row_bytes) {
  if (rows > max_rows) fail(name, fmt::format("has {} entries; the limit is {}", rows, max_rows));
  return spend(name, uint64_t{rows} * row_bytes);
}

void Reader::text(const char* name, const flatbuffers::String* value, std::string& to,
                  size_t max_bytes) {
  if (value == nullptr) return;
  const std::string_view view(value->c_str(), value->size());
  if (view.size() > max_bytes) {
    fail(name, fmt::format("has {} bytes; the limit is {}", view.size(), max_bytes));
  }
  if (spend(name, view.size()) && require(is_valid_utf8(view), name, "is not UTF-8")) to = view;
}

void Reader::key(const char* name, const flatbuffers::String* value, std::string& to) {
  key_or_empty(name, value, to);
  require(!to.empty(), name, "is empty");
}

void Reader::key_or_empty(const char* name, const flatbuffers::String* value, std::string& to) {
  text(name, value, to, max_key_bytes);
}

void Reader::vec3(const char* name, const proto::Vec3* value, Vec3& to, int32_t most) {
  if (value == nullptr) return;
  number(name, value->x(), to.x, -most, most);
  number(name, value->y(), to.y, -most, most);
  number(name, value->z(), to.z, -most, most);
}

void Reader::color(const char* name, const proto::Rgb* value, Color& to) {
  if (!require(value != nullptr, name, "is missing")) return;
  to = {value->red(), value->green(), value->blue()};
}

void Reader::color(const char* name, const proto::Rgb* value, std::optional<Color>& to) {
  if (value != nullptr) color(name, value, to.emplace());
}

void read(Reader& in, const proto::KeyedOption& from, std::string& to) {
  in.key_or_empty("value", from.value(), to);
}

void read(Reader& in, const proto::KeyedColor& from, Color& to) {
  in.color("value", from.value(), to);
}

void read(Reader& in, const proto::Looks& from, Looks& to) {
  in.key_or_empty(TROUPE_FIELD(body));
  in.key_or_empty(TROUPE_FIELD(state));
  keyed(in, TROUPE_FIELD(choices));
  keyed(in, TROUPE_FIELD(colors));
  in.number(TROUPE_FIELD(scale), 0, max_amount);
}

}  // namespace troupe::flat
