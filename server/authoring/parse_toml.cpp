// The only file that knows toml++.
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "server/authoring/document.h"
#include "shared/core/units.h"
#include "shared/core/utf8.h"

namespace troupe::authoring {
namespace {

constexpr int max_depth = 64;
constexpr int max_key_dots = 16;
constexpr int max_syntax_errors = 20;  // in one file, since each costs another pass

using Lines = std::vector<std::string_view>;

Lines split_lines(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(lines.back().size());
    if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  }
  return lines;
}

std::string join_lines(const Lines& lines) {
  std::string text;
  for (const std::string_view line : lines) text.append(line).push_back('\n');
  return text;
}

// toml++ bounds the nesting of values but not of dotted keys, on which it runs out of stack.
// `quote` is that of the string that is open, which may go on from line to line.
bool has_overlong_key(std::string_view line, std::string_view& quote) {
  int dots = 0;
  while (!line.empty() && dots <= max_key_dots) {
    const char letter = line.front();
    size_t length = 1;
    if (!quote.empty() && line.starts_with(quote)) {
      // A long string may end in up to two quotes of its own.
      if (quote.size() > 1)
        length = std::min({line.find_first_not_of(letter), line.size(), size_t{5}});
      quote = {};
    } else if (!quote.empty()) {
      if (letter == '\\' && quote.front() == '"') length = 2;
    } else if (letter == '"' || letter == '\'') {
      quote = letter == '"' ? R"(""")" : "'''";
      if (!line.starts_with(quote)) quote = quote.substr(0, 1);
      length = quote.size();
    } else if (letter == '#') {
      break;
    } else if (letter == ',' || letter == '=' || letter == '.') {
      dots = letter == '.' ? dots + 1 : 0;
    }
    line.remove_prefix(std::min(length, line.size()));
  }
  if (quote.size() == 1) quote = {};
  return dots > max_key_dots;
}

// Blanks the table that holds the line, so that the others can still be checked.
void skip_table(Lines& lines, size_t index, Report& report) {
  if (lines.empty()) return;
  size_t first = std::min(index, lines.size() - 1);
  while (first > 0 && !lines[first].starts_with('[')) --first;
  for (size_t at = first; at < lines.size() && (at == first || !lines[at].starts_with('[')); ++at) {
    report.note_skipped(lines[at]);
    lines[at] = {};
  }
}

// An array or string that is left open is noticed only at the next table's header.
size_t line_at_fault(const Lines& lines, size_t noticed) {
  if (noticed == 0 || noticed >= lines.size() || !lines[noticed].starts_with('[')) return noticed;
  const auto end = lines.begin() + static_cast<ptrdiff_t>(noticed);
  try {
    static_cast<void>(toml::parse(join_lines({lines.begin(), end})));
    return noticed;
  } catch (const toml::parse_error&) {
    return noticed - 1;
  }
}

std::string explain(const toml::parse_error& error) {
  const std::string said = printable(error.description(), 300);
  const bool beyond_ascii = std::any_of(
      said.begin(), said.end(), [](char letter) { return static_cast<uint8_t>(letter) >= 0x80; });
  if (!beyond_ascii) return said + ".";
  return said + ". Outside straight quotes, TOML allows only ASCII.";
}

void convert(const toml::node& from, Node& to, int depth, Report& report) {
  const auto add_child = [&](const toml::node& child, std::string_view key, std::string path) {
    const Place place{to.place.file, static_cast<int>(child.source().begin.line)};
    to.children.push_back({.place = place, .key = std::string(key), .path = std::move(path)});
    convert(child, to.children.back(), depth + 1, report);
  };
  if (depth > max_depth) {
    report.error(to.place, fmt::format("Values are nested more than {} deep.", max_depth));
  } else if (const toml::table* table = from.as_table()) {
    // toml++ keeps a table in key order.
    for (const auto& [key, child] : *table) {
      add_child(child, key.str(), to.path + (depth > 0 ? "." : "") + printable(key.str()));
    }
  } else if (const toml::array* array = from.as_array()) {
    to.kind = NodeKind::list;
    for (const toml::node& child : *array) {
      add_child(child, {}, fmt::format("{}[{}]", to.path, to.children.size()));
    }
  } else if (const auto* text = from.as_string()) {
    to.kind = NodeKind::text;
    to.text = text->get();
  } else if (const auto* flag = from.as_boolean()) {
    to.kind = NodeKind::flag;
    to.flag = flag->get();
  } else if (from.is_number()) {
    to.kind = NodeKind::number;
    to.number = from.is_integer() ? static_cast<double>(from.as_integer()->get())
                                  : from.as_floating_point()->get();
    if (from.is_integer() && std::abs(to.number) > static_cast<double>(max_exact))
      to.text = std::to_string(from.as_integer()->get());
  } else {
    to.kind = NodeKind::date;
    std::ostringstream written;
    written << toml::node_view(from);
    to.text = written.str();
  }
}

void skip_unreadable_lines(std::string_view path, Lines& lines, Report& report) {
  std::string_view quote;
  for (size_t index = 0; index < lines.size(); ++index) {
    const Place place{path, static_cast<int>(index + 1)};
    if (!is_valid_utf8(lines[index])) {
      report.error(place, "The line is not valid UTF-8. Save the file as UTF-8.");
    } else if (has_overlong_key(lines[index], quote)) {
      report.error(place, fmt::format("A key has more than {} dots.", max_key_dots));
    } else {
      continue;
    }
    skip_table(lines, index, report);
    quote = {};
  }
}

}  // namespace

Node parse_toml(std::string_view path, std::string_view text, Report& report) {
  Node root{.place = {path}};
  if (!check_file_size(path, text.size(), report)) return root;
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    report.error({path, 1}, "The file is UTF-16. Save it as UTF-8.");
    std::string letters(text);
    std::erase(letters, '\0');
    report.note_skipped(letters);
    return root;
  }
  Lines lines = split_lines(text);
  for (int attempt = 0; attempt < max_syntax_errors; ++attempt) {
    // Each time, since a table that was skipped may have opened a string.
    skip_unreadable_lines(path, lines, report);
    try {
      convert(toml::parse(join_lines(lines)), root, 0, report);
      return root;
    } catch (const toml::parse_error& error) {
      const size_t line = std::clamp<size_t>(error.source().begin.line, 1, lines.size());
      report.error({path, static_cast<int>(line)}, explain(error));
      skip_table(lines, line_at_fault(lines, line - 1), report);
    }
  }
  report.note_skipped(join_lines(lines));
  return root;
}

}  // namespace troupe::authoring
