#pragma once

#include <string>
#include <vector>

namespace troupe::cli {

using Row = std::vector<std::string>;

// One line a row, in columns. Every cell is made safe for a terminal.
std::string format_table(const std::vector<Row>& rows);

// A sentence from the server, made safe for a terminal.
std::string safe_text(std::string_view text);

std::string joined(const std::vector<std::string>& words);

}  // namespace troupe::cli
