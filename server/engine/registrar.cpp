// The turns, and what is done to one character. registrar_accounts.cpp has the rest.

#include "server/engine/registrar.h"

#include "server/engine/log.h"
#include "server/engine/staff_log.h"
#include "server/world/chests.h"
#include "server/world/erasure.h"
#include "server/world/placement.h"
#include "shared/core/utf8.h"

namespace troupe {
namespace {

constexpr size_t max_waiting_turns = 256;  // in a line, and lines in all
// Each keeps its name, so without a limit one account could hoard them.
constexpr ptrdiff_t max_own_deletions = 16;

std::vector<std::string> folded_names_of(const std::vector<CharacterPtr>& characters) {
  std::vector<std::string> names;
  names.reserve(characters.size());
  for (const CharacterPtr& character : characters) names.push_back(character->record.name.folded);
  return names;
}

}  // namespace

Registrar::Registrar(World& world, Batcher& batcher, Peers& peers, Registry& registry,
                     Sessions& sessions, Bans& bans, Sweeper& sweeper, const Limits& limits)
    : world_(world),
      batcher_(batcher),
      peers_(peers),
      registry_(registry),
      sessions_(sessions),
      bans_(bans),
      sweeper_(sweeper),
      limits_(limits) {}

Result<> Registrar::try_enqueue(const Line& line, Work work) {
  const auto known = lines_.find(line);
  if (known != lines_.end() ? known->second.size() >= max_waiting_turns
                            : line != staff_line && lines_.size() >= max_waiting_turns) {
    return refuse(Error::rate_limited,
                  "The limit of {} changes of characters and accounts are waiting. Try again.",
                  max_waiting_turns);
  }
  lines_[line].push_back(std::move(work));
  return {};
}

void Registrar::tick() {
  if (!lines_.contains(upkeep_line)) look_for_expired();
  if (!turn_.expired()) return;
  if (!claims_of_turn_.empty()) batcher_.store().release(std::exchange(claims_of_turn_, {}));
  if (lines_.empty()) return;
  auto line = lines_.begin();
  if (line->first != staff_line) {
    if (const auto next = lines_.upper_bound(last_served_); next != lines_.end()) line = next;
    last_served_ = line->first;
  }
  const Work work = std::move(line->second.front());
  line->second.pop_front();
  if (line->second.empty()) lines_.erase(line);
  const auto turn = std::make_shared<Turn::element_type>();
  turn_ = turn;
  work(turn);
}

Refused Registrar::changing_elsewhere() {
  return refuse(Error::storage_unavailable, "Another node is changing this account. Try again.");
}

Result<> Registrar::admit() {
  return batcher_.check_accepting().map([&] { batcher_.count_operation(); });
}

void Registrar::keep_until_stored(const Turn& turn) {
  batcher_.after_commit([turn] {});
}

// Gives the account's chests, whose stored copy is current only until the callback ends.
void Registrar::claim_places(const Turn& turn, const std::vector<CharacterPtr>& characters,
                             const std::string& account,
                             const Done<std::shared_ptr<Chests>>& done) {
  batcher_.store().call<NameClaim>(
      [names = folded_names_of(characters), account, limit = limits_.characters_per_account](
          Directory& directory) { return directory.claim_places(names, account, limit); },
      [this, turn, account, done, characters](const Result<NameClaim>& claim) {
        if (!claim) return done(Refused(claim.error()));
        if (claim->is_held_up) return done(changing_elsewhere());
        if (!claim->granted) {
          return done(
              refuse(Error::character_limit,
                     "The account has {} characters, and {} more would pass the limit of {}.",
                     claim->on_account, characters.size(), limits_.characters_per_account));
        }
        std::shared_ptr<Chests> chests = share_account_chests(world_, account, claim->chest_items);
        turn->push_back(chests);
        if (chests.use_count() == 2 && refit_chests(world_, *chests, true)) keep_until_stored(turn);
        peers_.pin(chests, [=, this](const Result<std::shared_ptr<void>>& pinned) {
          if (!pinned) give_places_back(characters);
          done(pinned.map([&](const std::shared_ptr<void>& pin) {
            turn->push_back(pin);
            return chests;
          }));
        });
      });
}

void Registrar::give_places_back(const std::vector<CharacterPtr>& characters) {
  std::vector<Claim> claims;
  for (std::string& name : folded_names_of(characters))
    claims.push_back({Claim::Kind::account_place, std::move(name)});
  batcher_.store().release(std::move(claims));
}

void Registrar::change(const std::string& name, const Change& change, const std::string& staff,
                       const Done<CharacterPtr>& done) {
  enqueue(staff_line, done, [=, this](const Turn& turn) {
    registry_.find(name, [=, this](const Result<CharacterPtr>& found) {
      if (!found) return done(found);
      const CharacterPtr& character = *found;
      if (change.account.empty() || change.account == character->record.account)
        return finish_change(turn, character, change, nullptr, staff, done);
      if (character->record.npc)
        return done(
            refuse(Error::not_yours, "{} is an NPC, which has no account.", character->name()));
      claim_places(turn, {character}, change.account,
                   [=, this](const Result<std::shared_ptr<Chests>>& chests) {
                     chests ? finish_change(turn, character, change, *chests, staff, done)
                            : done(Refused(chests.error()));
                   });
    });
  });
}

// `chests` is null unless it moves.
void Registrar::finish_change(const Turn& turn, const CharacterPtr& character, const Change& change,
                              const std::shared_ptr<Chests>& chests, const std::string& staff,
                              const Done<CharacterPtr>& done) {
  const bool renames = change.name && change.name->text != character->name();
  const auto finish = [=, this](const Result<>& free) {
    if (const Result<> allowed = free.and_then([&] { return admit(); }); !allowed) {
      if (chests) give_places_back({character});
      done(Refused(allowed.error()));
      return false;
    }
    if (chests) {
      sessions_.expel(*character, {Error::kicked, "This character was moved to another account."},
                      false);
      turn->push_back(character->account_chests);  // it may be the last to hold their changes
      move(*character, change.account, chests, staff_cause(staff, "move"));
    }
    if (renames) rename(character, *change.name, staff);
    if (chests) keep_until_stored(turn);
    done(character);
    return true;
  };
  renames ? registry_.claim_new_name(character, *change.name, finish) : void(finish({}));
}

void Registrar::rename(const CharacterPtr& character, const Name& name, const std::string& staff) {
  const std::string former = character->name();
  log(Severity::info, "{} is now {}", former, name.text);
  registry_.rename(character, name);
  rename_effect_sources(handle_for(former), character->handle());
  peers_.tell(Hint::source_renamed, {handle_for(former), character->handle()});
  record_action(world_, staff_cause(staff, "rename"), character.get(),
                {{"former_name", former}, {"name", name.text}});
}

void Registrar::rename_effect_sources(std::string_view from, std::string_view to) {
  for (Character* bearer : registry_.in_memory()) rename_effect_source(world_, *bearer, from, to);
  for (const auto& [entity, bearer] : world_.present)
    rename_effect_source(world_, *bearer, from, to);
}

void Registrar::move(Character& character, const std::string& account,
                     std::shared_ptr<Chests> chests, const Cause& cause) {
  if (character.presence) close_chest(character);
  record_action(world_, cause, &character,
                {{"former_account", character.record.account}, {"account", account}});
  character.record.account = account;
  character.account_chests = std::move(chests);
  mark_unsaved(world_, character);
}

Result<> Registrar::mark_deleted(Character& character, const Cause& cause) {
  TROUPE_TRY(admit());
  sessions_.expel(character, {Error::kicked, "This character was deleted."}, false);
  // A clock that is behind must not shorten its days.
  character.record.deleted_ms = std::max(world_.now.wall_ms, world_.now.expiry_ms());
  mark_unsaved(world_, character);
  record_action(world_, cause, &character);
  log(Severity::info, "{} was deleted", character.name());
  return {};
}

void Registrar::remove(const std::string& name, const std::string& staff,
                       const Done<CharacterPtr>& done) {
  enqueue(staff_line, done, [=, this](const Turn& turn) {
    registry_.find(name, [this, turn, staff, done](const Result<CharacterPtr>& found) {
      done(found.and_then([&](const CharacterPtr& character) {
        return mark_deleted(*character, staff_cause(staff, "delete")).map([&] {
          return character;
        });
      }));
    });
  });
}

void Registrar::remove_own(const std::string& name, const std::string& account,
                           const std::string& address, const Done<>& done) {
  const auto remove_within_limit = [=, this](const Turn& turn, const CharacterPtr& character) {
    batcher_.store().ask<std::vector<CharacterSummary>>(
        [account](Queries& store) { return store.characters_of(account); },
        [this, turn, character, done](const Result<std::vector<CharacterSummary>>& stored) {
          if (!stored) return done(Refused(stored.error()));
          if (std::ranges::count_if(*stored, &CharacterSummary::deleted_ms) >= max_own_deletions) {
            return done(refuse(Error::character_limit,
                               "The account has the limit of {} deleted characters, each of which "
                               "is kept for 30 days.",
                               max_own_deletions));
          }
          done(mark_deleted(*character, {character->handle(), "delete"}));
        });
  };
  const auto remove = [=, this](const Turn& turn, Reach reach) {
    const auto loaded = [=, this](const Result<CharacterPtr>& found) {
      if (!found) return done(Refused(found.error()));
      const Character& character = **found;
      if (character.record.account != account)
        return done(refuse(Error::not_yours, "{} belongs to another account.", character.name()));
      if (character.is_deleted()) return done({});
      batcher_.after_commit([=] { remove_within_limit(turn, *found); });
    };
    registry_.find_even_deleted(name, loaded, reach);
  };
  enqueue(address, done, [=, this](const Turn& turn) {
    if (!world_.sharing.has_peers) return remove(turn, Reach::none);
    // Nobody is taken out of another node's world before it is known whose character it is.
    batcher_.store().ask<std::optional<CharacterRecord>>(
        [folded = fold_name(name)](Queries& store) { return store.load_character(folded); },
        [=](const Result<std::optional<CharacterRecord>>& stored) {
          if (stored && *stored && (*stored)->account != account)
            return done(
                refuse(Error::not_yours, "{} belongs to another account.", (*stored)->name.text));
          remove(turn, stored ? Reach::evict : Reach::none);
        });
  });
}

void Registrar::undelete(const std::string& name, const std::string& staff,
                         const Done<CharacterPtr>& done) {
  const auto revive = [=, this](const CharacterPtr& character) {
    if (const Result<> admitted = admit(); !admitted) {
      give_places_back({character});
      return done(Refused(admitted.error()));
    }
    character->record.deleted_ms = 0;
    mark_unsaved(world_, *character);
    record_action(world_, staff_cause(staff, "undelete"), character.get());
    if (character->record.npc) enter_world(world_, *character);
    done(character);
  };
  enqueue(staff_line, done, [=, this](const Turn& turn) {
    registry_.find_even_deleted(name, [=, this](const Result<CharacterPtr>& found) {
      if (!found) return done(found);
      const CharacterPtr& character = *found;
      if (character->record.name == erased_name(character->record.id))
        return done(
            refuse(Error::not_found, "There is no character named \"{}\".", printable(name)));
      if (!character->is_deleted())
        return done(refuse(Error::bad_request, "{} is not deleted.", character->name()));
      if (character->record.npc) return revive(character);
      claim_places(turn, {character}, character->record.account,
                   [=](const Result<std::shared_ptr<Chests>>& placed) {
                     placed ? revive(character) : done(Refused(placed.error()));
                   });
    });
  });
}

// The plan is read once all earlier rollbacks are on disk, and no other begins before it is
// applied. What else happens meanwhile cannot spoil it, since the destroyed stay destroyed.
void Registrar::roll_back(const std::string& name, int64_t to_ms, bool dry_run,
                          const std::string& staff, const Done<Rollback>& done) {
  const auto plan = [=, this](const Turn& turn, const CharacterPtr& character) {
    batcher_.store().ask<Rollback>(
        [id = character->record.id, to_ms](Queries& store) {
          return plan_rollback(store, id, to_ms);
        },
        [this, turn, character, dry_run, staff, done](Result<Rollback> planned) {
          if (!planned && planned.error().code == Error::not_found) {
            return done(
                refuse(Error::expectation_failed, "The ledger has been pruned past that time."));
          }
          if (!planned) return done(planned);
          done(apply(*character, std::move(*planned), dry_run, staff_cause(staff, "rollback")));
        });
  };
  enqueue(staff_line, done, [=, this](const Turn& turn) {
    registry_.find(name, [=, this](const Result<CharacterPtr>& found) {
      if (!found) return done(Refused(found.error()));
      batcher_.after_commit([=] { plan(turn, *found); });
    });
  });
}

Result<Rollback> Registrar::apply(Character& character, Rollback rollback, bool dry_run,
                                  const Cause& cause) {
  if (!dry_run) TROUPE_TRY(admit());
  {
    Transaction transaction(world_, cause);
    TROUPE_TRY(stage_rollback(transaction, character, rollback));
    if (dry_run) return rollback;
    TROUPE_TRY(transaction.commit());
  }
  for (const Rollback::Units& units : rollback.destroyed)
    batcher_.keep(Restoration{units.entry.id, units.count, units.restored_as});
  record_action(world_, cause, &character,
                {{"bases", std::to_string(rollback.bases.size())},
                 {"items", std::to_string(rollback.destroyed.size())}});
  return rollback;
}

}  // namespace troupe
