#include "server/engine/registry.h"

#include "server/world/placement.h"
#include "server/world/reload.h"
#include "server/world/timers.h"
#include "shared/core/utf8.h"

namespace troupe {
namespace {

constexpr size_t max_offline_kept = 10'000;

Refused name_taken(const Name& wanted, std::string_view existing) {
  if (fold_name(existing) == wanted.folded)
    return refuse(Error::name_taken, "The name {} is taken.", existing);
  return refuse(Error::name_taken, "{} looks too much like {}, which is taken.", wanted.text,
                existing);
}

Refused no_character(std::string_view folded) {
  return refuse(Error::not_found, "There is no character named \"{}\".", printable(folded));
}

Refused between_nodes(std::string_view folded) {
  return refuse(Error::storage_unavailable, "\"{}\" is with another node. Try again.",
                printable(folded));
}

}  // namespace

Registry::Registry(World& world, Batcher& batcher, Peers& peers, const Limits& limits)
    : world_(world), batcher_(batcher), peers_(peers), limits_(limits) {}

void Registry::hold(const CharacterPtr& character) {
  const std::string& folded = character->record.name.folded;
  TROUPE_ASSERT(character->record.id && !character->resident);
  TROUPE_ASSERT(!by_folded_name_.contains(folded) && !claiming_.contains(folded));
  by_folded_name_.emplace(folded, character);
}

void Registry::find(std::string_view name, Found found, Reach reach) {
  const auto unless_deleted = [found = std::move(found)](const Result<CharacterPtr>& any) {
    found(any && (*any)->is_deleted() ? no_character((*any)->record.name.folded) : any);
  };
  find_even_deleted(name, unless_deleted, reach);
}

void Registry::find_again(const std::string& folded, const std::vector<Finder>& finders) {
  for (const auto& [found, reach] : finders) find_even_deleted(folded, found, reach);
}

void Registry::find_even_deleted(std::string_view name, Found found, Reach reach) {
  const std::string folded = fold_name(name);
  if (const CharacterPtr held = in_memory(folded)) {
    if (held->is_lent || held->is_promised || (held->is_borrowed && reach != Reach::borrow))
      return found(between_nodes(folded));
    pass_time_away(world_, *held);
    if (!held->presence) held->kept_until_ms = world_.now.steady_ms + limits_.offline_kept_ms;
    return found(held);
  }
  const auto [waiting, is_first] = claiming_.try_emplace(folded);
  waiting->second.push_back({std::move(found), reach});
  if (is_first) claim(folded, false);
}

void Registry::claim(const std::string& folded, bool has_asked) {
  batcher_.store().call<Claimed<CharacterRecord>>(
      [folded](Directory& directory) { return directory.claim_character(folded); },
      [this, folded, has_asked](Result<Claimed<CharacterRecord>> claimed) {
        if (claimed && claimed->rival && !has_asked) {
          const Reach most = std::ranges::max(claiming_.at(folded), {}, &Finder::reach).reach;
          if (peers_.fetch(folded, *claimed, most, [this, folded] { claim(folded, true); })) return;
        }
        const auto finders = claiming_.extract(folded);
        TROUPE_ASSERT(!finders.empty());
        const Result<CharacterPtr> character = adopt(folded, std::move(claimed));
        // One by one, since the first may rename it.
        if (character) return find_again(folded, finders.mapped());
        for (const Finder& finder : finders.mapped()) finder.found(character);
      });
}

void Registry::await_name(const Name& name,
                          const std::function<void(const std::string*)>& settled) {
  find_even_deleted(name.text, [this, folded = name.folded, settled](const Result<CharacterPtr>&) {
    const CharacterPtr held = in_memory(folded);
    settled(held ? &held->name() : nullptr);
  });
}

// One that is not in memory left it only once it was on disk, so what is read is up to date.
void Registry::peek(std::string_view name, Found found) {
  const std::string folded = fold_name(name);
  if (by_folded_name_.contains(folded)) return find(name, std::move(found));
  batcher_.store().ask<std::optional<CharacterRecord>>(
      [folded](Queries& queries) { return queries.load_character(folded); },
      [this, folded, found = std::move(found)](Result<std::optional<CharacterRecord>> stored) {
        if (!stored) return found(Refused(stored.error()));
        if (!*stored || (*stored)->deleted_ms != 0) return found(no_character(folded));
        found(std::make_shared<Character>(preview(world_, std::move(**stored))));
      });
}

Result<CharacterPtr> Registry::adopt(const std::string& folded,
                                     Result<Claimed<CharacterRecord>> claimed) {
  TROUPE_TRY(claimed);
  if (claimed->rival) return between_nodes(folded);
  if (!claimed->stored) return no_character(folded);
  auto character = std::make_shared<Character>();
  character->record = std::move(*claimed->stored);
  TROUPE_ASSERT(character->record.name.folded == folded);
  const std::vector<Outcome>& outcomes = character->record.outcomes;
  if (!outcomes.empty()) character->outcomes_saved_through = outcomes.back().ordinal;
  hold(character);
  character->is_borrowed = !claimed->lender.empty();
  character->record.online |= character->is_borrowed;
  reconcile(world_, *character);
  peers_.on_loaded(character);
  return character;
}

void Registry::create(const Birth& birth, const Cause& cause, const Found& made) {
  const std::string& folded = birth.name.folded;
  if (by_folded_name_.contains(folded) || claiming_.contains(folded)) {
    return await_name(birth.name, [this, birth, cause, made](const std::string* taken) {
      taken != nullptr ? made(name_taken(birth.name, *taken)) : create(birth, cause, made);
    });
  }
  claiming_.try_emplace(folded);
  batcher_.store().call<NameClaim>(
      [birth, limit = limits_.characters_per_account](Directory& directory) {
        return directory.claim_name(birth.name, birth.npc ? "" : birth.account, limit);
      },
      [this, birth, cause, made](const Result<NameClaim>& claim) {
        const auto finders = claiming_.extract(birth.name.folded);
        TROUPE_ASSERT(!finders.empty());
        const Result<CharacterPtr> character =
            claim.and_then([&](const NameClaim& answer) { return make(birth, cause, answer); });
        if (!character && claim && claim->granted)
          batcher_.store().release({{Claim::Kind::character, birth.name.folded}});
        made(character);
        // Its refusal is no answer for them: the name may be taken by the very one they look for.
        find_again(birth.name.folded, finders.mapped());
      });
}

void Registry::claim_new_name(const CharacterPtr& character, const Name& name,
                              const std::function<bool(const Result<>&)>& claimed) {
  const bool is_own = name.folded == character->record.name.folded;
  if (!is_own && (by_folded_name_.contains(name.folded) || claiming_.contains(name.folded))) {
    return await_name(name, [=, this](const std::string* taken) {
      taken != nullptr ? void(claimed(name_taken(name, *taken)))
                       : claim_new_name(character, name, claimed);
    });
  }
  if (!is_own) claiming_.try_emplace(name.folded);
  batcher_.store().call<NameClaim>(
      [name, now = character->record.name.folded](Directory& directory) {
        return directory.claim_new_name(name, now);
      },
      [this, name, is_own, claimed](const Result<NameClaim>& claim) {
        const auto finders = claiming_.extract(name.folded);
        const bool is_used = claimed(
            claim.and_then([&](const NameClaim& answer) { return check_free(name, answer); }));
        if (is_own) return;
        if (!is_used && claim && claim->granted)
          batcher_.store().release({{Claim::Kind::character, name.folded}});
        find_again(name.folded, finders.mapped());
      });
}

void Registry::rename(const CharacterPtr& character, const Name& name) {
  const Name former = character->record.name;
  batcher_.keep(FormerName{character->record.id, former});
  set_name(world_, *character, name);
  if (name.folded == former.folded) return;
  hold(character);
  by_folded_name_.erase(former.folded);
  claiming_.try_emplace(former.folded);
  batcher_.after_commit([this, folded = former.folded] {
    batcher_.store().release({{Claim::Kind::character, folded}});
    find_again(folded, claiming_.extract(folded).mapped());
  });
}

std::shared_ptr<void> Registry::close_account(const std::string& account) {
  std::erase_if(closed_accounts_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<void> closing = closed_accounts_[account].lock();
  if (!closing) closed_accounts_[account] = closing = std::make_shared<bool>();
  return closing;
}

Result<> Registry::check_free(const Name& name, const NameClaim& claim) const {
  TROUPE_ASSERT(!(claim.granted && claim.clash));
  if (claim.clash) return name_taken(name, *claim.clash);
  if (claim.is_held_up)
    return refuse(Error::storage_unavailable,
                  "Another node is changing this name or account. Try again.");
  // After the claim, because a reload may have brought the resident since.
  if (!reserved_.contains(name.folded) && !reserved_.contains(name.skeleton)) return {};
  return refuse(Error::name_taken, "{} is, or looks like, the name of someone who lives here.",
                name.text);
}

Result<CharacterPtr> Registry::make(const Birth& birth, const Cause& cause,
                                    const NameClaim& claim) {
  TROUPE_TRY(check_free(birth.name, claim));
  if (const auto closed = closed_accounts_.find(birth.account);
      closed != closed_accounts_.end() && !closed->second.expired()) {
    return refuse(Error::rate_limited, "This account is being changed. Try again.");
  }
  if (!claim.granted) {
    return refuse(Error::character_limit, "This account has {} characters, which is the limit.",
                  claim.on_account);
  }
  TROUPE_TRY(batcher_.check_accepting());
  Result<CharacterPtr> character = make_character(world_, birth, cause, claim.chest_items);
  TROUPE_TRY(character);
  TROUPE_ASSERT((*character)->unsaved);  // so it is not evicted before its first batch
  hold(*character);
  batcher_.count_operation();
  return character;
}

void Registry::reserve_names(const std::vector<Name>& names) {
  reserved_.clear();
  for (const Name& name : names) reserved_.insert({name.folded, name.skeleton});
}

void Registry::evict_clean() {
  std::vector<Claim> evicted;
  const bool has_room = by_folded_name_.size() <= limits_.connections + max_offline_kept;
  for (const auto& [folded, character] : by_folded_name_) {
    if (has_room && world_.now.steady_ms < character->kept_until_ms && !character->is_borrowed)
      continue;
    if (character.use_count() == 1 && !character->presence && !character->unsaved &&
        character->saved_in <= batcher_.committed()) {
      evicted.push_back({Claim::Kind::character, folded});
    }
  }
  for (const Claim& claim : evicted) by_folded_name_.erase(claim.key);
  if (evicted.empty()) return;
  std::erase_if(world_.account_chests, [](const auto& entry) { return entry.second.expired(); });
  batcher_.store().release(std::move(evicted));
}

CharacterPtr Registry::in_memory(const std::string& folded) const {
  const auto held = by_folded_name_.find(folded);
  return held != by_folded_name_.end() ? held->second : nullptr;
}

void Registry::let_go(const CharacterPtr& character) {
  const std::string& folded = character->record.name.folded;
  TROUPE_ASSERT(!character->presence && !claiming_.contains(folded));
  by_folded_name_.erase(folded);
  claiming_.try_emplace(folded);
  batcher_.after_commit([this, character] {
    const std::string& name = character->record.name.folded;
    find_again(name, claiming_.extract(name).mapped());
  });
}

std::vector<Character*> Registry::in_memory() const {
  std::vector<Character*> characters;
  characters.reserve(by_folded_name_.size());
  for (const auto& [folded, character] : by_folded_name_) characters.push_back(character.get());
  return characters;
}

}  // namespace troupe
