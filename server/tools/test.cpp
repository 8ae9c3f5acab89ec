#include <cstdio>

#include "server/authoring/load.h"
#include "server/rehearsal/rehearsal.h"
#include "server/tools/tools.h"
#include "shared/core/utf8.h"

namespace troupe {
namespace {

constexpr size_t max_shown_characters = 2000;

void print_result(const TestResult& result, bool verbose) {
  const bool passed = result.failure.empty();
  if (!result.name.empty())
    fmt::print("{} {} ({} ms)\n", passed ? "ok  " : "FAIL",
               printable(result.name, max_shown_characters), result.time_us / 1000);
  if (!passed)
    fmt::print("     {}:{}: {}\n", result.file, result.line,
               printable(result.failure, max_shown_characters));
  if (passed && !verbose) return;
  for (const std::string& line : result.log)
    fmt::print("     log: {}\n", printable(line, max_shown_characters));
}

}  // namespace

int run_test(const TestOptions& options) {
  const LoadedContent loaded = load_content_folder(options.folder);
  for (const Diagnostic& error : loaded.errors) fmt::print(stderr, "{}\n", describe(error));
  if (!loaded.pack) return exit_failed;
  const Result<std::vector<SourceFile>> files = read_lua_files(options.folder, "tests");
  if (!files) {
    fmt::print(stderr, "troupe test: {}\n", files.error().message);
    return exit_failed;
  }
  std::vector<ScriptFile> tests;
  for (const auto& [path, text] : *files) tests.push_back({path, text});
  size_t passed = 0;
  size_t failed = 0;
  rehearse(*loaded.pack, tests, {options.filter, options.seed}, [&](const TestResult& result) {
    ++(result.failure.empty() ? passed : failed);
    print_result(result, options.verbose);
  });
  if (passed + failed == 0) {
    fmt::print(stderr, "troupe test: {}.\n",
               tests.empty() ? "the pack has no tests/*.lua" : "no test was chosen");
    return exit_failed;
  }
  fmt::print("{} passed, {} failed.\n", passed, failed);
  return failed == 0 ? exit_ok : exit_failed;
}

}  // namespace troupe
