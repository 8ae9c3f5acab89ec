#include "client_stub/cli/program.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "client_stub/cli/identity.h"
#include "client_stub/cli/interpreter.h"
#include "client_stub/cli/line_buffer.h"
#include "client_stub/cli/printer.h"
#include "client_stub/cli/table.h"
#include "shared/names/names.h"

namespace troupe::cli {
namespace {

constexpr int64_t give_up_after_ms = 60'000;
// One client cannot swamp a server, and its user is waiting.
constexpr int64_t longest_retry_ms = 2'000;

int complain(const Refusal& why, int exit_code) {
  fmt::print(stderr, "troupe-client: {} ({})\n", safe_text(why.message), name_of(why.code));
  return exit_code;
}

int fail(Printer& printer, const Refusal& why) {
  printer.failed(why);
  return complain(why, exit_failed);
}

Result<ClientOptions> client_options(const Settings& settings, const Creation& creation) {
  ClientOptions options{.token = settings.token,
                        .replica = {.max_changes = 0},
                        .longest_retry_ms = longest_retry_ms,
                        .retry_for_ms = give_up_after_ms};
  if (!settings.list) {
    TROUPE_TRY(parse_name(settings.character));
    options.name = settings.character;
    options.create = creation;
  }
  if (!settings.token.empty()) return options;
  Result<std::filesystem::path> file = settings.identity_file;
  if (settings.identity_file.empty()) file = default_identity_file(settings.character);
  const Result<std::string> secret = file.and_then(load_guest_secret);
  TROUPE_TRY(secret);
  options.guest_secret = *secret;
  return options;
}

void read_stdin(LineBuffer& lines) {
  std::array<char, 4096> buffer{};
  const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
  if (count > 0) {
    lines.add({buffer.data(), static_cast<size_t>(count)});
  } else if (count == 0 || (errno != EINTR && errno != EAGAIN)) {
    lines.end_input();
  }
}

int play(Link& link, Printer& printer, bool for_person) {
  Interpreter interpreter(link, for_person);
  LineBuffer lines;
  while (!interpreter.has_quit()) {
    link.poll();
    if (const std::optional<Refusal> why = link.failure()) return fail(printer, *why);
    const std::optional<Result<std::string>> line = lines.take();
    if (!line && lines.ended()) {
      link.quit();
      break;
    }
    if (!line) {
      printer.idle(link.client());
      if (link.serve(STDIN_FILENO)) read_stdin(lines);
    } else if (for_person && *line && (*line)->find_first_not_of(" \t\r") == std::string::npos) {
      printer.skipped();
    } else {
      const std::vector<Outcome> outcomes =
          *line ? interpreter.run(**line) : std::vector{interpreter.refused(line->error())};
      printer.answered(outcomes, link.client());
      // If the answer was the reason, it is not printed again.
      const std::optional<Refusal> why = link.failure();
      const auto told = [&](const Outcome& outcome) { return outcome.refusal == why; };
      if (why && std::any_of(outcomes.begin(), outcomes.end(), told)) {
        return complain(*why, exit_failed);
      }
    }
  }
  return 0;
}

}  // namespace

int run_client(const Settings& settings) {
  const std::unique_ptr<Printer> printer =
      settings.json ? make_json_printer()
                    : make_text_printer(isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0);
  const Result<Creation> creation = parse_creation(settings);
  if (!creation) return complain(creation.error(), exit_usage);
  const Result<ClientOptions> options = client_options(settings, *creation);
  if (!options) return fail(*printer, options.error());

  const std::unique_ptr<StreamLoop> loop = make_stream_loop();
  Result<Connection> connection = Connection::open(
      *loop, {.address = settings.server,
              .stream = {.ca_file = settings.ca_file, .verify_tls = !settings.insecure},
              .client = *options});
  if (!connection) return complain(connection.error(), exit_usage);
  Link link(*loop, *connection);
  Client& client = link.client();

  if (settings.list) client.list_characters();
  const Result<> ready = link.until([&] {
    return settings.list ? client.roster().has_value() : client.status() == ClientStatus::playing;
  });
  if (!ready) return fail(*printer, ready.error());
  if (settings.list) {
    printer->roster(client);
    return 0;
  }
  printer->joined(client);
  return play(link, *printer, !settings.json);
}

}  // namespace troupe::cli
