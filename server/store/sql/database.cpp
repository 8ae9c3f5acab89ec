#include "server/store/sql/database.h"

namespace troupe::sql {

Query& Query::bind_nulls(int count) {
  for (int index = 0; index < count; ++index) statement_.bind_null(++parameter_);
  return *this;
}

bool Query::next_row() {
  column_ = 0;
  return statement_.next_row(parameter_);
}

std::optional<int64_t> Query::optional_integer() {
  const bool null = next_is_null();
  const int64_t value = integer();
  return null ? std::nullopt : std::optional(value);
}

std::string upsert(std::string_view table, std::initializer_list<std::string_view> keys,
                   std::initializer_list<std::string_view> others) {
  const auto each = [](const auto& columns, std::string_view pattern) {
    std::string joined;
    for (const std::string_view column : columns)
      joined += (joined.empty() ? "" : ", ") + fmt::format(fmt::runtime(pattern), column);
    return joined;
  };
  return fmt::format(
      "INSERT INTO {0} ({1}, {2}) VALUES ({3}, {4}) ON CONFLICT ({1}) DO UPDATE SET {5}", table,
      each(keys, "{}"), each(others, "{}"), each(keys, "?"), each(others, "?"),
      each(others, "{0} = excluded.{0}"));
}

}  // namespace troupe::sql
