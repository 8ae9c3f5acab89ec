#pragma once

#include <string>
#include <string_view>

namespace troupe::postgres {

// The shared SQL as PostgreSQL takes it. See sql/database.h.
std::string translate(std::string_view sql);

// An insert of one row of plain parameters, as one of so many rows. Empty for any other statement.
std::string insert_of_rows(std::string_view sql, size_t rows);

// PostgreSQL's text cannot hold a NUL or invalid UTF-8, and a batch that it rejected would stop the
// server. So such a byte is stored as 0x01 and two hex digits, as is 0x01 itself.
std::string escape_text(std::string_view text);
std::string unescape_text(std::string_view text);

}  // namespace troupe::postgres
