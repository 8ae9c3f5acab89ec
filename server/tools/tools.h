#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// The subcommands of `troupe` other than `serve`. Each prints its result and gives the exit code.
namespace troupe {

inline constexpr int exit_ok = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_usage = 2;

struct InitOptions {
  std::string folder;
  std::string example;  // empty for the built-in pack
};
int run_init(const InitOptions& options);

struct TestOptions {
  std::string folder;
  std::string filter;
  uint64_t seed = 1;
  bool verbose = false;
};
int run_test(const TestOptions& options);

struct CheckOptions {
  std::string folder;  // empty for the built-in pack
  bool json = false;
};
int run_check(const CheckOptions& options);

struct LookOptions {
  std::string content_folder;
  std::string body;
  std::vector<std::string> wear;  // ITEM[@SLOT][:CONDITION]
  std::string state;
  std::optional<uint64_t> seed;
  double speed_m_s = 0;
  std::string direction = "fwd";
  std::string stance = "stand";
  bool json = false;
};
int run_look(const LookOptions& options);

struct ImportOptions {
  std::string model_file;
  std::string key;
  bool json = false;
};
int run_import(const ImportOptions& options);

struct AuditOptions {
  std::string data_folder = "data";
  std::string database_url;  // of PostgreSQL, to audit in place of the folder, or to migrate to
  bool json = false;
};
int run_audit(const AuditOptions& options);
int run_migrate(const AuditOptions& options);

struct BackupOptions {
  std::string data_folder = "data";
  std::string file;
  bool force = false;  // for restore
};
int run_backup(const BackupOptions& options);
int run_restore(const BackupOptions& options);

struct HealthOptions {
  std::string admin = "127.0.0.1:7451";
};
int run_health(const HealthOptions& options);

struct ReloadOptions {
  std::string admin = "127.0.0.1:7451";
  std::string data_folder = "data";
  bool dry_run = false;
};
int run_reload(const ReloadOptions& options);

struct TokenOptions {
  std::string account;
  std::string secret_file;       // signs with HS256
  std::string private_key_file;  // signs with RS256 or ES256
  std::string issuer;
  std::string audience;
  int64_t seconds = 3600;
};
int run_token(const TokenOptions& options);

}  // namespace troupe
