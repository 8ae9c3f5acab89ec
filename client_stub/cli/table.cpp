#include "client_stub/cli/table.h"

#include <algorithm>

#include "shared/core/utf8.h"

namespace troupe::cli {
namespace {

constexpr size_t max_cell_characters = 1000;
constexpr size_t column_gap = 2;

size_t character_count(const std::string& text) {
  return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

std::string safe_text(std::string_view text) {
  return printable(text, max_cell_characters);
}

std::string format_table(const std::vector<Row>& rows) {
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], character_count(safe_text(row[column])));
    }
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string cell = safe_text(row[column]);
      line.append(cell).append(widths[column] + column_gap - character_count(cell), ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text.append(line).push_back('\n');
  }
  return text;
}

std::string joined(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text.append(text.empty() ? "" : ", ").append(word);
  return text;
}

}  // namespace troupe::cli
