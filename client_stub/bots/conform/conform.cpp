#include "client_stub/bots/conform/conform.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cstdio>

#include "client_stub/bots/conform/scene.h"
#include "shared/core/utf8.h"

namespace troupe::bots {
namespace {

enum class Verdict : uint8_t { pass, fail, skip };
constexpr std::array verdict_names = {"pass", "fail", "skip"};
constexpr size_t max_message_bytes = 400;

struct Finding {
  std::string_view name;
  Verdict verdict = Verdict::pass;
  std::string message;
};

std::vector<Check> all_checks() {
  std::vector<Check> checks;
  for (const auto group : {session_checks, presence_checks, item_checks}) {
    for (const Check& check : group()) checks.push_back(check);
  }
  return checks;
}

Finding run_check(const Check& check, Scene& scene) {
  Finding finding{check.name, Verdict::pass, std::string(check.claim)};
  try {
    check.run(scene);
    scene.require_unbroken();
  } catch (const Skipped& why) {
    finding = {check.name, Verdict::skip, why.what()};
  } catch (const Failure& why) {
    finding = {check.name, Verdict::fail, why.what()};
  }
  try {
    scene.clear_up();
  } catch (const Failure& why) {
    if (finding.verdict != Verdict::fail) finding = {check.name, Verdict::fail, why.what()};
  }
  return finding;
}

// Every check needs a login, so without one each would only wait to say the same.
std::optional<std::string> obstacle_to_login(Scene& scene) {
  try {
    scene.enter(Role::actor);
    scene.clear_up();
    return std::nullopt;
  } catch (const Failure& why) {
    return why.what();
  }
}

ptrdiff_t count_of(const std::vector<Finding>& findings, Verdict verdict) {
  return std::count_if(findings.begin(), findings.end(),
                       [&](const Finding& finding) { return finding.verdict == verdict; });
}

void print_line(const Finding& finding) {
  const char* verdict = finding.verdict == Verdict::fail
                            ? "FAIL"
                            : verdict_names.at(static_cast<size_t>(finding.verdict));
  fmt::print("{}  {:<20} {}\n", verdict, finding.name,
             printable(finding.message, max_message_bytes));
  std::fflush(stdout);
}

void print_json(const std::vector<Finding>& findings) {
  nlohmann::ordered_json report = {{"ok", count_of(findings, Verdict::fail) == 0},
                                   {"passed", count_of(findings, Verdict::pass)},
                                   {"failed", count_of(findings, Verdict::fail)},
                                   {"skipped", count_of(findings, Verdict::skip)}};
  for (const Finding& finding : findings) {
    report["checks"].push_back({{"name", finding.name},
                                {"ok", finding.verdict != Verdict::fail},
                                {"result", verdict_names.at(static_cast<size_t>(finding.verdict))},
                                {"message", finding.message}});
  }
  fmt::print("{}\n", report.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace

std::vector<std::string> conformance_check_names() {
  std::vector<std::string> names;
  for (const Check& check : all_checks()) names.emplace_back(check.name);
  return names;
}

int run_conform(const Target& target, const ConformOptions& options) {
  std::vector<Finding> findings;
  const auto report = [&](Finding finding) {
    if (!options.json) print_line(finding);
    findings.push_back(std::move(finding));
  };
  Scene first(target, options);
  if (const std::optional<std::string> obstacle = obstacle_to_login(first)) {
    report({"login", Verdict::fail, *obstacle});
  } else {
    for (const Check& check : all_checks()) {
      const std::vector<std::string>& chosen = options.checks;
      if (!chosen.empty() && std::count(chosen.begin(), chosen.end(), check.name) == 0) continue;
      Scene scene(target, options);
      report(run_check(check, scene));
    }
  }
  if (options.json) {
    print_json(findings);
  } else {
    fmt::print("{} passed, {} failed, {} skipped\n", count_of(findings, Verdict::pass),
               count_of(findings, Verdict::fail), count_of(findings, Verdict::skip));
  }
  return count_of(findings, Verdict::fail) == 0 ? 0 : 1;
}

}  // namespace troupe::bots
