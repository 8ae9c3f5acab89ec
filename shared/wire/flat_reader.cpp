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

bool Reader::within(const char* name, int64_t value, int64_t least, int64_t most) {
  if (value >= least && value <= most) return true;
  fail(name, fmt::format("is {}, outside {} to {}", value, least, most));
  return false;
}

bool Reader::obeys(const char* name, int64_t value, const Rule& rule) {
  const int64_t least = rule.has(Rule::above_previous) ? previous_number_ : rule.least;
  previous_number_ = value;
  return (value == 0 && rule.has(Rule::optional)) || within(name, value, least, rule.most);
}

bool Reader::spend(const char* name, uint64_t bytes) {
  if (!require(bytes <= budget_bytes_, name, "unpacks to far more than was sent")) return false;
  budget_bytes_ -= bytes;
  return ok();
}

bool Reader::admit(const char* name, size_t rows, uint64_t max_rows, size_t row_bytes) {
  if (rows > max_rows) fail(name, fmt::format("has {} entries; the limit is {}", rows, max_rows));
  return spend(name, uint64_t{rows} * row_bytes);
}

bool Reader::admit_text(const char* name, std::string_view text, uint64_t max_bytes) {
  if (text.size() > max_bytes) {
    fail(name, fmt::format("has {} bytes; the limit is {}", text.size(), max_bytes));
  }
  return spend(name, text.size()) && require(is_valid_utf8(text), name, "is not UTF-8");
}

void read_field(Reader& in, Spec spec, const flatbuffers::String* from, std::string& to) {
  if (from != nullptr) {
    const std::string_view text(from->c_str(), from->size());
    if (in.admit_text(spec.name, text, spec.rule.most_or(max_key_bytes))) to = text;
  }
  in.require(!to.empty() || spec.rule.least == 0, spec.name, "is empty");
}

void read_field(Reader& in, Spec spec, const flatbuffers::Vector<uint8_t>* from, Bytes& to) {
  const uint64_t max_bytes = spec.rule.most_or(max_table_rows);
  if (from == nullptr || !in.admit(spec.name, from->size(), max_bytes, 1)) return;
  to.assign(from->data(), from->data() + from->size());
}

void read_field(Reader& in, Spec spec, const proto::Vec3* from, Vec3& to) {
  if (from == nullptr) return;
  to = {from->x(), from->y(), from->z()};
  const Rule& rule = spec.rule.unit == shape::Unit::none ? as::coordinate : spec.rule;
  for (const int32_t axis : {to.x, to.y, to.z}) in.obeys(spec.name, axis, rule);
}

void read_field(Reader& in, Spec spec, const proto::Rgb* from, Color& to) {
  if (!in.require(from != nullptr, spec.name, "is missing")) return;
  to = {from->red(), from->green(), from->blue()};
}

void read(Reader& in, const proto::Text& from, std::string& to) {
  read_field(in, {"text", as::text}, from.text(), to);
}

void check(Reader& in, const PropertyValue& value) {
  in.require(value.text.empty() || value.type == PropertyType::text, "text", "is not of its type");
  if (value.type != PropertyType::whole)
    in.within("number", value.number, 0, value.type == PropertyType::flag ? 1 : 0);
}

}  // namespace troupe::flat
