#include "server/app/settings.h"

#include <algorithm>
#include <charconv>
#include <sstream>

#include "shared/core/utf8.h"

namespace troupe {
namespace {

using Reader = decltype(Setting::read);

// Each takes a function that finds the setting's field.
template <class Field>
Reader text(Field field) {
  return [field](std::string_view value, Settings& settings) -> Result<> {
    field(settings) = value;
    return {};
  };
}

template <class Field>
Reader list(Field field) {
  return [field](std::string_view value, Settings& settings) -> Result<> {
    field(settings).emplace_back(value);
    return {};
  };
}

template <class Field>
Reader endpoint(Field field) {
  return [field](std::string_view value, Settings& settings) {
    return parse_endpoint(value).map([&](const Endpoint& parsed) { field(settings) = parsed; });
  };
}

template <class Field>
Reader address(Field field) {
  return [field](std::string_view value, Settings& settings) {
    return parse_endpoint(value).and_then([&](const Endpoint& parsed) -> Result<> {
      if (parsed.port == 0) return refuse(Error::bad_request, "nobody can dial port 0");
      field(settings) = to_string(parsed);
      return {};
    });
  };
}

Result<> read_node_name(std::string_view value, Settings& settings) {
  constexpr size_t max_bytes = 63;
  const auto is_allowed = [](unsigned char c) {
    return c < 0x80 && (std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.');
  };
  if (value.empty() || value.size() > max_bytes || value.starts_with('.') ||
      !std::ranges::all_of(value, is_allowed)) {
    return refuse(Error::bad_request,
                  "\"{}\" is not 1 to {} ASCII letters, digits and . _ -, with no dot first.",
                  printable(value), max_bytes);
  }
  settings.node.name = value;
  return {};
}

Result<> read_zones(std::string_view value, Settings& settings) {
  std::istringstream list{std::string(value)};
  for (std::string zone; std::getline(list >> std::ws, zone, ',');)
    settings.node.preferred_zones.push_back(zone);
  return {};
}

Result<int64_t> whole_number(std::string_view value, int64_t least, int64_t most) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(value.begin(), value.end(), number);
  if (error == std::errc() && end == value.end() && number >= least && number <= most)
    return number;
  return refuse(Error::bad_request, "\"{}\" is not a whole number from {} to {}.", printable(value),
                least, most);
}

template <class Field>
Reader number(Field field, int64_t least, int64_t most, int64_t unit = 1) {
  return [=](std::string_view value, Settings& settings) {
    return whole_number(value, least, most).map([&](int64_t parsed) {
      auto& target = field(settings);
      target = static_cast<std::remove_reference_t<decltype(target)>>(parsed * unit);
    });
  };
}

Result<size_t> one_of(std::string_view value, const std::vector<std::string_view>& words) {
  std::string listed;
  for (size_t index = 0; index < words.size(); ++index) {
    if (words[index] == value) return index;
    listed += fmt::format("{}{}", index == 0 ? "" : ", ", words[index]);
  }
  return refuse(Error::bad_request, "\"{}\" is not one of {}.", printable(value), listed);
}

Result<> read_guests(std::string_view value, Settings& settings) {
  return one_of(value, {"true", "false", "1", "0", "yes", "no", "on", "off"})
      .map([&](size_t index) { settings.guests = index % 2 == 0; });
}

Result<> read_log_level(std::string_view value, Settings& settings) {
  return one_of(value, {"debug", "info", "warning", "error", "off"}).map([&](size_t index) {
    settings.log.least = static_cast<Severity>(index);
  });
}

Result<> read_log_format(std::string_view value, Settings& settings) {
  return one_of(value, {"text", "json"}).map([&](size_t index) { settings.log.json = index == 1; });
}

Result<> read_backup_interval(std::string_view value, Settings& settings) {
  static const std::map<char, int64_t> unit_s = {{'s', 1}, {'m', 60}, {'h', 3600}, {'d', 86'400}};
  if (value == "never") return {};
  const auto unit = unit_s.find(value.empty() ? ' ' : value.back());
  const Result<int64_t> count = whole_number(value.substr(0, value.size() - 1), 1, 10'000);
  if (unit == unit_s.end() || !count) {
    return refuse(Error::bad_request, "\"{}\" is not a time such as 30m, 6h or 1d, or never.",
                  printable(value));
  }
  settings.backups.every_s = *count * unit->second;
  return {};
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name.
#define FIELD(path) [](Settings& settings) -> auto& { return settings.path; }

constexpr int64_t second_ms = 1000;
constexpr int64_t day_ms = second_ms * 24 * 3600;
constexpr int64_t million = 1'000'000;
constexpr auto repeatable = Setting::Kind::repeatable;

std::vector<Setting> general_settings() {
  return {
      {"content", "DIR", "", "A content pack, instead of the built-in one",
       text(FIELD(content_folder))},
      {"data", "DIR", "data", "The folder of the database", text(FIELD(data_folder))},
      {"database", "URL", "", "A PostgreSQL database, instead of SQLite in the data folder",
       text(FIELD(database_url))},
      {"node", "NAME", "server", "This server's name among those on one database", read_node_name},
      {"advertise", "HOST:PORT", "", "Where clients reach this node; by default `listen`",
       address(FIELD(node.address))},
      {"advertise-admin", "HOST:PORT", "", "Where operators reach it; by default `admin`",
       address(FIELD(node.admin))},
      {"zones", "A,B", "", "Zones that this node prefers", read_zones, repeatable},
      {"listen", "HOST:PORT", "127.0.0.1:7450", "The game port, for TCP, WebSocket and UDP",
       endpoint(FIELD(listen.endpoint))},
      {"admin", "HOST:PORT", "127.0.0.1:7451", "The port of the HTTP API", endpoint(FIELD(admin))},
      {"crowd", "N", "0", "Residents to add to the content's own",
       number(FIELD(crowd), 0, 100'000)},
      {"guests", "", "", "Allow guests; by default only on loopback. --guests=false forbids them",
       read_guests, Setting::Kind::toggle},
      {"tls-cert", "FILE", "", "A PEM certificate chain, to make the game port TLS",
       text(FIELD(listen.tls_cert_file))},
      {"tls-key", "FILE", "", "Its PEM private key", text(FIELD(listen.tls_key_file))},
      {"allow-origin", "ORIGIN", "", "A page origin that may open a WebSocket, or *",
       list(FIELD(listen.allowed_origins)), repeatable},
      {"trusted-proxy", "CIDR", "",
       "A proxy whose PROXY header or X-Forwarded-For names the client",
       list(FIELD(listen.trusted_proxies)), repeatable},
      {"jwt-secret-file", "FILE", "", "A secret that signs HS256 login tokens",
       list(FIELD(auth.jwt_secret_files)), repeatable},
      {"jwt-public-key", "FILE", "", "A PEM key that checks RS256, ES256 or EdDSA login tokens",
       list(FIELD(auth.jwt_public_key_files)), repeatable},
      {"jwt-jwks", "URL|FILE", "", "A provider's set of keys that check login tokens",
       text(FIELD(auth.jwt_jwks))},
      {"jwt-account-claim", "NAME", "sub", "The claim of a token that names the account",
       text(FIELD(auth.jwt_account_claim))},
      {"jwt-issuer", "TEXT", "", "The iss that a token must have", text(FIELD(auth.jwt_issuer))},
      {"jwt-audience", "TEXT", "", "The aud that a token must have",
       text(FIELD(auth.jwt_audience))},
      {"log-level", "LEVEL", "info", "debug, info, warning, error or off", read_log_level},
      {"log-format", "FORMAT", "text", "text or json", read_log_format},
      {"backup-every", "TIME", "never", "How often to back up, such as 30m, 6h or 1d",
       read_backup_interval},
      {"backup-keep", "N", "7", "Scheduled backups to keep",
       number(FIELD(backups.keep), 1, 10'000)},
      {"backup-dir", "DIR", "", "Where they go; by default `backups` in the data folder",
       text(FIELD(backups.folder))},
      {"ledger-days", "N", "0", "Days of ledger to keep; 0 keeps it for good",
       number(FIELD(store.ledger_retention_ms), 0, 36'500, day_ms)},
      {"guest-days", "N", "0", "Days away after which a guest's account is erased; 0 is never",
       number(FIELD(limits.guest_away_ms), 0, 36'500, day_ms)},
  };
}

std::vector<Setting> limit_settings() {
  const Limits usual;
  const auto limit = [](const char* name, auto initial, const char* help, Reader read) {
    return Setting{name, "N", std::to_string(initial), help, std::move(read)};
  };
  return {
      limit("max-database-mb", 0, "MiB at which the database acts as a full disk; 0 is no limit",
            number(FIELD(store.max_bytes), 0, million * 100, 1 << 20)),
      limit("max-message-bytes", usual.message_bytes, "The largest message from a client",
            number(FIELD(limits.message_bytes), 512, 1 << 20)),
      limit("commands-per-second", usual.commands_per_second, "Commands a client may send",
            number(FIELD(limits.commands_per_second), 1, million)),
      limit("command-burst", usual.command_burst, "Commands a client may send at once",
            number(FIELD(limits.command_burst), 1, million)),
      limit("handshake-seconds", usual.handshake_ms / second_ms,
            "Time a new connection has to log in",
            number(FIELD(limits.handshake_ms), 1, 3600, second_ms)),
      limit("silence-seconds", usual.silence_ms / second_ms,
            "Silence after which a client is closed",
            number(FIELD(limits.silence_ms), 1, 3600, second_ms)),
      limit("linger-seconds", usual.linger_ms / second_ms,
            "Time a dropped character stays in the world",
            number(FIELD(limits.linger_ms), 0, 3600, second_ms)),
      limit("max-unsent-bytes", usual.unsent_bytes, "Data that may wait for one client",
            number(FIELD(limits.unsent_bytes), 1024, 1 << 30)),
      limit("max-behind-seconds", usual.behind_ms / second_ms,
            "Time that data may wait for a client",
            number(FIELD(limits.behind_ms), 1, 3600, second_ms)),
      limit("max-waiting-operations", usual.waiting_operations,
            "Operations that may wait for the disk",
            number(FIELD(limits.waiting_operations), 1, million)),
      limit("max-connections", usual.connections, "Connections in all",
            number(FIELD(limits.connections), 1, million)),
      limit("max-connections-per-address", usual.connections_per_address,
            "Connections from one address, loopback aside",
            number(FIELD(limits.connections_per_address), 1, million)),
      limit("max-characters", usual.characters_per_account, "Characters on one account",
            number(FIELD(limits.characters_per_account), 1, 100'000)),
      limit("new-characters-per-second", usual.new_characters_per_second,
            "Characters that the players of one address may make",
            number(FIELD(limits.new_characters_per_second), 1, million)),
      limit("ledger-rows-per-second", usual.ledger_rows_per_second,
            "Ledger rows that one account's larger commands may write",
            number(FIELD(limits.ledger_rows_per_second), 1, million)),
      limit("reload-wait-seconds", usual.reload_wait_ms / second_ms,
            "Time that a reload waits for players to download it",
            number(FIELD(limits.reload_wait_ms), 0, 3600, second_ms)),
  };
}

#undef FIELD

}  // namespace

const std::vector<Setting>& all_settings() {
  static const std::vector<Setting> settings = [] {
    std::vector<Setting> all = general_settings();
    for (Setting& limit : limit_settings()) all.push_back(std::move(limit));
    return all;
  }();
  return settings;
}

}  // namespace troupe
