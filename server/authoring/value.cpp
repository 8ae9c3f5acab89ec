#include "server/authoring/value.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include <charconv>
#include <cmath>
#include <set>

#include "shared/content/key.h"
#include "shared/core/utf8.h"

namespace troupe::authoring {
namespace {

std::string_view name_of(NodeKind kind) {
  constexpr auto names = std::to_array<std::string_view>(
      {"a table", "a list", "text in quotes", "a number", "true or false", "a date or time"});
  return names.at(static_cast<size_t>(kind));
}

}  // namespace

bool has_controls(std::string_view text) {
  return std::any_of(text.begin(), text.end(), [](char letter) {
    return static_cast<uint8_t>(letter) < 0x20 || letter == 0x7f;
  });
}

Value Value::operator[](std::string_view key) const {
  return {node_ != nullptr ? node_->find(key) : nullptr, *report_};
}

std::string Value::with_path(std::string message) const {
  if (node_ == nullptr || node_->path.empty()) return message;
  return fmt::format("{}: {}", node_->path, message);
}

bool Value::expect(NodeKind kind) const {
  if (node_ != nullptr && node_->kind != kind) {
    error("Expected {}, not {}.", name_of(kind), name_of(node_->kind));
  }
  return is(kind);
}

void Value::check_key(std::string_view key) const {
  if (const Result<> valid = troupe::check_key(key); !valid) error("{}", valid.error().message);
}

bool Value::flag(bool absent) const {
  return expect(NodeKind::flag) ? node_->flag : absent;
}

std::string Value::text(std::string_view absent) const {
  if (!expect(NodeKind::text)) return std::string(absent);
  if (node_->text.size() > max_text_bytes) {
    error("The text has {} bytes; the limit is {}.", node_->text.size(), max_text_bytes);
  } else if (has_controls(node_->text)) {
    error("\"{}\" holds a control character.", printable(node_->text));
  }
  return node_->text;
}

std::string Value::label(std::string_view absent) const {
  const std::string written = text(absent);
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* nfc = icu::Normalizer2::getNFCInstance(status);
  TROUPE_ASSERT(U_SUCCESS(status));
  std::string composed;
  icu::StringByteSink<std::string> sink(&composed);
  nfc->normalizeUTF8(0, written, sink, nullptr, status);
  TROUPE_ASSERT(U_SUCCESS(status));
  return composed;
}

std::string Value::word(std::string_view absent) const {
  if (!expect(NodeKind::text)) return std::string(absent);
  check_key(node_->text);
  return node_->text;
}

int64_t Value::scaled(int64_t scale, int64_t least, int64_t most, std::string_view unit) const {
  if (node_ == nullptr) return 0;
  if (!expect(NodeKind::number)) return std::clamp<int64_t>(0, least, most);
  const auto factor = static_cast<double>(scale);
  const double rounded = std::round(node_->number * factor);
  // Written so that NaN fails too.
  if (rounded >= static_cast<double>(least) && rounded <= static_cast<double>(most)) {
    return static_cast<int64_t>(rounded);
  }
  error("Must be from {} to {}{}, not {}.", static_cast<double>(least) / factor,
        static_cast<double>(most) / factor, unit, node_->number);
  return std::clamp<int64_t>(0, least, most);
}

int64_t Value::number(const shape::Rule& rule) const {
  switch (rule.unit) {
    case shape::Unit::thousandths:
      return scaled(milli_one, rule.least, rule.most, "");
    case shape::Unit::metres:
      return scaled(milli_one, rule.least, rule.most, " m");
    case shape::Unit::metres_per_second:
      return scaled(milli_one, rule.least, rule.most, " m/s");
    case shape::Unit::seconds:
      return divide_half_up(scaled(milli_one, rule.least * tick_ms, rule.most * tick_ms, " s"),
                            tick_ms);
    case shape::Unit::degrees:
      return angle_from_millidegrees(scaled(milli_one, -360'000, 360'000, " degrees"));
    default:
      TROUPE_ASSERT(rule.unit == shape::Unit::whole);
  }
  if (is(NodeKind::number) && std::isfinite(node_->number) &&
      node_->number != std::floor(node_->number)) {
    error("Expected a whole number, not {}.", node_->number);
    return std::clamp<int64_t>(0, rule.least, rule.most);
  }
  return scaled(1, rule.least, rule.most, "");
}

Vec3 Value::position() const {
  const bool on_ground = is(NodeKind::list) && node_->children.size() == 2;
  const std::vector<Value> axes = tuple(on_ground ? 2 : 3, "[x, z] or [x, y, z]");
  if (axes.empty()) return {};
  const auto read = [](const Value& axis) { return axis.number<int32_t>(as::coordinate); };
  return {read(axes.front()), on_ground ? 0 : read(axes[1]), read(axes.back())};
}

Vec3 Value::vector(const shape::Rule& each_axis) const {
  const std::vector<Value> axes = tuple(3, "[x, y, z]");
  if (axes.empty()) return {};
  const auto read = [&](const Value& axis) { return axis.number<int32_t>(each_axis); };
  return {read(axes[0]), read(axes[1]), read(axes[2])};
}

std::array<int32_t, 4> Value::rotation_millionths() const {
  constexpr int64_t one = 1'000'000;
  std::array<int32_t, 4> rotation = {one, 0, 0, 0};
  const std::vector<Value> parts = tuple(4, "[w, x, y, z]");
  for (size_t index = 0; index < parts.size(); ++index) {
    rotation.at(index) = static_cast<int32_t>(parts[index].scaled(one, -one, one, ""));
  }
  const double length =
      std::hypot(std::hypot(rotation[0], rotation[1]), std::hypot(rotation[2], rotation[3])) / one;
  if (std::abs(length - 1) > 0.02) error("A rotation has length 1; this one has {:.3f}.", length);
  return rotation;
}

std::array<uint8_t, 3> Value::channels(std::string_view shape) const {
  std::array<uint8_t, 3> levels = {};
  const std::vector<Value> parts = tuple(3, shape);
  for (size_t index = 0; index < parts.size(); ++index) {
    levels.at(index) = parts[index].number<uint8_t>(as::whole(0, 255));
  }
  return levels;
}

Color Value::color() const {
  constexpr std::string_view shape = "\"#rrggbb\" or [r, g, b]";
  if (!is(NodeKind::text)) return channels(shape);
  const std::string& hex = node_->text;
  const char* end = hex.data() + hex.size();
  uint32_t rgb = 0;
  if (hex.size() != 7 || hex[0] != '#' ||
      std::from_chars(hex.data() + 1, end, rgb, 16).ptr != end) {
    error("Expected {}, not \"{}\".", shape, printable(hex));
  }
  return {static_cast<uint8_t>(rgb >> 16), static_cast<uint8_t>(rgb >> 8),
          static_cast<uint8_t>(rgb)};
}

Dye Value::dye() const {
  return node_ != nullptr ? channels("[r, g, b] in percent") : undyed;
}

std::vector<Value> Value::children(size_t most) const {
  const std::vector<Node>& nodes = node_->children;
  if (nodes.size() > most) error("Has {} entries; the limit is {}.", nodes.size(), most);
  // What is past a small limit is still read, so that references to it are not errors too.
  const size_t count = std::min(nodes.size(), max_table_rows);
  std::vector<Value> values;
  values.reserve(count);
  for (size_t index = 0; index < count; ++index) values.emplace_back(&nodes[index], *report_);
  return values;
}

std::vector<Value> Value::list(size_t most) const {
  return expect(NodeKind::list) ? children(most) : std::vector<Value>();
}

std::vector<Value> Value::tuple(size_t size, std::string_view shape) const {
  if (is(NodeKind::list) && node_->children.size() == size) return children(size);
  if (node_ != nullptr) error("Expected {}.", shape);
  return {};
}

std::vector<Value> Value::words(size_t most) const {
  std::vector<Value> distinct;
  std::set<std::string> seen;
  for (const Value& value : is(NodeKind::text) ? std::vector{*this} : list(most)) {
    if (!value.expect(NodeKind::text)) continue;
    if (seen.insert(value.word()).second) {
      distinct.push_back(value);
    } else {
      value.error("\"{}\" is listed twice.", printable(value.peek()));
    }
  }
  return distinct;
}

std::vector<Value> Value::entries(size_t most) const {
  if (!expect(NodeKind::table)) return {};
  std::vector<Value> values = children(most);
  for (const Value& value : values) value.check_key(value.key());
  return values;
}

std::optional<size_t> Value::one_of(std::span<const std::string_view> names) const {
  if (!expect(NodeKind::text)) return std::nullopt;
  const auto found = std::find(names.begin(), names.end(), node_->text);
  if (found != names.end()) return found - names.begin();
  const std::vector<std::string> words(names.begin(), names.end());
  error("\"{}\" is not one of {}.{}", printable(node_->text), short_list(words, 12),
        suggestion(node_->text, names));
  return std::nullopt;
}

void Value::dangling(std::string_view noun, std::string_view key,
                     std::span<const std::string_view> known) const {
  if (report_->full() || report_->was_skipped(key)) return;
  error("There is no {} \"{}\".{}", noun, printable(key),
        report_->wants_hints() ? suggestion(key, known) : "");
}

Fields::Fields(const Value& table) : Fields(table, Value(nullptr, *table.report_)) {}

Fields::Fields(const Value& table, const Value& defaults) : table_(table), defaults_(defaults) {
  table_.expect(NodeKind::table);
  defaults_.expect(NodeKind::table);
}

Fields::~Fields() {
  if (ignore_rest_) return;
  report_unknown(table_);
  report_unknown(defaults_);
}

void Fields::report_unknown(const Value& table) const {
  if (!table.is(NodeKind::table)) return;
  for (const Node& child : table.node_->children) {
    if (table.report_->full()) return;
    if (std::find(asked_.begin(), asked_.end(), child.key) != asked_.end()) continue;
    std::string hint = suggestion(child.key, asked_);
    if (hint.empty()) {
      const std::set<std::string> known(asked_.begin(), asked_.end());
      hint = fmt::format(" Known here: {}.",
                         short_list(std::vector(known.begin(), known.end()), known.size()));
    }
    Value(&child, *table.report_).error("Unknown key \"{}\".{}", printable(child.key), hint);
  }
}

Value Fields::get(std::string_view key) {
  asked_.push_back(key);
  return table_[key].otherwise(defaults_[key]);
}

Value Fields::need(std::string_view key) {
  const Value value = get(key);
  // The table's own fields may be in skipped text, and only its sub-tables left.
  if (!value && table_.is(NodeKind::table) && !table_.report_->was_skipped(table_.node_->path)) {
    table_.error("The key \"{}\" is missing.", key);
  }
  return value;
}

}  // namespace troupe::authoring
