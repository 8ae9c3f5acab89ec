#include <CLI/CLI.hpp>

#include "client_stub/cli/program.h"
#include "shared/core/version.h"

namespace {

using troupe::cli::Settings;

void add_login_flags(CLI::App& app, Settings& settings) {
  app.add_option("--server", settings.server, "With tls://, ws:// or wss:// before it if need be")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  app.add_option("--character", settings.character, "Who to play; created on first use")
      ->type_name("NAME");
  CLI::Option* identity =
      app.add_option("--identity", settings.identity_file, "A guest's secret; created if absent")
          ->type_name("FILE");
  app.add_option("--token", settings.token, "Log in with a token instead of as a guest")
      ->type_name("JWT")
      ->excludes(identity);
  app.add_option("--ca-file", settings.ca_file, "Trust these authorities for TLS")
      ->type_name("FILE");
  app.add_flag("--insecure", settings.insecure, "Do not check the server's certificate");
  app.add_flag("--json", settings.json, "Print one JSON object on joining, and one for each line");
  app.add_flag("--list", settings.list, "Print the account's characters, and exit");
}

void add_creation_flags(CLI::App& app, Settings& settings) {
  const auto add = [&](const char* flag, auto& value, const char* type, const char* help) {
    return app.add_option(flag, value, help)->type_name(type)->group("For a new character");
  };
  add("--template", settings.template_key, "KEY", "Start from this instead of the default");
  add("--stat", settings.stats, "KEY=N", "Own stats, as in str=40,dex=30,int=10")->delimiter(',');
  add("--skill", settings.skills, "KEY=N", "Own skills, as in tactics=50")->delimiter(',');
  add("--look", settings.looks, "KEY=OPTION", "Own looks, as in hair=long")->delimiter(',');
  add("--color", settings.colors, "PART=RRGGBB", "Colours of body parts")->delimiter(',');
  add("--scale", settings.scale, "N", "Height, where the body has a range");
  add("--seed", settings.seed, "N", "Picks the looks that are left open");
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Plays one character on a Troupe server, by one command a line; try `help`.",
               "troupe-client");
  app.set_version_flag("--version", "troupe-client " + std::string(troupe::version()));
  Settings settings;
  add_login_flags(app, settings);
  add_creation_flags(app, settings);
  try {
    app.parse(argc, argv);
    const bool names_account = !settings.identity_file.empty() || !settings.token.empty();
    if (app.count("--character") == 0 && !(settings.list && names_account)) {
      throw CLI::RequiredError("--character");
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : troupe::cli::exit_usage;
  }
  return troupe::cli::run_client(settings);
}
