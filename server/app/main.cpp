#include <CLI/CLI.hpp>
#include <unistd.h>

#include <memory>

#include "server/app/content_loader.h"
#include "server/app/serve.h"
#include "server/tools/tools.h"
#include "shared/core/version.h"

namespace troupe {
namespace {

// Each add_ function declares one subcommand, which sets the exit code when it has run.
template <class Options>
Options& on_run(CLI::App& command, int& exit_code, int (*run)(const Options&)) {
  const auto options = std::make_shared<Options>();
  command.callback([options, &exit_code, run] { exit_code = run(*options); });
  return *options;
}

int run_serve(const SettingSources& given) {
  SettingSources sources = given;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (equals != std::string_view::npos)
      sources.environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  const Result<Settings> settings = resolve_settings(sources);
  if (settings) return serve(*settings);
  fmt::print(stderr, "troupe: {}\n", settings.error().message);
  return exit_usage;
}

void add_serve(CLI::App& app, int& exit_code) {
  CLI::App& command = *app.add_subcommand("serve", "Run the server");
  command.footer(
      "Each is also a variable (TROUPE_TLS_CERT) and a key of the config file (tls_cert).\n"
      "A flag wins over a variable, and a variable over the file. SIGHUP reloads the content.");
  auto& sources = on_run(command, exit_code, run_serve);
  command.add_option("--config", sources.config_file, "A TOML file of these settings")
      ->type_name("FILE");
  for (const Setting& setting : all_settings()) {
    std::vector<std::string>& texts = sources.flags[setting.name];
    if (setting.kind == Setting::Kind::toggle) {
      command.add_flag("--" + setting.name, texts, setting.help);
      continue;
    }
    const std::string help = setting.initial.empty()
                                 ? setting.help
                                 : fmt::format("{} [{}]", setting.help, setting.initial);
    command.add_option("--" + setting.name, texts, help)
        ->type_name(setting.value_name)
        ->allow_extra_args(false);
  }
}

void add_content_tools(CLI::App& app, int& exit_code) {
  CLI::App& init = *app.add_subcommand("init", "Write the built-in pack out, to edit");
  auto& writing = on_run(init, exit_code, run_init);
  init.add_option("DIR", writing.folder, "Nothing in it is overwritten")->required();
  init.add_option("--example", writing.example, "Write this game instead: saltmarsh")
      ->type_name("NAME");

  CLI::App& test = *app.add_subcommand("test", "Run a pack's tests/*.lua on the real engine");
  auto& testing = on_run(test, exit_code, run_test);
  test.add_option("DIR", testing.folder, "The pack")->required();
  test.add_option("--only", testing.filter, "Only tests with this in their name or file")
      ->type_name("TEXT");
  test.add_option("--seed", testing.seed, "For all that is random [1]")->type_name("N");
  test.add_flag("--verbose", testing.verbose, "Print the log of tests that pass too");

  // An empty group keeps it out of the help.
  CLI::App& compile = *app.add_subcommand(compile_command)->group("");
  compile.add_option("DIR", on_run(compile, exit_code, run_compile))->required();

  CLI::App& check = *app.add_subcommand("check", "Validate a content pack");
  auto& checking = on_run(check, exit_code, run_check);
  check.add_option("DIR", checking.folder, "The pack; by default the built-in one");
  check.add_flag("--json", checking.json, "Print JSON");

  CLI::App& look =
      *app.add_subcommand("look", "Derive an appearance and an activity, with no server");
  auto& looking = on_run(look, exit_code, run_look);
  look.add_option("--content", looking.content_folder, "The pack; by default the built-in one")
      ->type_name("DIR");
  look.add_option("--body", looking.body, "The body")->type_name("KEY")->required();
  look.add_option("--wear", looking.wear, "What it wears")
      ->type_name("ITEM[@SLOT][:CONDITION],...")
      ->delimiter(',');
  look.add_option("--state", looking.state, "The body's state")->type_name("KEY");
  look.add_option_function<uint64_t>(
          "--seed", [&looking](uint64_t seed) { looking.seed = seed; }, "Picks the body's choices")
      ->type_name("N");
  look.add_option("--speed", looking.speed_m_s, "How fast it moves")->type_name("M_PER_S");
  look.add_option("--direction", looking.direction,
                  "Which way, from its facing: fwd, fwd_left, left, ...")
      ->type_name("DIR");
  look.add_option("--stance", looking.stance, "stand, crouch or prone")->type_name("S");
  look.add_flag("--json", looking.json, "Print JSON");

  CLI::App& import = *app.add_subcommand("import", "Print a glTF model as a body, in content TOML");
  auto& importing = on_run(import, exit_code, run_import);
  import.add_option("MODEL", importing.model_file, "A .glb or .gltf file")->required();
  import.add_option("--key", importing.key, "The key of the new body")
      ->type_name("KEY")
      ->required();
  import.add_flag("--json", importing.json, "Print a summary as JSON");
}

void add_data_folder(CLI::App& command, std::string& folder) {
  command.add_option("--data", folder, "The folder of the database [data]")
      ->type_name("DIR")
      ->envname("TROUPE_DATA");
}

void add_data_tools(CLI::App& app, int& exit_code) {
  CLI::App& audit = *app.add_subcommand(
      "audit", "Prove that every item is in one place, and that the ledger agrees");
  auto& auditing = on_run(audit, exit_code, run_audit);
  add_data_folder(audit, auditing.data_folder);
  audit.add_option("--database", auditing.database_url, "A PostgreSQL database, instead")
      ->type_name("URL")
      ->envname("TROUPE_DATABASE");
  audit.add_flag("--json", auditing.json, "Print JSON");

  CLI::App& migrate =
      *app.add_subcommand("migrate", "Copy a stopped SQLite world into PostgreSQL, and audit it");
  auto& migrating = on_run(migrate, exit_code, run_migrate);
  add_data_folder(migrate, migrating.data_folder);
  migrate.add_option("--database", migrating.database_url, "An empty PostgreSQL database")
      ->type_name("URL")
      ->envname("TROUPE_DATABASE")
      ->required();
  migrate.add_flag("--json", migrating.json, "Print the audit as JSON");

  CLI::App& backup =
      *app.add_subcommand("backup", "Copy the database to a file, also while serving");
  auto& backing_up = on_run(backup, exit_code, run_backup);
  add_data_folder(backup, backing_up.data_folder);
  backup.add_option("FILE", backing_up.file, "The backup to write")->required();

  CLI::App& restore = *app.add_subcommand("restore", "Verify a backup, and make it the database");
  auto& restoring = on_run(restore, exit_code, run_restore);
  add_data_folder(restore, restoring.data_folder);
  restore.add_option("FILE", restoring.file, "The backup to read")->required();
  restore.add_flag("--force", restoring.force, "Replace a database that is there");
}

void add_admin_port(CLI::App& command, std::string& admin) {
  command.add_option("--admin", admin, "Its admin port [127.0.0.1:7451]")
      ->type_name("HOST:PORT")
      ->envname("TROUPE_ADMIN");
}

void add_admin_clients(CLI::App& app, int& exit_code) {
  CLI::App& health = *app.add_subcommand("health", "Exit 0 if a running server is ready");
  add_admin_port(health, on_run(health, exit_code, run_health).admin);

  CLI::App& reload = *app.add_subcommand("reload", "Have a running server reload its content");
  reload.footer("The token is TROUPE_ADMIN_TOKEN, or else admin.token in the data folder.");
  auto& reloading = on_run(reload, exit_code, run_reload);
  add_admin_port(reload, reloading.admin);
  add_data_folder(reload, reloading.data_folder);
  reload.add_flag("--dry-run", reloading.dry_run, "Only check it");
}

void add_token(CLI::App& app, int& exit_code) {
  CLI::App& token = *app.add_subcommand("token", "Sign a login token, for development");
  auto& signing = on_run(token, exit_code, run_token);
  token.add_option("--account", signing.account, "The token's sub")->type_name("NAME")->required();
  token
      .add_option("--jwt-secret-file", signing.secret_file,
                  "Sign with HS256 [the first of TROUPE_JWT_SECRET_FILE]")
      ->type_name("FILE");
  token
      .add_option("--jwt-private-key", signing.private_key_file, "Sign with RS256, ES256 or EdDSA")
      ->type_name("FILE");
  token.add_option("--jwt-issuer", signing.issuer, "The token's iss")->envname("TROUPE_JWT_ISSUER");
  token.add_option("--jwt-audience", signing.audience, "The token's aud")
      ->envname("TROUPE_JWT_AUDIENCE");
  token.add_option("--seconds", signing.seconds, "How long it holds [3600]")->type_name("N");
}

}  // namespace
}  // namespace troupe

int main(int argc, char** argv) {
  using namespace troupe;
  CLI::App app("An authoritative character server for multiplayer games.", "troupe");
  app.set_version_flag("--version", fmt::format("troupe {}", version()));
  app.require_subcommand(0, 1);
  int exit_code = exit_usage;
  add_serve(app, exit_code);
  add_content_tools(app, exit_code);
  add_data_tools(app, exit_code);
  add_admin_clients(app, exit_code);
  add_token(app, exit_code);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_ok : exit_usage;
  }
  if (app.get_subcommands().empty()) fmt::print(stderr, "{}", app.help());
  return exit_code;
}
