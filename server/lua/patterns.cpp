#include "server/lua/patterns.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <vector>

namespace troupe::lua {
namespace {

// Past these Lua gives up with an error.
constexpr int max_choices_open = 200;
constexpr size_t max_captures = 32;

bool is_of_class(unsigned char letter, unsigned char name) {
  int is = 0;
  switch (std::tolower(name)) {
    case 'a':
      is = std::isalpha(letter);
      break;
    case 'c':
      is = std::iscntrl(letter);
      break;
    case 'd':
      is = std::isdigit(letter);
      break;
    case 'g':
      is = std::isgraph(letter);
      break;
    case 'l':
      is = std::islower(letter);
      break;
    case 'p':
      is = std::ispunct(letter);
      break;
    case 's':
      is = std::isspace(letter);
      break;
    case 'u':
      is = std::isupper(letter);
      break;
    case 'w':
      is = std::isalnum(letter);
      break;
    case 'x':
      is = std::isxdigit(letter);
      break;
    case 'z':
      is = letter == 0 ? 1 : 0;
      break;
    default:
      return letter == name;
  }
  return (is != 0) != (std::isupper(name) != 0);
}

// `set` is what lies between the brackets.
bool is_in_set(unsigned char letter, std::string_view set) {
  const bool negated = set.starts_with('^');
  for (size_t at = negated ? 1 : 0; at < set.size(); ++at) {
    const auto first = static_cast<unsigned char>(set[at]);
    bool found = first == letter;
    if (first == '%' && at + 1 < set.size()) {
      found = is_of_class(letter, set[++at]);
    } else if (at + 2 < set.size() && set[at + 1] == '-') {
      at += 2;
      found = first <= letter && letter <= static_cast<unsigned char>(set[at]);
    }
    if (found) return !negated;
  }
  return negated;
}

// The part at the start of a pattern that stands for one character. Empty if it is malformed.
std::string_view first_atom(std::string_view pattern) {
  if (pattern.starts_with('%')) return pattern.substr(0, pattern.size() > 1 ? 2 : 0);
  if (!pattern.starts_with('[')) return pattern.substr(0, 1);
  const size_t first = pattern.starts_with("[^") ? 2 : 1;
  for (size_t at = first; at < pattern.size(); at += pattern[at] == '%' ? 2 : 1) {
    if (pattern[at] == ']' && at > first) return pattern.substr(0, at + 1);
  }
  return {};
}

// NOLINTBEGIN(misc-no-recursion): as deep as max_choices_open
class Walk {
 public:
  using End = std::optional<size_t>;

  Walk(std::string_view subject, int64_t most) : subject_(subject), most_(most) {}

  int64_t steps() const { return steps_; }
  // The search has run out of steps, or has come to where Lua raises an error.
  bool is_over() const { return failed_ || steps_ > most_; }

  End attempt(size_t at, std::string_view pattern) {
    const std::vector<Capture> before = captures_;
    steps_ += 1 + std::ssize(before);
    failed_ |= ++depth_ > max_choices_open + 1;
    const End end = follow(at, pattern);
    --depth_;
    captures_ = before;
    return end;
  }

 private:
  struct Capture {
    size_t start = 0;
    bool is_position = false;  // which no text repeats
    End end;
  };

  End fail() {
    failed_ = true;
    return std::nullopt;
  }

  bool fits(std::string_view atom, unsigned char letter) {
    steps_ += std::ssize(atom);
    if (atom[0] == '%') return is_of_class(letter, atom[1]);
    if (atom[0] == '[') return is_in_set(letter, atom.substr(1, atom.size() - 2));
    return atom[0] == '.' || static_cast<unsigned char>(atom[0]) == letter;
  }
  bool fits_at(std::string_view atom, size_t at) {
    return !is_over() && at < subject_.size() && fits(atom, subject_[at]);
  }

  End follow(size_t start, std::string_view pattern) {
    End at = start;
    while (at && !pattern.empty()) {
      if (is_over()) return std::nullopt;
      if (pattern == "$") return *at == subject_.size() ? at : std::nullopt;
      if (take_fixed(at, pattern)) continue;
      const std::string_view atom = first_atom(pattern);
      if (atom.empty()) return fail();
      pattern.remove_prefix(atom.size());
      steps_ += std::ssize(atom);
      const char count = pattern.empty() ? '1' : pattern[0];
      if (std::string_view("*+-?").find(count) == std::string_view::npos) {
        at = fits_at(atom, *at) ? End(*at + 1) : std::nullopt;
        continue;
      }
      pattern.remove_prefix(1);
      if (!fits_at(atom, *at)) {
        if (count == '+') return std::nullopt;
      } else if (count != '?') {
        return count == '-' ? shortest(*at, atom, pattern)
                            : longest(*at + (count == '+' ? 1 : 0), atom, pattern);
      } else if (const End with = attempt(*at + 1, pattern)) {
        return with;
      }
    }
    return at;
  }

  End shortest(size_t at, std::string_view atom, std::string_view rest) {
    for (;; ++at) {
      if (const End end = attempt(at, rest)) return end;
      if (!fits_at(atom, at)) return std::nullopt;
    }
  }

  End longest(size_t least, std::string_view atom, std::string_view rest) {
    size_t at = least;
    while (fits_at(atom, at)) ++at;
    for (; !is_over(); --at) {
      if (const End end = attempt(at, rest); end || at == least) return end;
    }
    return std::nullopt;
  }

  // Takes an item that can match in one way only, if the pattern starts with one.
  bool take_fixed(End& at, std::string_view& pattern) {
    size_t length = 1;
    if (pattern[0] == '(') {
      captures_.push_back({*at, pattern.starts_with("()")});
      failed_ |= captures_.size() > max_captures;
    } else if (pattern[0] == ')') {
      const auto open = std::find_if(captures_.rbegin(), captures_.rend(),
                                     [](const Capture& capture) { return !capture.end; });
      open != captures_.rend() ? open->end = at : fail();
    } else if (pattern.starts_with("%b")) {
      length = 4;
      at = pattern.size() < length ? fail() : balanced(*at, pattern[2], pattern[3]);
    } else if (pattern.starts_with("%f")) {
      const std::string_view set = first_atom(pattern.substr(2));
      length = 2 + set.size();
      at = set.starts_with('[') ? frontier(*at, set) : fail();
    } else if (pattern[0] == '%' && pattern.size() > 1 &&
               std::isdigit(static_cast<unsigned char>(pattern[1])) != 0) {
      length = 2;
      at = repeated(*at, static_cast<size_t>(pattern[1] - '1'));
    } else {
      return false;
    }
    ++steps_;
    pattern.remove_prefix(std::min(length, pattern.size()));
    return true;
  }

  End balanced(size_t at, char opening, char closing) {
    if (at >= subject_.size() || subject_[at] != opening) return std::nullopt;
    for (int64_t open = 1; ++at < subject_.size(); ++steps_) {
      if (subject_[at] != closing) {
        open += subject_[at] == opening ? 1 : 0;
      } else if (--open == 0) {
        return at + 1;
      }
    }
    return std::nullopt;
  }

  End frontier(size_t at, std::string_view set) {
    const bool crosses = !fits(set, at > 0 ? subject_[at - 1] : '\0') &&
                         fits(set, at < subject_.size() ? subject_[at] : '\0');
    return crosses ? End(at) : std::nullopt;
  }

  End repeated(size_t at, size_t index) {
    if (index >= captures_.size() || !captures_[index].end) return fail();
    const auto& [start, is_position, end] = captures_[index];
    const std::string_view text = subject_.substr(start, *end - start);
    steps_ += std::ssize(text);
    return !is_position && subject_.substr(at).starts_with(text) ? End(at + text.size())
                                                                 : std::nullopt;
  }

  std::string_view subject_;
  int64_t most_;
  int64_t steps_ = 0;
  int depth_ = 0;
  bool failed_ = false;
  std::vector<Capture> captures_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

int64_t steps_to_match(std::string_view subject, size_t start, std::string_view pattern,
                       bool anchored, Search search, int64_t most) {
  Walk walk(subject, most);
  Walk::End last_end;
  for (size_t at = start; at <= subject.size() && !walk.is_over();) {
    const Walk::End end = walk.attempt(at, pattern);
    if (anchored || (end && search == Search::first)) break;
    if (end && end != last_end) {
      at = *end;
      last_end = end;
    } else {
      ++at;
    }
  }
  return walk.steps();
}

}  // namespace troupe::lua
