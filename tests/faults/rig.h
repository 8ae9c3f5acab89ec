#pragma once

#include <gmock/gmock.h>

#include <map>
#include <memory>
#include <ostream>
#include <string>

#include "client_stub/bots/flock.h"
#include "tests/support/programs/programs.h"

struct sqlite3;

namespace troupe::test {

using bots::Flock;

ConnectionOptions guest(const std::string& address, const std::string& name,
                        const std::string& template_key = {});
// It must have one.
Item item_of(const Client& client, std::string_view key);

struct Holding {
  std::string holder;  // empty for the ground
  std::string key;
  int32_t count = 0;

  bool operator==(const Holding&) const = default;
};
std::ostream& operator<<(std::ostream& out, const Holding& holding);

// By item id.
using Holdings = std::map<uint64_t, Holding>;
Holdings holdings_of(const Client& client);

// The database of a data folder, opened as another program would.
class Database {
 public:
  enum class Access : uint8_t { read, write };
  explicit Database(const std::filesystem::path& folder, Access access = Access::read);

  void run(const std::string& sql);
  int64_t number(const std::string& sql);
  Holdings holdings();

 private:
  std::vector<Words> rows(const std::string& sql);

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

// Runs `troupe` to its end.
Finished run_troupe(const Words& arguments);
testing::AssertionResult audits_clean(const std::filesystem::path& folder);

struct HttpAnswer {
  int status = 0;  // 0 if none came
  std::string body;

  nlohmann::json json() const { return nlohmann::json::parse(body); }
};

// The HTTP API of one run of a server. Any thread may call it.
class AdminPort {
 public:
  explicit AdminPort(const ServerProgram& server);

  HttpAnswer get(const std::string& path) const;
  HttpAnswer transact(const std::string& idempotency_key, const nlohmann::json& op) const;

 private:
  int port_;
  std::string token_;
};

}  // namespace troupe::test
