// The part of the Registrar that takes whole accounts, and that destroys.

#include "server/engine/log.h"
#include "server/engine/registrar.h"
#include "server/engine/staff_log.h"
#include "server/world/chests.h"
#include "server/world/erasure.h"

namespace troupe {
namespace {

constexpr Tick ticks_between_looks = Tick{10} * ticks_per_second;
constexpr size_t max_expired_per_look = 100;

struct Expired {
  std::vector<CharacterSummary> deleted;
  std::vector<std::string> guests;
};

}  // namespace

// Once the account is closed and the disk has caught up, the store knows all its characters.
void Registrar::gather(const Turn& turn, const std::string& account, Reach reach,
                       const Done<Household>& done) {
  const auto household = std::make_shared<Result<Household>>();
  const auto add_chests = [=, this] {
    if (!*household) return done(*household);
    claim_places(turn, {}, account, [=](const Result<std::shared_ptr<Chests>>& chests) {
      if (!chests) return done(Refused(chests.error()));
      (*household)->chests = *chests;
      done(*household);
    });
  };
  const auto load = [=, this](const Result<std::vector<CharacterSummary>>& stored) {
    if (!stored) return done(Refused(stored.error()));
    if (stored->empty()) return add_chests();
    const auto missing = std::make_shared<size_t>(stored->size());
    for (const CharacterSummary& summary : *stored) {
      const auto add = [=](const Result<CharacterPtr>& found) {
        if (!found) *household = Refused(found.error());
        if (*household) {
          (*household)->characters.push_back(*found);
          (*household)->seen_ms = std::max((*household)->seen_ms, summary.seen_ms);
        }
        if (--*missing == 0) add_chests();
      };
      registry_.find_even_deleted(summary.name.folded, add, reach);
    }
  };
  turn->push_back(registry_.close_account(account));
  const auto list = [=, this](const Result<bool>& is_closed) {
    if (!is_closed) return done(Refused(is_closed.error()));
    if (!*is_closed) return done(changing_elsewhere());
    batcher_.after_commit([=, this] {
      batcher_.store().ask<std::vector<CharacterSummary>>(
          [account](Queries& store) { return store.characters_of(account); }, load);
    });
  };
  if (!world_.sharing.is_on) return list(true);
  claims_of_turn_.push_back({Claim::Kind::closed_account, account});
  batcher_.store().call<bool>(
      [account](Directory& directory) { return directory.close_account(account); }, list);
}

void Registrar::close_sessions(const std::string& account, const std::string& why) {
  for (Session* session : sessions_.in_order()) {
    if (session->account == account) sessions_.close(*session, {Error::kicked, why}, false);
  }
}

void Registrar::close_everywhere(const std::string& account, const std::string& why) {
  close_sessions(account, why);
  peers_.tell(Hint::account_closed, {account, why});
}

void Registrar::link(const std::string& guest, const std::string& account,
                     const std::string& address, const Done<>& done) {
  const auto hand_over = [=, this](const Turn& turn, const Household& household,
                                   const std::shared_ptr<Chests>& chests) -> Result<> {
    TROUPE_TRY(bans_.check(guest));
    TROUPE_TRY(admit());
    // Their characters linger, so that the client which asked can resume its own.
    close_everywhere(guest, "This guest account has been linked to a login.");
    // First, since an erasure takes the record of the link for the guest's last row.
    transact_muted(world_, "link", [&](Transaction& transaction) {
      hand_over_chests(transaction, *household.chests, *chests);
    });
    for (const CharacterPtr& character : household.characters)
      move(*character, account, chests, {character->handle(), "link"});
    if (household.characters.empty() && !household.chests->by_place.empty()) {
      record_action(world_, server_cause("link"), nullptr,
                    {{"former_account", guest}, {"account", account}});
    }
    keep_until_stored(turn);
    return {};
  };
  enqueue(address, done, [=, this](const Turn& turn) {
    gather(turn, guest, Reach::evict, [=, this](const Result<Household>& household) {
      if (!household) return done(Refused(household.error()));
      std::vector<CharacterPtr> living = household->characters;
      std::erase_if(living, [](const CharacterPtr& character) { return character->is_deleted(); });
      claim_places(turn, living, account, [=, this](const Result<std::shared_ptr<Chests>>& chests) {
        if (!chests) return done(Refused(chests.error()));
        const Result<> linked = hand_over(turn, *household, *chests);
        if (!linked) give_places_back(living);
        done(linked);
      });
    });
  });
}

void Registrar::destroy(const std::vector<CharacterPtr>& characters, const std::string& account,
                        Chests* chests, const Cause& cause) {
  std::vector<Character*> emptied;
  std::vector<std::string> handles;
  Erasure erasure{.account = account};
  for (const CharacterPtr& character : characters) {
    sessions_.expel(*character, {Error::kicked, "This account was erased."}, false);
    emptied.push_back(character.get());
    handles.push_back(character->handle());
    erasure.characters.push_back(character->record.id);
  }
  empty_out(world_, cause, emptied, chests);
  for (const CharacterPtr& character : characters) {
    character->record.deleted_ms = std::max<int64_t>(world_.now.wall_ms, 1);
    registry_.rename(character, erased_name(character->record.id));
  }
  batcher_.keep(std::move(erasure));
  const auto forget = [this, handles] {
    for (const std::string& handle : handles) rename_effect_sources(handle, erased_mark);
  };
  forget();
  for (const std::string& handle : handles)
    peers_.tell(Hint::source_renamed, {handle, std::string(erased_mark)});
  // Again for whoever was being loaded, since the sweep reaches only the disk.
  batcher_.after_commit([this, forget, is_urgent = cause.by_staff] {
    forget();
    sweeper_.ask(is_urgent);
  });
}

void Registrar::erase(const Turn& turn, const std::string& account, const Household& household,
                      const Cause& cause) {
  close_everywhere(account, "This account was erased.");
  bans_.keep_by_hash(account);
  destroy(household.characters, account, household.chests.get(), cause);
  record_action(world_, cause, nullptr,
                {{"characters", std::to_string(household.characters.size())}});
  log(Severity::info, "an account with {} characters was erased", household.characters.size());
  keep_until_stored(turn);
}

void Registrar::erase(const std::string& account, const std::string& staff,
                      const Done<size_t>& done) {
  enqueue(staff_line, done, [=, this](const Turn& turn) {
    gather(turn, account, Reach::evict, [=, this](const Result<Household>& household) {
      if (!household) return done(Refused(household.error()));
      if (const Result<> admitted = admit(); !admitted) return done(Refused(admitted.error()));
      const bool is_known = !household->characters.empty() ||
                            !household->chests->by_place.empty() || bans_.find(account) != nullptr;
      // Even if it is not known, since the record of a move or of an ended ban may name it.
      erase(turn, account, *household, staff_cause(staff, "erase"));
      if (is_known) return done(household->characters.size());
      done(refuse(Error::not_found, "This account has no characters, chests or ban."));
    });
  });
}

void Registrar::look_for_expired() {
  if (world_.tick < next_look_) return;
  next_look_ = world_.tick + ticks_between_looks;
  const auto look = [now_ms = world_.now.expiry_ms(),
                     away_ms = limits_.guest_away_ms](Queries& store) -> Result<Expired> {
    auto deleted = store.deleted_before(now_ms - kept_deleted_ms, max_expired_per_look);
    TROUPE_TRY(deleted);
    auto guests = store.guests_away_since(now_ms - away_ms, away_ms > 0 ? max_expired_per_look : 0);
    TROUPE_TRY(guests);
    return Expired{std::move(*deleted), std::move(*guests)};
  };
  batcher_.store().ask<Expired>(look, [this](const Result<Expired>& expired) {
    if (!expired) return;
    // What is turned away is found again by the next look.
    for (const CharacterSummary& summary : expired->deleted)
      std::ignore = try_enqueue(upkeep_line,
                                [=, this](const Turn& turn) { purge(turn, summary.name.folded); });
    for (const std::string& guest : expired->guests)
      std::ignore =
          try_enqueue(upkeep_line, [=, this](const Turn& turn) { remove_guest(turn, guest); });
  });
}

// This and the next judge anew, since it may have come back while it waited.
void Registrar::purge(const Turn& turn, const std::string& name) {
  registry_.find_even_deleted(name, [this, turn](const Result<CharacterPtr>& found) {
    if (!found || !(*found)->is_deleted() ||
        (*found)->record.deleted_ms >= world_.now.expiry_ms() - kept_deleted_ms || !admit())
      return;
    destroy({*found}, "", nullptr, server_cause("purge"));
    record_action(world_, server_cause("purge"), found->get());
  });
}

void Registrar::remove_guest(const Turn& turn, const std::string& account) {
  gather(turn, account, Reach::none, [=, this](const Result<Household>& household) {
    if (!household || household->characters.empty() ||
        household->seen_ms >= world_.now.expiry_ms() - limits_.guest_away_ms)
      return;
    const auto is_back = [&](const Session* session) { return session->account == account; };
    const auto is_here = [](const CharacterPtr& character) {
      return character->presence || character->unsaved;
    };
    if (std::ranges::none_of(sessions_.in_order(), is_back) &&
        std::ranges::none_of(household->characters, is_here) && admit())
      erase(turn, account, *household, server_cause("erase"));
  });
}

}  // namespace troupe
