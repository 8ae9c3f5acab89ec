// The life of characters and accounts: renaming, moving, deleting, rolling back, linking, erasing.
//
// Each of these waits for the store several times, and each changes what the others rely on. So
// they take turns, one at a time, which costs a few ticks each. Play goes on meanwhile, and so do
// logins and transactions: the change itself is made within one tick, and is in one batch.
//
// Each `done` runs in the tick of the change, before that is on disk.
#pragma once

#include <deque>
#include <map>

#include "server/engine/bans.h"
#include "server/engine/rollback.h"
#include "server/engine/sweeper.h"

namespace troupe {

class Registrar {
 public:
  template <class T = void>
  using Done = std::function<void(const Result<T>&)>;

  struct Change {
    std::optional<Name> name;
    std::string account;  // empty if it stays
  };

  Registrar(World& world, Batcher& batcher, Peers& peers, Registry& registry, Sessions& sessions,
            Bans& bans, Sweeper& sweeper, const Limits& limits);

  // `staff` is the name of a token.
  void change(const std::string& name, const Change& change, const std::string& staff,
              const Done<CharacterPtr>& done);
  void remove(const std::string& name, const std::string& staff, const Done<CharacterPtr>& done);
  void undelete(const std::string& name, const std::string& staff, const Done<CharacterPtr>& done);
  // Gives `expectation_failed` if the ledger has been pruned past that time.
  void roll_back(const std::string& name, int64_t to_ms, bool dry_run, const std::string& staff,
                 const Done<Rollback>& done);
  // Gives the number of its characters.
  void erase(const std::string& account, const std::string& staff, const Done<size_t>& done);

  // What players ask for, from an `address`. Asking again changes nothing, and succeeds.
  void remove_own(const std::string& name, const std::string& account, const std::string& address,
                  const Done<>& done);
  void link(const std::string& guest, const std::string& account, const std::string& address,
            const Done<>& done);

  // These act on this node alone. The others are told to do the same.
  void rename_effect_sources(std::string_view from, std::string_view to);
  void close_sessions(const std::string& account, const std::string& why);

  // Begins the next turn, and now and then looks for what has been kept long enough.
  void tick();

 private:
  // A turn lasts while any callback holds it, and so does all that it keeps in memory.
  using Turn = std::shared_ptr<std::vector<std::shared_ptr<void>>>;
  using Work = std::function<void(const Turn&)>;
  // Staff go first. The other lines take a turn each, so that no address can hold up the rest.
  using Line = std::string;
  static constexpr const char* staff_line = "";
  static constexpr const char* upkeep_line = "upkeep";

  struct Household {
    std::vector<CharacterPtr> characters;  // with the deleted
    std::shared_ptr<Chests> chests;
    int64_t seen_ms = 0;
  };

  template <class T>
  void enqueue(const Line& line, const Done<T>& done, Work work) {
    if (const Result<> queued = try_enqueue(line, std::move(work)); !queued)
      done(Refused(queued.error()));
  }
  Result<> try_enqueue(const Line& line, Work work);
  static Refused changing_elsewhere();
  Result<> admit();
  void keep_until_stored(const Turn& turn);

  // registrar.cpp
  void claim_places(const Turn& turn, const std::vector<CharacterPtr>& characters,
                    const std::string& account, const Done<std::shared_ptr<Chests>>& done);
  void give_places_back(const std::vector<CharacterPtr>& characters);
  void finish_change(const Turn& turn, const CharacterPtr& character, const Change& change,
                     const std::shared_ptr<Chests>& chests, const std::string& staff,
                     const Done<CharacterPtr>& done);
  void rename(const CharacterPtr& character, const Name& name, const std::string& staff);
  void move(Character& character, const std::string& account, std::shared_ptr<Chests> chests,
            const Cause& cause);
  Result<> mark_deleted(Character& character, const Cause& cause);
  Result<Rollback> apply(Character& character, Rollback rollback, bool dry_run, const Cause& cause);

  // registrar_accounts.cpp
  void gather(const Turn& turn, const std::string& account, Reach reach,
              const Done<Household>& done);
  void close_everywhere(const std::string& account, const std::string& why);
  void destroy(const std::vector<CharacterPtr>& characters, const std::string& account,
               Chests* chests, const Cause& cause);
  void erase(const Turn& turn, const std::string& account, const Household& household,
             const Cause& cause);
  void look_for_expired();
  void purge(const Turn& turn, const std::string& name);
  void remove_guest(const Turn& turn, const std::string& account);

  World& world_;
  Batcher& batcher_;
  Peers& peers_;
  Registry& registry_;
  Sessions& sessions_;
  Bans& bans_;
  Sweeper& sweeper_;
  const Limits& limits_;
  std::map<Line, std::deque<Work>> lines_;  // none is empty
  Line last_served_;
  Turn::weak_type turn_;
  std::vector<Claim> claims_of_turn_;
  Tick next_look_ = ticks_per_second;
};

}  // namespace troupe
