#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/auth/authenticator.h"
#include "server/engine/sessions.h"

namespace troupe {

// From Hello to a character in the world.
class Logins {
 public:
  Logins(World& world, Batcher& batcher, Registry& registry, Sessions& sessions, Fairness& fairness,
         const Authenticator& authenticator, const std::vector<Ban>& bans);

  void greet(Session& session, const msg::Hello& hello);
  // Closes the connections whose protocol cannot play the content that is about to be in force.
  void send_away_too_old(const Content& next);
  void list_characters(Session& session);
  // A join that would make a character goes back into the session's queue, to wait for `create`.
  void join(Session& session, const msg::Join& join);
  void create(Session& session, const msg::Join& join);

  // Stores it, and puts the account's players out. One that has already run out lifts a ban.
  void ban(const Ban& ban);
  std::vector<Ban> bans_in_force() const;
  // Each tick. A ban that was made while the wall clock was in doubt gets its true times after.
  void date_bans();

 private:
  // Nothing for a ban that is for good.
  std::optional<int64_t> time_left_ms(const Ban& ban) const;
  bool is_in_force(const Ban& ban) const;
  Result<> check_not_banned(const std::string& account) const;
  Result<Name> check_join(const Session& session, const msg::Join& join) const;
  Result<> check_resume(const Session& session, const Character& character,
                        const msg::Join& join) const;
  void finish_join(ConnectionId connection, const msg::Join& join,
                   const Result<CharacterPtr>& character, bool created);

  World& world_;
  Batcher& batcher_;
  Registry& registry_;
  Sessions& sessions_;
  Fairness& fairness_;
  const Authenticator& authenticator_;
  std::map<std::string, Ban> bans_;
  // By account, the steady time of each that was made while the wall clock was in doubt.
  std::map<std::string, int64_t> undated_bans_;
};

}  // namespace troupe
