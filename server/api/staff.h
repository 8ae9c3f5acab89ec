#pragma once

#include <array>
#include <map>
#include <mutex>
#include <set>

#include "server/records/records.h"

namespace troupe::api {

// None implies another. `any` is for a route that every token may use.
enum class Scope : uint8_t { read, moderate, transact, content, admin, any };
inline constexpr auto scope_names =
    std::to_array<std::string_view>({"read", "moderate", "transact", "content", "admin"});

std::vector<std::string_view> scopes_of(const StaffToken& token);
// Gives `forbidden`.
Result<> check_scope(const StaffToken& token, Scope scope);

// The tokens that are in force, by their digests. Any thread may use it.
class Staff {
 public:
  Staff(std::string_view admin_token, const std::vector<StaffToken>& stored);

  // Gives `unauthorized`.
  Result<StaffToken> identify(std::string_view authorization) const;
  bool still_holds(const StaffToken& token) const;
  // By name, without the admin token.
  std::vector<StaffToken> list() const;

  // All but the admin token.
  void replace(const std::vector<StaffToken>& stored);
  // Gives `name_taken` or `too_large`.
  Result<> add(const StaffToken& token);
  // Gives `not_found`.
  Result<StaffToken> remove(const std::string& name);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, StaffToken> by_digest_;
};

}  // namespace troupe::api
