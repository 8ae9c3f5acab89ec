#include "server/api/staff.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "server/auth/digest.h"
#include "server/http/token.h"
#include "shared/core/utf8.h"
#include "shared/net/endpoint.h"

namespace troupe::api {
namespace {

constexpr size_t max_tokens = 1000;
constexpr std::string_view admin_name = "api";

}  // namespace

std::vector<std::string_view> scopes_of(const StaffToken& token) {
  std::vector<std::string_view> held;
  for (const std::string_view name : scope_names) {
    if (token.scopes.find(name) != std::string::npos) held.push_back(name);
  }
  return held;
}

Result<> check_scope(const StaffToken& token, Scope scope) {
  if (scope == Scope::any) return {};
  const std::string_view name = scope_names.at(static_cast<size_t>(scope));
  if (token.scopes.find(name) != std::string::npos) return {};
  return refuse(Error::forbidden, "This needs the scope {}, which the token {} lacks.", name,
                token.name);
}

Staff::Staff(std::string_view admin_token, const std::vector<StaffToken>& stored) {
  for (const StaffToken& token : stored) by_digest_[token.digest] = token;
  const std::string digest = sha256_hex(admin_token);
  by_digest_[digest] = {std::string(admin_name), digest,
                        fmt::format("{}", fmt::join(scope_names, ","))};
}

// The time of a look-up tells only of digests, from which no token can be had.
Result<StaffToken> Staff::identify(std::string_view authorization) const {
  const std::string digest = sha256_hex(http::bearer_token(authorization));
  const std::lock_guard lock(mutex_);
  if (const auto found = by_digest_.find(digest); found != by_digest_.end()) return found->second;
  return refuse(Error::unauthorized, "The token is unknown, or has been ended.");
}

bool Staff::still_holds(const StaffToken& token) const {
  const std::lock_guard lock(mutex_);
  return by_digest_.contains(token.digest);
}

std::vector<StaffToken> Staff::list() const {
  std::vector<StaffToken> tokens;
  const std::lock_guard lock(mutex_);
  for (const auto& [digest, token] : by_digest_) {
    if (token.name != admin_name) tokens.push_back(token);
  }
  std::sort(tokens.begin(), tokens.end(),
            [](const auto& a, const auto& b) { return a.name < b.name; });
  return tokens;
}

void Staff::replace(const std::vector<StaffToken>& stored) {
  const std::lock_guard lock(mutex_);
  std::erase_if(by_digest_, [](const auto& entry) { return entry.second.name != admin_name; });
  for (const StaffToken& token : stored) by_digest_[token.digest] = token;
}

// Two names that differ only in case would be hard to tell apart in the ledger.
Result<> Staff::add(const StaffToken& token) {
  const std::string lower = net::lower_case(token.name);
  const auto is_namesake = [&](const auto& entry) {
    return net::lower_case(entry.second.name) == lower;
  };
  const std::lock_guard lock(mutex_);
  if (lower == "server" || std::any_of(by_digest_.begin(), by_digest_.end(), is_namesake))
    return refuse(Error::name_taken, "The name {} is taken.", token.name);
  if (by_digest_.size() > max_tokens)
    return refuse(Error::too_large, "There are {} tokens, which is the limit.", max_tokens);
  by_digest_[token.digest] = token;
  return {};
}

Result<StaffToken> Staff::remove(const std::string& name) {
  if (name == admin_name) {
    return refuse(Error::not_yours,
                  "The admin token is ended by changing it and restarting the server.");
  }
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(by_digest_.begin(), by_digest_.end(),
                                  [&](const auto& entry) { return entry.second.name == name; });
  if (found != by_digest_.end()) return std::move(by_digest_.extract(found).mapped());
  return refuse(Error::not_found, "There is no token named \"{}\".", printable(name));
}

}  // namespace troupe::api
