#pragma once

#include <string>
#include <string_view>

namespace troupe {

std::string sha256_hex(std::string_view bytes);
// 256 random bits, in hex.
std::string new_secret();

}  // namespace troupe
