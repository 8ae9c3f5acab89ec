#include "server/api/json.h"

#include <ctime>
#include <map>
#include <vector>

#include "server/auth/digest.h"

namespace troupe::api {
namespace {

// Both are several times what any request needs.
constexpr size_t max_depth = 16;
constexpr size_t max_fields = 32;

// Builds the value, and stops at what the library's own parser would let through.
class StrictReader final : public nlohmann::json_sax<Json> {
 public:
  StrictReader(Json& root, std::string& fault) : root_(root), fault_(fault) {}

  bool null() override { return fail("must not be null"); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool string(string_t& value) override { return add(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return fail("is not JSON"); }

  // Lua and GDScript write 5 as 5.0.
  bool number_float(number_float_t value, const string_t& /*text*/) override {
    const bool whole =
        std::trunc(value) == value && std::abs(value) <= static_cast<double>(json_field::max_whole);
    return whole ? add(static_cast<int64_t>(value)) : add(value);
  }

  bool start_object(size_t /*size*/) override { return open(Json::object()); }
  bool start_array(size_t /*size*/) override { return open(Json::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    Level& level = open_.back();
    level.key = name;
    if (level.value.contains(name)) return fail("is given twice");
    return level.value.size() < max_fields || fail("is one field too many");
  }

  bool parse_error(size_t byte, const std::string& /*token*/,
                   const nlohmann::detail::exception& error) override {
    constexpr int number_overflow = 406;
    if (error.id == number_overflow) return fail("is too large a number");
    const bool encoding = std::string_view(error.what()).find("UTF-8") != std::string_view::npos;
    return fail(fmt::format("is not valid {} at byte {}", encoding ? "UTF-8" : "JSON", byte));
  }

 private:
  struct Level {
    Json value;
    std::optional<std::string> key;  // of the member being read
  };

  bool open(Json empty) {
    if (open_.size() == max_depth)
      return fail(fmt::format("is nested more than {} deep", max_depth));
    open_.push_back({.value = std::move(empty)});
    return true;
  }

  bool close() {
    Json finished = std::move(open_.back().value);
    open_.pop_back();
    return add(std::move(finished));
  }

  bool add(Json value) {
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (Level& level = open_.back(); level.key) {
      level.value[*level.key] = std::move(value);
      level.key.reset();
    } else {
      level.value.push_back(std::move(value));
    }
    return true;
  }

  bool fail(std::string_view problem) {
    std::string path;
    for (const Level& level : open_) {
      if (level.key) path += "." + printable(*level.key);
      if (level.value.is_array()) path += fmt::format("[{}]", level.value.size());
    }
    fault_ = fmt::format("{} {}.", path, problem);
    return false;
  }

  Json& root_;
  std::string& fault_;
  std::vector<Level> open_;
};

// As deep as max_depth. Digests are stored, so this form must never change.
// NOLINTNEXTLINE(misc-no-recursion)
void append_canonical(const Json& json, std::string& text) {
  if (json.is_object()) {
    std::map<std::string, const Json*> sorted;
    for (auto member = json.begin(); member != json.end(); ++member)
      sorted[member.key()] = &*member;
    text += '{';
    for (const auto& [key, value] : sorted) {
      text += Json(key).dump();
      append_canonical(*value, text);
    }
  } else if (json.is_array()) {
    text += '[';
    for (const Json& element : json) append_canonical(element, text);
  } else {
    text += json.dump();
  }
  text += ';';
}

}  // namespace

Body::Body(std::string_view text, std::initializer_list<std::string_view> fields) {
  StrictReader reader(json_, fault_);
  // The parser would take a NUL for the end of the text.
  if (const size_t nul = text.find('\0'); nul != std::string_view::npos) {
    fault_ = fmt::format(" is not valid JSON at byte {}.", nul + 1);
  } else if (!text.empty() && Json::sax_parse(text, &reader)) {
    Field(&json_, "", fault_).allow_only(fields);
  }
}

size_t Body::length_of(const std::string& key) const {
  return json_.contains(key) && json_[key].is_array() ? json_[key].size() : 0;
}

Result<> Body::check() const {
  if (fault_.empty()) return {};
  return Refused(Refusal{Error::bad_request,
                         fault_.starts_with('.') ? fault_.substr(1) : "The body" + fault_});
}

std::string Body::digest() const {
  std::string text;
  append_canonical(json_, text);
  return sha256_hex(text);
}

Response later_json_response(std::function<Json()> make) {
  return {.make_body = [make = std::move(make)] { return json_response(make()).body; }};
}

Response json_response(const Json& json, int32_t status) {
  // A content file's name need not be UTF-8.
  return {.status = status,
          .body = json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n"};
}

std::string timestamp(int64_t wall_ms) {
  const std::time_t seconds = divide_floor(wall_ms, 1000);
  std::tm utc{};
  gmtime_r(&seconds, &utc);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", utc.tm_year + 1900,
                     utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec,
                     wall_ms - seconds * 1000);
}

std::optional<int64_t> parse_timestamp(const std::string& text) {
  std::tm time{};
  const char* rest =
      strptime(text.c_str(), text.find('T') != std::string::npos ? "%FT%T" : "%F %T", &time);
  if (rest == nullptr) return std::nullopt;
  int64_t millis = 0;
  if (*rest == '.') {
    for (int64_t unit = 100; std::isdigit(static_cast<unsigned char>(*++rest)) != 0; unit /= 10)
      millis += unit * (*rest - '0');
  }
  std::tm zone{};
  if (strptime(rest, "%z", &zone) != text.c_str() + text.size()) return std::nullopt;
  const int day = time.tm_mday;
  const int64_t seconds = timegm(&time);
  // It would take February 30 for a day in March.
  if (time.tm_mday != day) return std::nullopt;
  return (seconds - zone.tm_gmtoff) * 1000 + millis;
}

}  // namespace troupe::api
