#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <exception>
#include <span>

#include "tests/sim/simulator.h"

namespace troupe::sim {
namespace {

void print_usage() {
  fmt::print(stderr,
             "usage: troupe_sim --seeds FROM[..TO] [--saltmarsh | --staff] [--cluster] "
             "[--plant BUG] [--verbose]\nbugs:");
  for (const std::string_view name : std::span(plant_names).subspan(1))
    fmt::print(stderr, " {}", name);
  fmt::print(stderr, "\n");
}

struct Arguments {
  RunOptions first;
  std::optional<uint64_t> last_seed;
};

std::optional<uint64_t> parse_seed(std::string_view text) {
  uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seed);
  return error == std::errc() && end == text.end() ? std::optional(seed) : std::nullopt;
}

bool parse_seeds(std::string_view text, Arguments& arguments) {
  const size_t dots = text.find("..");
  const std::optional<uint64_t> first = parse_seed(text.substr(0, dots));
  arguments.first.seed = first.value_or(0);
  arguments.last_seed = dots == std::string_view::npos ? first : parse_seed(text.substr(dots + 2));
  return first && first <= arguments.last_seed;
}

bool parse_plant(std::string_view text, Arguments& arguments) {
  const auto* name = std::find(plant_names.begin(), plant_names.end(), text);
  arguments.first.plant = static_cast<Plant>(name - plant_names.begin());
  return name != plant_names.end();
}

bool parse(std::span<char*> words, Arguments& arguments) {
  RunOptions& options = arguments.first;
  const std::map<std::string_view, bool*> switches = {{"--verbose", &options.verbose},
                                                      {"--saltmarsh", &options.saltmarsh},
                                                      {"--staff", &options.staff},
                                                      {"--cluster", &options.cluster}};
  for (size_t index = 0; index < words.size(); ++index) {
    const std::string_view flag = words[index];
    if (switches.contains(flag)) {
      *switches.at(flag) = true;
      continue;
    }
    if (++index == words.size()) return false;
    const bool understood = (flag == "--seeds" && parse_seeds(words[index], arguments)) ||
                            (flag == "--plant" && parse_plant(words[index], arguments));
    if (!understood) return false;
  }
  return arguments.last_seed.has_value();
}

int run_seeds(const Arguments& arguments) {
  // A crash must not swallow the end of the trace.
  (void)std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  Tally tally;
  uint64_t passed = 0;
  uint64_t failed = 0;
  for (RunOptions options = arguments.first;; ++options.seed) {
    name_on_crash(options);
    const RunReport report = simulate(options);
    for (const auto& [what, times] : report.tally) tally[what] += times;
    if (report.failure) fmt::print("{}", describe(options, *report.failure));
    ++(report.failure ? failed : passed);
    if (options.seed == arguments.last_seed) break;
  }
  for (const auto& [what, times] : tally) fmt::print("{:>10}  {}\n", times, what);
  fmt::print("{} seeds passed, {} failed\n", passed, failed);
  return failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace troupe::sim

int main(int argc, char** argv) try {
  troupe::sim::Arguments arguments;
  if (troupe::sim::parse(std::span(argv, argc).subspan(1), arguments))
    return troupe::sim::run_seeds(arguments);
  troupe::sim::print_usage();
  return 2;
} catch (const std::exception& error) {
  (void)std::fputs(error.what(), stderr);
  std::abort();  // which names the seed
}
