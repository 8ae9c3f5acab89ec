#include "server/store/postgres/dialect.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "shared/core/utf8.h"

namespace troupe::postgres {
namespace {

constexpr char escape_mark = '\x01';

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

}  // namespace

std::string translate(std::string_view sql) {
  std::string translated;
  int highest = 0;
  for (bool quoted = false; !sql.empty();) {
    if (!quoted && take_prefix(sql, "NOT INDEXED")) continue;
    if (!quoted && take_prefix(sql, "INDEXED BY ")) {
      sql.remove_prefix(std::min(sql.find(' '), sql.size()));
    } else if (!quoted && take_prefix(sql, "?")) {
      int number = highest + 1;
      sql.remove_prefix(std::from_chars(sql.begin(), sql.end(), number).ptr - sql.begin());
      highest = std::max(highest, number);
      translated += fmt::format("${}", number);
    } else {
      quoted ^= sql.front() == '\'';
      translated += sql.front();
      sql.remove_prefix(1);
    }
  }
  return translated;
}

std::string insert_of_rows(std::string_view sql, size_t rows) {
  const std::string_view row = sql.substr(sql.find_last_not_of("(?, )") + 1);
  if (!sql.starts_with("INSERT INTO ") || !sql.ends_with(fmt::format(" VALUES{}", row))) return "";
  std::string insert(sql);
  for (; rows > 1; --rows) insert += fmt::format(",{}", row);
  return insert;
}

std::string escape_text(std::string_view text) {
  const bool is_valid = is_valid_utf8(text);
  std::string escaped;
  escaped.reserve(text.size());
  for (const char each : text) {
    const auto byte = static_cast<uint8_t>(each);
    if (byte == 0 || each == escape_mark || (byte >= 0x80 && !is_valid)) {
      escaped += fmt::format("{}{:02x}", escape_mark, byte);
    } else {
      escaped += each;
    }
  }
  return escaped;
}

std::string unescape_text(std::string_view text) {
  std::string plain;
  for (size_t at = text.find(escape_mark); at != std::string_view::npos && at + 3 <= text.size();
       at = text.find(escape_mark)) {
    const std::string_view digits = text.substr(at + 1, 2);
    uint8_t byte = 0;
    std::from_chars(digits.begin(), digits.end(), byte, 16);
    plain += text.substr(0, at);
    plain += static_cast<char>(byte);
    text.remove_prefix(at + 3);
  }
  return plain += text;
}

}  // namespace troupe::postgres
