#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "tests/sim/simulator.h"

namespace troupe::sim {
namespace {

std::string& last_words() {
  static std::string words;
  return words;
}

void say_last_words(int signal) {
  [[maybe_unused]] const ssize_t written =
      write(STDERR_FILENO, last_words().data(), last_words().size());
  (void)std::signal(signal, SIG_DFL);
  (void)std::raise(signal);
}

}  // namespace

std::string describe(const RunOptions& options, const Failure& failure) {
  const std::string plant =
      options.plant == Plant::none
          ? ""
          : fmt::format(" --plant {}", plant_names.at(static_cast<size_t>(options.plant)));
  return fmt::format(
      "seed {0} failed `{1}`: {2}\n  replay: troupe_sim --seeds {0}{3}{4}{5} --verbose\n",
      options.seed, failure.check, failure.detail,
      options.staff       ? " --staff"
      : options.saltmarsh ? " --saltmarsh"
                          : "",
      options.cluster ? " --cluster" : "", plant);
}

void name_on_crash(const RunOptions& options) {
  last_words() = describe(options, {"alive", "the process died"});
  (void)std::signal(SIGABRT, say_last_words);
#ifndef __SANITIZE_ADDRESS__  // its own report says more
  (void)std::signal(SIGSEGV, say_last_words);
#endif
}

}  // namespace troupe::sim
