#include "server/engine/logins.h"

#include <algorithm>
#include <cstdlib>

#include "server/engine/log.h"
#include "server/world/sheet_changes.h"

namespace troupe {
namespace {

// Less than this is the two clocks' jitter.
constexpr int64_t least_ban_error_ms = 1000;

// The store's own words are for the operator: they may hold a path.
Refusal for_player(const Refusal& refusal) {
  if (refusal.code != Error::storage_unavailable) return refusal;
  log(Severity::warning, "a login was put off: {}", refusal.message);
  return {refusal.code, "The server cannot reach its storage just now. Try again."};
}

Result<> check_can_play(const Content& content, uint16_t version) {
  if (version >= content.least_protocol) return {};
  return refuse(Error::version_mismatch,
                "This game needs protocol version {}; the client speaks {}. Update the client.",
                content.least_protocol, version);
}

}  // namespace

Logins::Logins(World& world, Batcher& batcher, Registry& registry, Sessions& sessions,
               Fairness& fairness, const Authenticator& authenticator, const std::vector<Ban>& bans)
    : world_(world),
      batcher_(batcher),
      registry_(registry),
      sessions_(sessions),
      fairness_(fairness),
      authenticator_(authenticator) {
  for (const Ban& ban : bans) bans_[ban.account] = ban;
}

void Logins::greet(Session& session, const msg::Hello& hello) {
  const uint16_t version = std::min(hello.version, protocol_version);
  if (version < std::max(hello.oldest_version, oldest_protocol_version)) {
    sessions_.close(
        session,
        refuse(Error::version_mismatch,
               "The server speaks protocol versions {} to {}; the client, {} to {}.",
               oldest_protocol_version, protocol_version, hello.oldest_version, hello.version)
            .value(),
        false);
    return;
  }
  if (const Result<> can_play = check_can_play(*world_.content, version); !can_play)
    return sessions_.close(session, can_play.error(), false);
  const Result<std::string> account =
      hello.token.empty() ? authenticator_.guest_account(hello.guest_secret)
                          : authenticator_.token_account(hello.token, world_.now.wall_ms);
  if (!account) {
    log(Severity::warning, "login from {} refused: {}", session.peer.address,
        account.error().message);
    sessions_.close(session, {Error::unauthorized, "The login was not accepted."}, false);
    return;
  }
  if (const Result<> allowed = check_not_banned(*account); !allowed) {
    sessions_.close(session, allowed.error(), false);
    return;
  }
  session.account = *account;
  session.version = version;
  fairness_.identify(session.payer, session.account);
  session.outbox.send(msg::Admitted{version, session.account});
}

void Logins::send_away_too_old(const Content& next) {
  for (auto& [connection, session] : sessions_.all()) {
    const Result<> can_play = check_can_play(next, session.version);
    if (!can_play && !session.account.empty()) sessions_.close(session, can_play.error(), false);
  }
}

void Logins::list_characters(Session& session) {
  // One at a time bounds the store's queue; a second request is answered by the first's roster.
  if (std::exchange(session.listing, true)) return;
  auto answer = [this, connection =
                           session.connection](const Result<std::vector<CharacterSummary>>& found) {
    Session* asker = sessions_.find(connection);
    if (asker == nullptr) return;
    asker->listing = false;
    if (!found) {
      sessions_.close(*asker, for_player(found.error()), true);
      return;
    }
    msg::Roster roster;
    for (const CharacterSummary& summary : *found) {
      if (!summary.npc) roster.characters.push_back({summary.name.text, summary.body});
    }
    asker->outbox.send(roster);
  };
  batcher_.store().ask<std::vector<CharacterSummary>>(
      [account = session.account](Queries& queries) { return queries.characters_of(account); },
      answer);
}

Result<Name> Logins::check_join(const Session& session, const msg::Join& join) const {
  if (session.play || session.joining)
    return refuse(Error::bad_request, "A connection plays one character.");
  TROUPE_TRY(batcher_.check_accepting());
  return parse_name(join.name);
}

void Logins::join(Session& session, const msg::Join& join) {
  const Result<Name> name = check_join(session, join);
  if (!name) {
    session.outbox.send(msg::JoinRefused{name.error()});
    return;
  }
  session.joining = true;
  registry_.find(
      name->text, [this, connection = session.connection, join](const Result<CharacterPtr>& found) {
        Session* joiner = sessions_.find(connection);
        if (joiner != nullptr && !found && found.error().code == Error::not_found && join.create) {
          joiner->queue.push_front(
              {.arrival = {join}, .came_ms = world_.now.steady_ms, .creates = true});
        } else {
          finish_join(connection, join, found, false);
        }
      });
}

void Logins::create(Session& session, const msg::Join& join) {
  const Name name = parse_name(join.name).value();  // join() has checked it
  const ConnectionId connection = session.connection;
  const Result<const TemplateDef*> origin =
      find_template(*world_.content, join.create->template_key);
  if (origin && !(*origin)->playable) {
    finish_join(connection, join,
                refuse(Error::bad_request, "The template {} is not for players.", (*origin)->key),
                false);
    return;
  }
  registry_.create({.name = name, .account = session.account, .creation = *join.create},
                   {.actor = handle_for(name.text), .reason = "create"},
                   [this, connection, join](const Result<CharacterPtr>& made) {
                     if (made || made.error().code != Error::name_taken) {
                       finish_join(connection, join, made, true);
                       return;
                     }
                     // The same player's earlier connection may have made it a moment ago.
                     registry_.find(join.name, [this, connection, join,
                                                made](const Result<CharacterPtr>& found) {
                       finish_join(connection, join, found ? found : made, false);
                     });
                   });
}

// A client that reconnects by itself must undo nothing that has happened while it was away.
Result<> Logins::check_resume(const Session& session, const Character& character,
                              const msg::Join& join) const {
  const NonceMark* own = find_mark(character.record, join.nonce);
  if (own != nullptr && own->kicked) return Refused(Refusal{Error::kicked, *own->kicked});
  const std::optional<uint64_t> holder = sessions_.holder_of(character);
  const Session* player = sessions_.player_of(character);
  if (holder == join.nonce) {
    // The network may have held this join up until after the same client's next.
    if (player == nullptr || player->connection < session.connection) return {};
    return refuse(Error::replaced, "This client has connected again since.");
  }
  // A client that counts notices says that it resumes. Of any other that is a guess, since it may
  // use one nonce for every login, so the guess protects only a player who is connected.
  const bool says_so = join.next_notice != 0;
  if (!says_so && player == nullptr) return {};
  // With no holder, an unknown nonce may be one that a restore has lost.
  bool is_earlier = holder && (says_so || join.sent_through > 0);
  if (own != nullptr)
    is_earlier =
        own < (says_so ? &character.record.marks.back() : find_mark(character.record, *holder));
  if (!is_earlier) return {};
  return refuse(Error::replaced, "{} has logged in from somewhere else.", character.name());
}

void Logins::finish_join(ConnectionId connection, const msg::Join& join,
                         const Result<CharacterPtr>& character, bool created) {
  Session* session = sessions_.find(connection);
  if (session == nullptr) return;
  session->joining = false;
  if (!character) {
    session->outbox.send(msg::JoinRefused{for_player(character.error())});
    return;
  }
  Character& chosen = **character;
  TROUPE_ASSERT(!session->play);  // check_join() lets one join through at a time
  if (chosen.record.npc || chosen.record.account != session->account) {
    const Error code = join.create ? Error::name_taken : Error::not_yours;
    session->outbox.send(
        msg::JoinRefused{refuse(code, "{} belongs to another account.", chosen.name()).value()});
    return;
  }
  if (const Result<> allowed = check_resume(*session, chosen, join); !allowed) {
    sessions_.close(*session, allowed.error(), false);
    return;
  }
  log(Severity::info, "{} {} from {}", chosen.name(), chosen.presence ? "resumed" : "joined",
      session->peer.address);
  Play& play = sessions_.attach(*session, *character, join);
  mark_unsaved(world_, chosen);
  play.created = created;
  play.welcome_after = batcher_.barrier();
  session->content_hash = join.content_hash;
  for (const Dormancy& dormancy : chosen.stats.dormant) {
    notify(chosen,
           dormant_notice(*world_.content, *chosen.inventory.find(dormancy.item), dormancy.why));
  }
}

std::optional<int64_t> Logins::time_left_ms(const Ban& ban) const {
  if (!ban.until_ms) return std::nullopt;
  const auto made = undated_bans_.find(ban.account);
  if (made == undated_bans_.end()) return *ban.until_ms - world_.now.expiry_ms();
  return *ban.until_ms - ban.at_ms - (world_.now.steady_ms - made->second);
}

bool Logins::is_in_force(const Ban& ban) const {
  return time_left_ms(ban).value_or(1) > 0;
}

Result<> Logins::check_not_banned(const std::string& account) const {
  const auto ban = bans_.find(account);
  if (ban == bans_.end() || !is_in_force(ban->second)) return {};
  const std::optional<int64_t> left_ms = time_left_ms(ban->second);
  const std::string length = left_ms ? fmt::format(" for {} s more", (*left_ms + 999) / 1000) : "";
  const std::string& reason = ban->second.reason;
  return refuse(Error::banned, "This account is banned{}{}{}", length, reason.empty() ? "." : ": ",
                reason);
}

void Logins::ban(const Ban& ban) {
  bans_[ban.account] = ban;
  batcher_.keep(ban);
  undated_bans_.erase(ban.account);
  const bool is_lifted = ban.until_ms && *ban.until_ms <= ban.at_ms;
  if (world_.now.settled_ms && !is_lifted) undated_bans_[ban.account] = world_.now.steady_ms;
  const Result<> allowed = check_not_banned(ban.account);
  if (allowed) return;
  for (auto& [connection, session] : sessions_.all()) {
    if (session.account == ban.account) sessions_.close(session, allowed.error(), false);
  }
  for (Character* character : registry_.in_memory()) {
    if (character->is_player() && character->record.account == ban.account)
      sessions_.expel(*character, allowed.error(), false);
  }
}

void Logins::date_bans() {
  if (world_.now.settled_ms) return;
  for (const auto& [account, made_ms] : std::exchange(undated_bans_, {})) {
    Ban& ban = bans_.at(account);
    const int64_t error_ms = ban.at_ms - (world_.now.wall_ms - (world_.now.steady_ms - made_ms));
    if (std::abs(error_ms) < least_ban_error_ms) continue;
    ban.at_ms -= error_ms;
    if (ban.until_ms) *ban.until_ms -= error_ms;
    batcher_.keep(ban);
  }
}

std::vector<Ban> Logins::bans_in_force() const {
  std::vector<Ban> bans;
  for (const auto& [account, ban] : bans_) {
    if (is_in_force(ban)) bans.push_back(ban);
  }
  return bans;
}

}  // namespace troupe
