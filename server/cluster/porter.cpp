#include "server/cluster/porter.h"

#include "server/engine/log.h"
#include "server/json/ids.h"
#include "server/world/placement.h"
#include "server/world/serving.h"

namespace troupe::cluster {
namespace {

constexpr int64_t promise_ms = 1000;
constexpr int64_t fetch_patience_ms = 2000;
// After this nothing new may begin on a borrowed character, whose player is waiting.
constexpr int64_t longest_borrowing_ms = 250;
constexpr size_t max_promises = 256;

// The registry holds it, and so does its promise. So does a player's session, or its lingering.
bool is_free(const CharacterPtr& character) {
  return character.use_count() == (character->presence && character->is_player() ? 3 : 2);
}

}  // namespace

Porter::Porter(Engine& engine, Roster& roster, Mailbox& mailbox, ZoneKeeper& zones)
    : engine_(engine), world_(engine.world()), roster_(roster), mailbox_(mailbox), zones_(zones) {
  mailbox_.on("want character", 2, [this](const Mailbox::Mail& mail) {
    const auto reach = static_cast<Reach>(parse_id(mail.words[1]).value_or(0));
    if (!promise({engine_.registry().in_memory(mail.words[0]), mail.from, reach, 0, mail.reply}))
      mail.reply({});
  });
  mailbox_.on("character", 1, [this](const Mailbox::Mail& mail) {
    Arrival& arrival = expected_[mail.words[0]];
    ++arrival.letters;
    arrival.is_in_world = mail.words.size() > 1;
    if (arrival.is_in_world)
      arrival.busy_ticks = static_cast<Tick>(parse_id(mail.words[1]).value_or(0));
    load(mail.words[0]);
  });
}

bool Porter::fetch(const std::string& folded, const Claimed<CharacterRecord>& claim, Reach reach,
                   const std::function<void()>& asked) {
  const bool is_on_loan = !claim.lender.empty();
  if (claim.is_online) seen_at_[folded] = is_on_loan ? claim.lender : *claim.rival;
  if (is_on_loan || (claim.is_online && reach == Reach::none) ||
      roster_.responsive(*claim.rival) == nullptr)
    return false;
  mailbox_.ask(*claim.rival, "want character", {folded, std::to_string(static_cast<int>(reach))},
               fetch_patience_ms, [asked](const std::optional<Words>&) { asked(); });
  return true;
}

// Any other way out of the world is recorded, so one that is still online has been handed off.
void Porter::on_loaded(const CharacterPtr& character) {
  const std::string& folded = character->record.name.folded;
  engine_.sessions().review_absence(*character);
  const auto arrival = expected_.extract(folded);
  if (character->is_borrowed) return void(borrowed_ms_[folded] = world_.now.steady_ms);
  if (character->record.npc) character->record.online = arrival && arrival.mapped().is_in_world;
  if (!character->record.online) return;
  character->record.npc ? enter_world(world_, *character, Passage::between_nodes)
                        : engine_.sessions().receive(character);
  if (arrival) character->presence->busy_until = world_.tick + arrival.mapped().busy_ticks;
}

// What has been handed to this node must be loaded, if only to be released.
void Porter::load(const std::string& folded) {
  if (engine_.registry().in_memory(folded)) return void(expected_.erase(folded));
  Arrival& arrival = expected_.at(folded);
  if (std::exchange(arrival.is_loading, true)) return;
  // The claim that fails may be from before the handover.
  const auto check = [this, folded, letters = arrival.letters](const Result<std::string>& holder) {
    const auto still = expected_.find(folded);
    if (still == expected_.end()) return;
    still->second.is_loading = false;
    if (holder && *holder != roster_.own_name() && still->second.letters == letters)
      expected_.erase(still);
  };
  engine_.registry().find_even_deleted(
      folded, [this, folded, check](const Result<CharacterPtr>& found) {
        if (!expected_.contains(folded)) return;
        if (found || found.error().code == Error::not_found) return void(expected_.erase(folded));
        engine_.batcher().store().ask<std::string>(
            [folded](Queries& store) { return store.writer_of({Claim::Kind::character, folded}); },
            check);
      });
}

Venue Porter::venue_at(const std::optional<std::string>& node) const {
  const Node* other = node && *node != roster_.own_name() ? roster_.responsive(*node) : nullptr;
  return other != nullptr ? Venue{Venue::Kind::there, other->address}
                          : Venue{Venue::Kind::unknown_yet};
}

Venue Porter::venue_of_zone(const std::string& address) {
  return world_.serves(address) ? Venue{} : venue_at(zones_.holder_of(address));
}

Venue Porter::venue_of_absent(const std::string& folded) {
  const auto seen = seen_at_.find(folded);
  return venue_at(seen != seen_at_.end() ? std::optional(seen->second) : std::nullopt);
}

Venue Porter::venue_of(const CharacterPtr& character) {
  if (character->presence)
    return is_held_up(*character) ? Venue{Venue::Kind::unknown_yet} : Venue{};
  Whereabouts& stored = character->record.whereabouts;
  std::optional<std::string> node = "";
  if (!instance_in(stored.zone).empty() && !world_.serves(stored.zone))
    node = zones_.holder_of(stored.zone);
  if (node == "") {
    const Place place = stored_place(world_, *character);
    if (place.zone->is_served) return {};
    // Or the next node would send it back to the instance that it may not enter.
    if (place.zone->address != stored.zone && !instance_in(stored.zone).empty()) {
      stored = {place.zone->address, place.position, place.yaw};
      mark_unsaved(world_, *character);
    }
    node = zones_.holder_of(place.zone->address);
  }
  Venue venue = venue_at(node);
  if (venue.kind == Venue::Kind::there) promise({character, *node});
  return venue;
}

bool Porter::promise(Promise promise) {
  Character* character = promise.character.get();
  if (character == nullptr || character->is_promised || character->is_lent ||
      character->is_borrowed || promises_.size() >= max_promises ||
      promises_.contains(character->record.name.folded))
    return false;
  character->is_promised = true;
  promise.until_ms = world_.now.steady_ms + promise_ms;
  promises_.emplace(character->record.name.folded, std::move(promise));
  return true;
}

bool Porter::keep(const Promise& promise, bool may_lend) {
  const CharacterPtr& character = promise.character;
  if (!is_free(character) || engine_.batcher().progress().failure)
    return world_.now.steady_ms >= promise.until_ms;
  if (promise.to.empty()) return hand_off(character);
  if (character->presence && promise.reach == Reach::evict) {
    engine_.sessions().expel(*character, {Error::disconnected, "This account is being changed."},
                             true);
  }
  if (!character->presence) {
    give(character, promise.to);
  } else if (promise.reach == Reach::borrow && may_lend) {
    lend(character, promise.to);
  }
  return true;
}

bool Porter::hand_off(const CharacterPtr& character) {
  if (!character->presence || character->presence->zone->is_served) return true;
  const std::optional<std::string> node = zones_.holder_of(character->presence->zone->address);
  const Venue venue = venue_at(node);
  if (venue.kind != Venue::Kind::there) return true;
  log(Severity::debug, "{} goes to the node {}", character->name(), *node);
  const Tick busy_ticks = std::max<Tick>(character->presence->busy_until - world_.tick, 0);
  engine_.sessions().send_off(*character, venue.address);
  give(character, *node, busy_ticks);
  return true;
}

void Porter::give(const CharacterPtr& character, const std::string& node,
                  std::optional<Tick> busy_ticks) {
  const std::string& folded = character->record.name.folded;
  engine_.batcher().keep(Handover{{Claim::Kind::character, folded}, node});
  mailbox_.send(node, "character",
                busy_ticks ? Words{folded, std::to_string(*busy_ticks)} : Words{folded});
  engine_.registry().let_go(character);
}

void Porter::lend(const CharacterPtr& character, const std::string& node) {
  const std::string& folded = character->record.name.folded;
  mark_unsaved(world_, *character);
  character->is_lent = true;
  loans_[folded] = {character};
  engine_.batcher().keep(Handover{{Claim::Kind::character, folded}, node, true});
  mailbox_.send(node, "character", {folded});
  engine_.batcher().after_commit([this, folded] { loans_.at(folded).is_busy = false; });
}

// The claim comes back by itself, also if the borrower is lost, so no letter is waited for.
void Porter::reclaim(const std::string& folded) {
  engine_.batcher().store().call<Claimed<CharacterRecord>>(
      [folded](Directory& directory) { return directory.claim_character(folded); },
      [this, folded](Result<Claimed<CharacterRecord>> claimed) {
        loans_.at(folded).is_busy = false;
        if (!claimed || !claimed->stored) return;
        const auto loan = loans_.extract(folded);
        take_back(world_, *loan.mapped().character, std::move(*claimed->stored));
      });
}

void Porter::promise_strangers() {
  for (const auto& [id, zone] : world_.zones) {
    if (zone.is_served || zone.characters.size() == 0 ||
        venue_at(zones_.holder_of(zone.address)).kind != Venue::Kind::there)
      continue;
    for (const auto& [entity, character] : zone.characters) {
      if (!character->resident)
        promise({engine_.registry().in_memory(character->record.name.folded)});
    }
  }
}

void Porter::return_borrowed() {
  if (borrowed_ms_.empty()) return;
  engine_.registry().evict_clean();
  std::erase_if(borrowed_ms_, [&](const auto& borrowed) {
    const CharacterPtr character = engine_.registry().in_memory(borrowed.first);
    if (!character || !character->is_borrowed) return true;
    character->is_promised = world_.now.steady_ms - borrowed.second >= longest_borrowing_ms;
    return false;
  });
}

void Porter::end_tick(bool may_lend) {
  seen_at_.clear();
  promise_strangers();
  std::erase_if(promises_, [&](const auto& entry) {
    const Promise& promise = entry.second;
    if (!keep(promise, may_lend)) return false;
    promise.character->is_promised = false;
    if (promise.reply) promise.reply({});
    return true;
  });
  return_borrowed();
  if (engine_.batcher().progress().failure) return;
  for (auto& [folded, loan] : loans_) {
    if (!std::exchange(loan.is_busy, true)) reclaim(folded);
  }
  for (const auto& [folded, arrival] : std::map(expected_)) {
    if (expected_.contains(folded)) load(folded);
  }
}

}  // namespace troupe::cluster
