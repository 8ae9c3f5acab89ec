#include "shared/core/utf8.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

namespace troupe {
namespace {

struct Decoded {
  uint32_t code_point = 0;
  size_t bytes = 0;  // 0 if the text does not start with a valid sequence
};

Decoded decode_first(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text.front());
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xc2 || lead > 0xf4) return {};
  const size_t bytes = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (text.size() < bytes) return {};
  uint32_t code_point = lead & (0x7fU >> bytes);
  for (size_t index = 1; index < bytes; ++index) {
    const auto next = static_cast<uint8_t>(text[index]);
    if ((next & 0xc0) != 0x80) return {};
    code_point = code_point << 6 | (next & 0x3f);
  }
  const bool overlong = (bytes == 3 && code_point < 0x800) || (bytes == 4 && code_point < 0x10000);
  const bool surrogate = code_point >= 0xd800 && code_point <= 0xdfff;
  if (overlong || surrogate || code_point > 0x10ffff) return {};
  return {code_point, bytes};
}

bool is_control(uint32_t point) {
  return point < 0x20 || (point >= 0x7f && point < 0xa0) || (point >= 0x200b && point <= 0x200f) ||
         (point >= 0x2028 && point <= 0x202e) || (point >= 0x2060 && point <= 0x2069) ||
         point == 0x061c || point == 0xfeff;
}

}  // namespace

bool is_valid_utf8(std::string_view text) {
  while (!text.empty()) {
    const size_t bytes = decode_first(text).bytes;
    if (bytes == 0) return false;
    text.remove_prefix(bytes);
  }
  return true;
}

std::string printable(std::string_view text, size_t max_characters) {
  const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~'; };
  if (text.size() <= max_characters && std::all_of(text.begin(), text.end(), is_plain))
    return std::string(text);
  std::string safe;
  for (size_t count = 0; !text.empty(); ++count) {
    if (count == max_characters) return safe + "...";
    const Decoded first = decode_first(text);
    if (first.bytes == 0) {
      safe += fmt::format("\\x{:02x}", static_cast<uint8_t>(text.front()));
    } else if (is_control(first.code_point)) {
      safe += fmt::format("\\u{:04x}", first.code_point);
    } else {
      safe += text.substr(0, first.bytes);
    }
    text.remove_prefix(first.bytes == 0 ? 1 : first.bytes);
  }
  return safe;
}

}  // namespace troupe
