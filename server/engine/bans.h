#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/engine/sessions.h"

namespace troupe {

class Bans {
 public:
  Bans(World& world, Batcher& batcher, Peers& peers, Registry& registry, Sessions& sessions,
       const std::vector<Ban>& stored);

  // Null unless one is in force.
  const Ban* find(const std::string& account) const;
  // Gives `banned`.
  Result<> check(const std::string& account) const;
  // By account.
  std::vector<Ban> in_force() const;

  // It replaces any other, and puts the account's players out.
  void impose(const Ban& ban);
  void lift(const std::string& account);
  // For an erasure. The ban is then stored under "erased:" and the account's SHA-256.
  void keep_by_hash(const std::string& account);

  // Takes up what is stored under that key, which another node may have changed.
  void adopt(const std::string& key, const std::optional<Ban>& stored);

  // Each tick. A ban that was made while the wall clock was in doubt gets its true times after.
  void date();

 private:
  // Nothing for a ban that is for good.
  std::optional<int64_t> time_left_ms(const Ban& ban) const;
  bool is_in_force(const Ban& ban) const;
  void store(const Ban& ban);
  void enforce(const std::string& account);

  World& world_;
  Batcher& batcher_;
  Peers& peers_;
  Registry& registry_;
  Sessions& sessions_;
  std::map<std::string, Ban> bans_;
  // By account, the steady time of each that was made while the wall clock was in doubt.
  std::map<std::string, int64_t> undated_bans_;
};

}  // namespace troupe
