#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/authoring/document.h"

namespace troupe::authoring {

inline constexpr size_t max_text_bytes = 1024;
bool has_controls(std::string_view text);

// A node of the document, or the lack of one. Each reading checks the type and range, reports what
// is wrong and gives a harmless value, so that reading goes on. What is absent reads as empty or 0.
class Value {
 public:
  Value(const Node* node, Report& report) : node_(node), report_(&report) {}

  explicit operator bool() const { return node_ != nullptr; }
  bool is(NodeKind kind) const { return node_ != nullptr && node_->kind == kind; }
  // These two look without checking.
  Value operator[](std::string_view key) const;
  std::string_view peek() const { return is(NodeKind::text) ? node_->text : std::string_view(); }
  // In its table. The value must be present.
  const std::string& key() const { return node_->key; }
  Value otherwise(const Value& other) const { return node_ != nullptr ? *this : other; }
  bool was_skipped(std::string_view key) const { return report_->was_skipped(key); }
  // Whether it is one of Troupe's own defaults, and not the pack's.
  bool is_default() const { return place().file == defaults_path; }
  // If it is present, the pack needs clients of protocol version 2.
  Value since_2() const {
    if (node_ != nullptr) report_->note_protocol_2();
    return *this;
  }

  // Both put the value's path and place before the message.
  template <class... Args>
  void error(fmt::format_string<Args...> format, Args&&... args) const {
    report_->error(place(), with_path(fmt::format(format, std::forward<Args>(args)...)));
  }
  template <class... Args>
  void warn(fmt::format_string<Args...> format, Args&&... args) const {
    report_->warn(place(), with_path(fmt::format(format, std::forward<Args>(args)...)));
  }

  bool flag(bool absent = false) const;
  std::string text(std::string_view absent = {}) const;
  // Text for players to read, in NFC. Names of assets stay as written, to match the model's.
  std::string label(std::string_view absent = {}) const;
  // Text that follows the rules for keys.
  std::string word(std::string_view absent = {}) const;
  // In our units, from those that the rule says an author writes.
  int64_t number(const shape::Rule& rule) const;
  template <class T>
  T number(const shape::Rule& rule) const {
    return static_cast<T>(number(rule));
  }
  // [x, y, z], or [x, z] on the ground.
  Vec3 position() const;
  // [x, y, z]
  Vec3 vector(const shape::Rule& each_axis) const;
  std::array<int32_t, 4> rotation_millionths() const;
  // "#rrggbb" or [r, g, b].
  Color color() const;
  Dye dye() const;

  std::vector<Value> list(size_t most = max_table_rows) const;
  // Empty unless it has exactly this many.
  std::vector<Value> tuple(size_t size, std::string_view shape) const;
  // A list of words with no repeats. One word may stand without the brackets.
  std::vector<Value> words(size_t most = max_table_rows) const;
  // Of a table whose keys the author chooses, in key order.
  std::vector<Value> entries(size_t most = max_table_rows) const;

  // The position of the text among the names.
  std::optional<size_t> one_of(std::span<const std::string_view> names) const;

  // The row that this text names.
  template <class Def>
  Ref<Def> ref(const Table<Def>& table, std::string_view noun) const {
    return expect(NodeKind::text) ? find(table, node_->text, noun) : Ref<Def>{};
  }
  // The row that `key` names. If there is none, this value takes the blame.
  template <class Def>
  Ref<Def> find(const Table<Def>& table, std::string_view key, std::string_view noun) const {
    const Ref<Def> found = table.find(key);
    if (found || report_->full()) return found;
    std::vector<std::string_view> keys;
    if (report_->wants_hints()) {
      keys.reserve(table.size());
      for (const Def& row : table) keys.push_back(row.key);
    }
    dangling(noun, key, keys);
    return found;
  }
  void dangling(std::string_view noun, std::string_view key,
                std::span<const std::string_view> known) const;

 private:
  friend class Fields;

  Place place() const { return node_ != nullptr ? node_->place : Place{}; }
  std::string with_path(std::string message) const;
  // False if it is absent, or of another kind, which is reported.
  bool expect(NodeKind kind) const;
  void check_key(std::string_view key) const;
  int64_t scaled(int64_t scale, int64_t least, int64_t most, std::string_view unit) const;
  std::array<uint8_t, 3> channels(std::string_view shape) const;
  std::vector<Value> children(size_t most) const;

  const Node* node_;
  Report* report_;
};

// A table whose keys the format fixes. At the end of its scope it reports each key that was never
// asked for, so no reader can forget to.
class Fields {
 public:
  explicit Fields(const Value& table);
  Fields(const Value& table, const Value& defaults);
  ~Fields();
  Fields(const Fields&) = delete;
  Fields& operator=(const Fields&) = delete;

  Value get(std::string_view key);
  // Reports it if it is absent.
  Value need(std::string_view key);
  // For when an error has left it unclear which keys belong.
  void ignore_rest() { ignore_rest_ = true; }

 private:
  void report_unknown(const Value& table) const;

  Value table_;
  Value defaults_;
  std::vector<std::string_view> asked_;
  bool ignore_rest_ = false;
};

// Gives the table an empty row for each entry, so that rows can refer to each other. A row is
// named after its key until the pack names it.
template <class Def>
void declare_rows(Table<Def>& table, const Value& entries, size_t most = max_table_rows) {
  for (const Value& entry : entries.entries(most)) {
    table.rows.push_back({.key = entry.key()});
    if constexpr (requires { &Def::name; }) table.rows.back().name = entry.key();
  }
}

}  // namespace troupe::authoring
