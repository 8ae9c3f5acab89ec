#include "server/json/fields.h"

namespace troupe {

using json_field::Field;

std::string short_text(const Field& field, size_t max_bytes) {
  std::string text = field.text();
  if (field && (text.empty() || text.size() > max_bytes))
    field.fail(fmt::format("must be from 1 to {} bytes long; it is {}", max_bytes, text.size()));
  if (text.find('\0') != std::string::npos) field.fail("must not hold a NUL");
  return text;
}

std::string payload_text(const Field& field, size_t max_bytes) {
  std::string text = field ? field.value().dump() : "";
  if (text.size() > max_bytes)
    field.fail(fmt::format("must be at most {} bytes of JSON; it is {}", max_bytes, text.size()));
  return text;
}

}  // namespace troupe
