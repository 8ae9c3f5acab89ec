#include "tests/faults/rig.h"

#include <httplib.h>
#include <sqlite3.h>

namespace troupe::test {

ConnectionOptions guest(const std::string& address, const std::string& name,
                        const std::string& template_key) {
  return {.address = address,
          .client = {.guest_secret = "the guest secret of " + name,
                     .name = name,
                     .create = Creation{.template_key = template_key},
                     .replica = {.history_ticks = 0, .max_events = 0, .max_changes = 0}}};
}

Item item_of(const Client& client, std::string_view key) {
  for (const Item& item : client.sheet().items) {
    if (item.key == key) return item;
  }
  throw std::runtime_error(fmt::format("{} has no {}", client.sheet().name, key));
}

std::ostream& operator<<(std::ostream& out, const Holding& holding) {
  return out << holding.count << " " << holding.key << " with "
             << (holding.holder.empty() ? "nobody" : holding.holder);
}

Holdings holdings_of(const Client& client) {
  Holdings holdings;
  for (const Item& item : client.sheet().items) {
    holdings[item.id.value] = {client.sheet().name, item.key, item.count};
  }
  return holdings;
}

Database::Database(const std::filesystem::path& folder, Access access)
    : handle_(nullptr, sqlite3_close) {
  sqlite3* handle = nullptr;
  const int opened = sqlite3_open_v2(
      (folder / "troupe.db").c_str(), &handle,
      access == Access::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE, nullptr);
  handle_.reset(handle);
  if (opened != SQLITE_OK) throw std::runtime_error(sqlite3_errstr(opened));
  sqlite3_busy_timeout(handle, static_cast<int>(patience.count()));
}

std::vector<Words> Database::rows(const std::string& sql) {
  std::vector<Words> found;
  const auto collect = [](void* into, int count, char** values, char** /*names*/) {
    Words& row = static_cast<std::vector<Words>*>(into)->emplace_back();
    for (const char* value : std::span(values, count)) row.emplace_back(value ? value : "");
    return 0;
  };
  if (sqlite3_exec(handle_.get(), sql.c_str(), collect, &found, nullptr) != SQLITE_OK) {
    throw std::runtime_error(sql + ": " + sqlite3_errmsg(handle_.get()));
  }
  return found;
}

void Database::run(const std::string& sql) {
  rows(sql);
}

int64_t Database::number(const std::string& sql) {
  return std::stoll(rows(sql).at(0).at(0));
}

Holdings Database::holdings() {
  Holdings holdings;
  for (const Words& row : rows("SELECT items.id, name, key, count FROM items "
                               "LEFT JOIN characters ON characters.id = character")) {
    holdings[std::stoull(row[0])] = {row[1], row[2], std::stoi(row[3])};
  }
  return holdings;
}

Finished run_troupe(const Words& arguments) {
  return run_program({.program = "troupe", .arguments = arguments});
}

testing::AssertionResult audits_clean(const std::filesystem::path& folder) {
  const Finished audit = run_troupe({"audit", "--data", folder});
  if (audit.exit_code == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << audit.out << audit.err;
}

namespace {

httplib::Client http_client(int port, const std::string& token) {
  httplib::Client client("127.0.0.1", port);
  client.set_bearer_token_auth(token);
  client.set_read_timeout(patience);
  return client;
}

HttpAnswer answer_of(const httplib::Result& result) {
  return result ? HttpAnswer{result->status, result->body} : HttpAnswer{};
}

}  // namespace

AdminPort::AdminPort(const ServerProgram& server)
    : token_(read_file(server.data_dir() / "admin.token")) {
  token_.erase(token_.find_last_not_of('\n') + 1);
  constexpr std::string_view url = "http://127.0.0.1:";
  const std::string log = server.log();
  port_ = std::stoi(log.substr(log.find(url)).substr(url.size()));
}

HttpAnswer AdminPort::get(const std::string& path) const {
  return answer_of(http_client(port_, token_).Get(path));
}

HttpAnswer AdminPort::transact(const std::string& idempotency_key, const nlohmann::json& op) const {
  const nlohmann::json body = {{"reason", "test"}, {"ops", nlohmann::json::array({op})}};
  return answer_of(http_client(port_, token_)
                       .Post("/v1/transactions", {{"Idempotency-Key", idempotency_key}},
                             body.dump(), "application/json"));
}

}  // namespace troupe::test
