#pragma once

#include "server/json/ops_json.h"
#include "server/lua/program.h"

namespace troupe {

// What `troupe.run`, `troupe.character` and the rest do, for one call of one handler.
class Bridge final : public lua::Host {
 public:
  // `script` goes into the ledger, and `zone` is the address of the event's.
  Bridge(Transaction& transaction, lua::Program& program, const std::string& script,
         std::string zone);

  Result<lua::Value> invoke(std::string_view function, const lua::Json& arguments) override;

  const std::optional<Refusal>& last_malformed_op() const { return last_malformed_op_; }

 private:
  using Field = json_field::Field;

  Result<lua::Value> run(const lua::Json& op);
  Result<lua::Value> character(const Field& who);
  Result<lua::Value> zone(const Field& key, const Field& instance);
  Result<lua::Value> near(const Field& who, const Field& metres);
  Result<lua::Value> random(const Field& low, const Field& high);
  Result<lua::Value> definition(const Field& kind, const Field& key) const;

  Result<Character*> find(const Field& who);
  // Gives `script_error` if an argument was wrong.
  Result<> check() const;

  Transaction& transaction_;
  lua::Program& program_;
  const std::string& script_;
  Stager stager_;
  OpNeeds needs_;
  std::string fault_;
  std::optional<Refusal> last_malformed_op_;
};

}  // namespace troupe
