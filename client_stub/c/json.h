#pragma once

#include <string>
#include <string_view>

#include "shared/text/json_field.h"

// JSON in and out of the C calls. For .cpp files only: the include is heavy.
namespace troupe::c_api {

using json_field::Field;
using json_field::Json;

// NULL is an empty object. `what` is the parameter's name.
Result<Json> parse_object(const char* text, std::string_view what);
std::string to_text(const Json& json);

}  // namespace troupe::c_api
