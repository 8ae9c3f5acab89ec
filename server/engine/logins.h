#pragma once

#include <string>

#include "server/auth/authenticator.h"
#include "server/engine/registrar.h"

namespace troupe {

// From Hello to a character in the world.
class Logins {
 public:
  Logins(World& world, Batcher& batcher, Peers& peers, Registry& registry, Sessions& sessions,
         Fairness& fairness, const Bans& bans, Registrar& registrar, Authenticator& authenticator);

  void greet(Session& session, const msg::Hello& hello);
  // Closes the connections whose protocol cannot play the content that is about to be in force.
  void send_away_too_old(const Content& next);
  void list_characters(Session& session);
  // A join that would make a character goes back into the session's queue, to wait for `create`.
  void join(Session& session, const msg::Join& join);
  void create(Session& session, const msg::Join& join);
  void delete_character(Session& session, const msg::DeleteCharacter& request);

 private:
  void link(Session& session, const msg::Hello& hello, const std::string& account);
  void admit(Session& session, const msg::Hello& hello, const Result<std::string>& account);
  void follow_rename(const Session& session, const msg::Join& join, const Name& name,
                     const Result<CharacterPtr>& named);
  Result<Name> check_join(const Session& session, const msg::Join& join) const;
  Result<> check_resume(const Session& session, const Character& character,
                        const msg::Join& join) const;
  // Gives false if the join is to go on here and now.
  bool divert(Session& session, const msg::Join& join, const Venue& venue);
  void finish_join(ConnectionId connection, const msg::Join& join,
                   const Result<CharacterPtr>& character, bool created);

  World& world_;
  Batcher& batcher_;
  Peers& peers_;
  Registry& registry_;
  Sessions& sessions_;
  Fairness& fairness_;
  const Bans& bans_;
  Registrar& registrar_;
  Authenticator& authenticator_;
};

}  // namespace troupe
