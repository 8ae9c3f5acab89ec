#include <CLI/CLI.hpp>

#include "client_stub/bots/conform/conform.h"
#include "client_stub/load/load.h"
#include "shared/core/version.h"

namespace troupe::bots {
namespace {

constexpr int exit_usage = 2;

void add_target_flags(CLI::App& command, TargetFlags& flags) {
  command.add_option("--server", flags.server, "With tls://, ws:// or wss:// before it if need be")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  command
      .add_option("--token-file", flags.token_file,
                  "Login tokens, one a line, that the bots use in turn; without it they are guests")
      ->type_name("FILE");
  command.add_option("--ca-file", flags.ca_file, "Trust these authorities for TLS")
      ->check(CLI::ExistingFile.description(""))
      ->type_name("FILE");
  command.add_flag("--insecure", flags.insecure, "Do not check the server's certificate");
}

CLI::App& add_conform(CLI::App& app, ConformOptions& options) {
  CLI::App& command = *app.add_subcommand("conform", "Check a running server, as ordinary clients");
  command.add_flag("--json", options.json, "Print one JSON object");
  command.add_option("--check", options.checks, "Run only these checks")
      ->check(CLI::IsMember(conformance_check_names()).description(""))
      ->delimiter(',')
      ->type_name("NAME,...");
  command.add_option("--template", options.template_key, "Play this instead of the default")
      ->type_name("KEY");
  command.add_option("--command-burst", options.command_burst, "The server's setting of that name")
      ->check(CLI::Range(1, 2000).description(""))
      ->type_name("N")
      ->capture_default_str();
  command.add_option("--wait-seconds", options.wait_s, "The longest wait for any one answer")
      ->check(CLI::Range(1, 600).description(""))
      ->type_name("N")
      ->capture_default_str();
  return command;
}

CLI::App& add_load(CLI::App& app, load::LoadOptions& options) {
  CLI::App& command = *app.add_subcommand("load", "Play a workload, and report what it costs");
  const auto add_number = [&](const char* flag, int32_t& value, int32_t least, int32_t most,
                              const char* help) {
    command.add_option(flag, value, help)
        ->check(CLI::Range(least, most).description(""))
        ->type_name("N")
        ->capture_default_str();
  };
  command.add_option("--scenario", options.scenario, "What the bots do")
      ->check(CLI::IsMember(load::scenario_names()))
      ->type_name("NAME")
      ->capture_default_str();
  command.add_option("--template", options.own_template, "Play this instead of the scenario's")
      ->type_name("KEY");
  add_number("--bots", options.bots, 1, load::max_bots, "How many; each stores a new character");
  add_number("--seconds", options.seconds, 1, 86'400, "How long to measure");
  add_number("--warm-up-seconds", options.warm_up_seconds, 0, 3600, "How long to play before that");
  add_number("--active-percent", options.active_percent, 0, 100, "The rest stand and watch");
  add_number("--replicas", options.replicas, 50, load::max_bots, "The rest do not decode frames");
  command.add_flag("--datagrams", options.datagrams, "Take frames and send inputs by UDP");
  command.add_option("--seed", options.seed, "Of what the bots do")
      ->type_name("N")
      ->capture_default_str();
  command.add_flag("--json", options.json, "Print one JSON object");
  return command;
}

int run(int argc, char** argv) {
  CLI::App app("Plays many characters on a Troupe server, to test it.", "troupe-bots");
  app.set_version_flag("--version", fmt::format("troupe-bots {}", version()));
  app.require_subcommand(1);
  TargetFlags flags;
  ConformOptions conform;
  add_target_flags(add_conform(app, conform), flags);
  load::LoadOptions workload;
  add_target_flags(add_load(app, workload), flags);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_usage;
  }
  const Result<Target> target = Target::open(flags);
  if (!target) {
    fmt::print(stderr, "troupe-bots: {}\n", target.error().message);
    return exit_usage;
  }
  if (app.got_subcommand("load")) {
    return load::run_load([&](size_t number) { return target->bot(number); }, workload);
  }
  return run_conform(*target, conform);
}

}  // namespace
}  // namespace troupe::bots

int main(int argc, char** argv) {
  return troupe::bots::run(argc, argv);
}
