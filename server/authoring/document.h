#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "server/authoring/report.h"

// All the files of a pack as one tree, in which every value knows where it was written.
namespace troupe::authoring {

inline constexpr size_t max_file_bytes = size_t{16} << 20;

enum class NodeKind : uint8_t { table, list, text, number, flag, date };

struct Node {
  NodeKind kind = NodeKind::table;
  Place place;
  std::string key;    // in its table
  std::string path;   // for messages, such as "item.cloak.modifiers[0]"
  std::string text;   // also of a date, and of an integer that `number` would round
  double number = 0;  // every integer within content's bounds is exact
  bool flag = false;
  std::vector<Node> children;  // a table's are sorted by key

  // Null if this is no table, or lacks the key.
  const Node* find(std::string_view child_key) const;
};

// What can be read of a file: a table with bad syntax is reported and left out. The nodes' places
// are views of `path`.
Node parse_toml(std::string_view path, std::string_view text, Report& report);

// Joins two tables. A value that both define is an error.
void merge(Node& into, Node from, Report& report);

// Joins two tables, keeping what `into` already defines.
void fill_gaps(Node& into, Node defaults);

// Whether a file of this size may be read. Reports it if not.
bool check_file_size(std::string_view path, uintmax_t bytes, Report& report);

// Embedded at build time.
std::string_view defaults_toml();
inline constexpr std::string_view defaults_path = "(defaults)";

}  // namespace troupe::authoring
