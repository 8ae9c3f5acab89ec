#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/auth/authenticator.h"
#include "server/engine/log.h"
#include "server/session/limits.h"
#include "server/store/sqlite/sqlite_store.h"
#include "shared/net/listener.h"

namespace troupe {

struct BackupSettings {
  int64_t every_s = 0;  // 0 schedules none
  size_t keep = 1;
  std::string folder;  // empty for `backups` in the data folder
};

struct Settings {
  std::string content_folder;  // empty for the built-in pack
  std::string data_folder;
  std::string database_url;  // of PostgreSQL; empty for SQLite in the data folder
  Node node;                 // its addresses are empty unless they are given
  ListenOptions listen;
  Endpoint admin;
  std::string admin_token;  // from the environment alone, since a flag shows in `ps`
  size_t crowd = 0;
  std::optional<bool> guests;  // unset allows them on loopback alone
  AuthOptions auth;
  Limits limits;
  size_t admin_connections = 256;
  StoreOptions store;
  BackupSettings backups;
  LogOptions log;
  std::vector<std::string> unknown_variables;  // TROUPE_ ones, to warn of
};

// One setting of `troupe serve`. "tls-cert" is also TROUPE_TLS_CERT, and tls_cert in a file.
struct Setting {
  enum class Kind : uint8_t { single, repeatable, toggle };

  std::string name;
  std::string value_name;
  std::string initial;  // empty for none
  std::string help;
  std::function<Result<>(std::string_view text, Settings& settings)> read;
  Kind kind = Kind::single;
};

const std::vector<Setting>& all_settings();

// Texts by the setting's name.
using SettingValues = std::map<std::string, std::vector<std::string>>;

struct SettingSources {
  SettingValues flags;
  std::map<std::string, std::string> environment;
  std::string config_file;  // else TROUPE_CONFIG, else none
};

// A flag wins over a variable, and a variable over the file. The refusal names the setting and
// where it came from.
Result<Settings> resolve_settings(const SettingSources& sources);

}  // namespace troupe
