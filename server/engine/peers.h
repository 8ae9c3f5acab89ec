// Where the engine's work touches other nodes. As it stands, this is a server with none.
// server/cluster overrides it.
#pragma once

#include <functional>
#include <memory>

#include "server/store/directory.h"
#include "server/world/world.h"

namespace troupe {

struct Session;

// Holding one keeps the character in memory.
using CharacterPtr = std::shared_ptr<Character>;

// What is done to get a character that is in the world of another node.
enum class Reach : uint8_t {
  none,
  borrow,  // it stays there, and takes in the changes afterwards
  evict,   // its player is sent away
};

// Where a login is to go on.
struct Venue {
  enum class Kind : uint8_t { here, there, unknown_yet };
  Kind kind = Kind::here;
  std::string address;
};

// What other nodes are told of, since they keep it in memory too.
enum class Hint : uint8_t { ban, tokens, account_closed, source_renamed, announcement };

class Peers {
 public:
  virtual ~Peers() = default;

  // After the store's news, and before the tick's batch is sealed.
  virtual void begin_tick() {}
  virtual void end_tick() {}

  // Asks the rival for a character. If it gives true, it calls back when a new claim is worth
  // trying.
  virtual bool fetch(const std::string& /*folded_name*/, const Claimed<CharacterRecord>& /*claim*/,
                     Reach /*reach*/, const std::function<void()>& /*asked*/) {
    return false;
  }
  virtual void on_loaded(const CharacterPtr& /*character*/) {}

  // Calls back once an account's chests are current, which they stay while the result is held.
  using Pinned = std::function<void(const Result<std::shared_ptr<void>>&)>;
  virtual void pin(const std::shared_ptr<Chests>& /*chests*/, const Pinned& done) { done(nullptr); }

  virtual void greet(Session& /*admitted*/) {}
  virtual Venue venue_of_zone(const std::string& /*address*/) { return {}; }
  virtual Venue venue_of(const CharacterPtr& /*character*/) { return {}; }
  // For one that could not be loaded.
  virtual Venue venue_of_absent(const std::string& /*folded_name*/) { return {}; }

  virtual void tell(Hint /*hint*/, const std::vector<std::string>& /*words*/) {}
  // Gives false while the content cannot be switched.
  virtual bool prepare_for(const Content& /*next*/) { return true; }
  virtual void share(const Pack& /*pack*/) {}
  virtual bool has_loans() const { return false; }
};

}  // namespace troupe
