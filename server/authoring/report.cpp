#include "server/authoring/report.h"

#include <algorithm>
#include <numeric>

#include "shared/core/utf8.h"

namespace troupe {

std::string describe(const Diagnostic& diagnostic) {
  const std::string file = printable(diagnostic.file, 1024);
  if (file.empty()) return diagnostic.message;
  if (diagnostic.line == 0) return fmt::format("{}: {}", file, diagnostic.message);
  return fmt::format("{}:{}: {}", file, diagnostic.line, diagnostic.message);
}

namespace authoring {
namespace {

std::string lower_case(std::string_view word) {
  std::string lower(word);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

// Insertions, deletions, substitutions and swaps of neighbours each count one.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> older(to.size() + 1);
  std::vector<size_t> above(to.size() + 1);
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= from.size(); ++i) {
    older.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      const size_t substitution = above[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      row[j] = std::min({substitution, above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

void Report::error(Place place, std::string message) {
  if (!full()) errors_.emplace(place.file, place.line, std::move(message));
}

void Report::warn(Place place, std::string message) {
  if (warnings_.size() >= max_diagnostics) return;
  warnings_.emplace(place.file, place.line, std::move(message));
}

std::vector<Diagnostic> Report::listed(const Entries& entries, std::string_view noun) {
  std::vector<Diagnostic> diagnostics;
  diagnostics.reserve(entries.size() + 1);
  for (const auto& [file, line, message] : entries) diagnostics.push_back({file, line, message});
  if (entries.size() >= max_diagnostics) {
    diagnostics.push_back({.message = fmt::format("Stopped after {} {}.", max_diagnostics, noun)});
  }
  return diagnostics;
}

std::vector<Diagnostic> Report::errors() const {
  return listed(errors_, "errors");
}

std::vector<Diagnostic> Report::warnings() const {
  return listed(warnings_, "warnings");
}

std::string suggestion(std::string_view word, std::span<const std::string_view> candidates) {
  if (word.size() > max_key_bytes) return {};
  const std::string typed = lower_case(word);
  const size_t allowed = std::max<size_t>(1, (typed.size() + 1) / 3);
  size_t least = allowed + 2;
  std::string_view best;
  for (const std::string_view candidate : candidates) {
    const std::string known = lower_case(candidate);
    const auto [shorter, longer] = std::minmax({typed.size(), known.size()});
    size_t distance = longer - shorter <= allowed ? edit_distance(typed, known) : least;
    if (distance > allowed) {
      // "strength" for "str", or "walk" for "walk_fwd", ranks after any slip of the fingers.
      const bool same_start = shorter >= 3 && typed.compare(0, shorter, known, 0, shorter) == 0;
      distance = same_start ? allowed + 1 : least;
    }
    if (distance >= least) continue;
    least = distance;
    best = candidate;
  }
  return best.empty() ? std::string() : fmt::format(" Did you mean \"{}\"?", printable(best));
}

std::string short_list(std::span<const std::string> words, size_t most) {
  std::string list;
  for (size_t index = 0; index < std::min(most, words.size()); ++index) {
    if (index > 0) list += ", ";
    list += words[index];
  }
  if (words.size() > most) list += fmt::format(" and {} more", words.size() - most);
  return list;
}

}  // namespace authoring
}  // namespace troupe
