// There is at most one copy of a stored character in memory, anywhere: two could each give away the
// same item. The directory's claim keeps other servers out, and lasts exactly as long as the copy.
// Within this server, logins and HTTP operations share the copy, and two rules keep it single:
//
// - A name has one directory call under way at a time. The directory grants a writer its own claim
//   again, so a second call would bring a second copy, or release what the first relies on.
// - A copy is evicted only once all its changes are on disk, so the next load misses none. For
//   the same reason, a name that is given up counts as under way until the disk has heard.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "server/engine/batcher.h"
#include "server/engine/peers.h"
#include "server/world/births.h"

namespace troupe {

class Registry {
 public:
  using Found = std::function<void(const Result<CharacterPtr>&)>;

  Registry(World& world, Batcher& batcher, Peers& peers, const Limits& limits);

  // Calls back at once if the character is in memory, and otherwise in a later tick.
  // Gives `not_found` or `storage_unavailable`.
  void find(std::string_view name, Found found, Reach reach = Reach::none);

  // The same, but it also finds one that is deleted.
  void find_even_deleted(std::string_view name, Found found, Reach reach = Reach::none);

  // The same as find(), for a caller who only looks. One that is not in memory is read without a
  // claim, so this writes nothing, and gives a copy that must not be changed or kept.
  void peek(std::string_view name, Found found);

  // Calls back in a later tick, or at once if one of that name is in memory. Gives `name_taken`,
  // `character_limit`, or the creation's own refusal.
  void create(const Birth& birth, const Cause& cause, const Found& made);

  // Calls back once the name is the character's to take, or gives `name_taken`. The callback must
  // either rename() at once or give false.
  void claim_new_name(const CharacterPtr& character, const Name& name,
                      const std::function<bool(const Result<>&)>& claimed);
  // The old name is free once this is on disk.
  void rename(const CharacterPtr& character, const Name& name);

  // No character is made on the account for as long as the result is held.
  std::shared_ptr<void> close_account(const std::string& account);

  // Names that no new character may take or resemble.
  void reserve_names(const std::vector<Name>& names);

  // Forgets and releases those that are on disk as they are, out of the world, and held by nobody.
  // One that was found lately stays a while, since reading it again costs more than most changes.
  void evict_clean();

  std::vector<Character*> in_memory() const;
  // Null unless it is in memory. Unlike find(), it also gives one that is between nodes.
  CharacterPtr in_memory(const std::string& folded) const;
  // Forgets one that the open batch hands to another node. Whoever looks for it waits for that.
  void let_go(const CharacterPtr& character);

 private:
  struct Finder {
    Found found;
    Reach reach = Reach::none;
  };

  void claim(const std::string& folded, bool has_asked);
  // Calls back with the name of the one in memory, or with none, once no call is under way.
  void await_name(const Name& name, const std::function<void(const std::string*)>& settled);
  Result<CharacterPtr> adopt(const std::string& folded, Result<Claimed<CharacterRecord>> claimed);
  Result<CharacterPtr> make(const Birth& birth, const Cause& cause, const NameClaim& claim);
  Result<> check_free(const Name& name, const NameClaim& claim) const;
  void hold(const CharacterPtr& character);
  void find_again(const std::string& folded, const std::vector<Finder>& finders);

  World& world_;
  Batcher& batcher_;
  Peers& peers_;
  const Limits& limits_;
  std::unordered_map<std::string, CharacterPtr> by_folded_name_;
  // The folded names that have a call under way, each with those who wait to find it.
  std::map<std::string, std::vector<Finder>> claiming_;
  std::set<std::string> reserved_;
  std::map<std::string, std::weak_ptr<void>> closed_accounts_;
};

}  // namespace troupe
