#pragma once

#include <optional>
#include <string>

#include "shared/text/json_field.h"

// What HTTP and scripts both read and write as JSON. For .cpp files only: the include is heavy.
namespace troupe {

inline constexpr size_t max_name_bytes = 256;  // also of an account
// Of a message's data, and of a command's result.
inline constexpr size_t max_payload_bytes = size_t{16} << 10;

// From 1 to `max_bytes` long, or empty if the field is absent.
std::string short_text(const json_field::Field& field, size_t max_bytes);
// Any value, as JSON text. Empty if the field is absent.
std::string payload_text(const json_field::Field& field, size_t max_bytes);

}  // namespace troupe
