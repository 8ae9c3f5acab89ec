#include <CLI/CLI.hpp>

#include "client_stub/bots/conform/conform.h"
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

int run(int argc, char** argv) {
  CLI::App app("Plays many characters on a Troupe server, to test it.", "troupe-bots");
  app.set_version_flag("--version", fmt::format("troupe-bots {}", version()));
  app.require_subcommand(1);
  TargetFlags flags;
  ConformOptions conform;
  add_target_flags(add_conform(app, conform), flags);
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
  return run_conform(*target, conform);
}

}  // namespace
}  // namespace troupe::bots

int main(int argc, char** argv) {
  return troupe::bots::run(argc, argv);
}
