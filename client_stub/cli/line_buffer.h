#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "shared/core/result.h"

namespace troupe::cli {

inline constexpr size_t max_line_bytes = size_t{64} << 10;

// Cuts input into lines. One that is too long is not kept, and comes out as a refusal.
class LineBuffer {
 public:
  void add(std::string_view bytes) {
    for (const char byte : bytes) {
      if (byte == '\n') {
        end_line();
      } else if (++length_ <= max_line_bytes) {
        partial_ += byte;
      }
    }
  }

  // The last line needs no newline.
  void end_input() {
    if (length_ > 0) end_line();
    ended_ = true;
  }
  bool ended() const { return ended_; }

  std::optional<Result<std::string>> take() {
    if (lines_.empty()) return std::nullopt;
    Result<std::string> line = std::move(lines_.front());
    lines_.pop_front();
    return line;
  }

 private:
  void end_line() {
    if (length_ <= max_line_bytes) {
      lines_.emplace_back(partial_);
    } else {
      lines_.emplace_back(refuse(Error::too_large, "The line has {} bytes; the limit is {}.",
                                 length_, max_line_bytes));
    }
    partial_.clear();
    length_ = 0;
  }

  std::deque<Result<std::string>> lines_;
  std::string partial_;
  size_t length_ = 0;
  bool ended_ = false;
};

}  // namespace troupe::cli
