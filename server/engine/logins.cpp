#include "server/engine/logins.h"

#include <algorithm>

#include "server/engine/log.h"
#include "server/world/sheet_changes.h"

namespace troupe {
namespace {

// The store's own words are for the operator: they may hold a path.
Refusal for_player(const Refusal& refusal) {
  if (refusal.code != Error::storage_unavailable) return refusal;
  log(Severity::warning, "a login was put off: {}", refusal.message);
  return {refusal.code, "The server cannot reach its storage just now. Try again."};
}

bool is_resume(const msg::Join& join) {
  return join.sent_through > 0 || join.next_notice != 0;
}

bool is_passing(Error code) {
  return code == Error::storage_unavailable || code == Error::rate_limited;
}

Result<> check_can_play(const Content& content, uint16_t version) {
  if (version >= content.least_protocol) return {};
  return refuse(Error::version_mismatch,
                "This game needs protocol version {}; the client speaks {}. Update the client.",
                content.least_protocol, version);
}

}  // namespace

Logins::Logins(World& world, Batcher& batcher, Peers& peers, Registry& registry, Sessions& sessions,
               Fairness& fairness, const Bans& bans, Registrar& registrar,
               Authenticator& authenticator)
    : world_(world),
      batcher_(batcher),
      peers_(peers),
      registry_(registry),
      sessions_(sessions),
      fairness_(fairness),
      bans_(bans),
      registrar_(registrar),
      authenticator_(authenticator) {}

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
  session.version = version;
  session.follows_redirects = hello.follows_redirects && version >= 2;
  if (hello.token.empty())
    return admit(session, hello, authenticator_.guest_account(hello.guest_secret));
  session.greeting = true;
  authenticator_.check_token(
      hello.token, world_.now.wall_ms,
      [this, connection = session.connection, hello](const Result<std::string>& account) {
        Session* greeter = sessions_.find(connection);
        if (greeter == nullptr) return;
        account&& hello.links_guest ? link(*greeter, hello, *account)
                                    : admit(*greeter, hello, account);
      });
}

// The secret proves the guest's account even where guests are no longer let in.
void Logins::link(Session& session, const msg::Hello& hello, const std::string& account) {
  const Result<std::string> guest = account_of_guest(hello.guest_secret);
  if (!guest || !bans_.check(account)) return admit(session, hello, guest ? account : guest);
  registrar_.link(*guest, account, session.peer.network(),
                  [this, connection = session.connection, hello, account](const Result<>& linked) {
                    batcher_.after_commit([=, this] {
                      Session* greeter = sessions_.find(connection);
                      if (greeter == nullptr) return;
                      if (linked) return admit(*greeter, hello, account);
                      sessions_.close(*greeter, for_player(linked.error()),
                                      is_passing(linked.error().code));
                    });
                  });
}

void Logins::admit(Session& session, const msg::Hello& hello, const Result<std::string>& account) {
  session.greeting = false;
  if (!account) {
    const Error code = account.error().code;
    const bool is_routine = code == Error::token_expired && hello.refreshes_token;
    log(is_routine ? Severity::debug : Severity::warning, "login from {} refused: {}",
        session.peer.address, account.error().message);
    if (is_routine) return sessions_.close(session, {code, "The token has expired."}, true);
    if (is_passing(code))
      return sessions_.close(session, {code, "The server cannot check logins just now. Try again."},
                             true);
    return sessions_.close(session, {Error::unauthorized, "The login was not accepted."}, false);
  }
  // The content may have changed while the token was checked.
  const Result<> allowed = bans_.check(*account).and_then(
      [&] { return check_can_play(*world_.content, session.version); });
  if (!allowed) return sessions_.close(session, allowed.error(), false);
  session.account = *account;
  session.wants_datagrams = hello.takes_datagrams && session.version >= 2;
  fairness_.identify(session.payer, session.account);
  session.outbox.send(msg::Admitted{session.version, session.account});
  peers_.greet(session);
}

void Logins::delete_character(Session& session, const msg::DeleteCharacter& request) {
  if (session.play || session.joining) {
    return session.outbox.send(msg::DeleteAnswer{
        request.name, Refusal{Error::bad_request, "A character is deleted from the lobby."}});
  }
  session.deleting = true;
  registrar_.remove_own(
      request.name, session.account, session.peer.network(),
      [this, connection = session.connection, request](const Result<>& done) {
        batcher_.after_commit([=, this] {
          Session* asker = sessions_.find(connection);
          if (asker == nullptr) return;
          asker->deleting = false;
          asker->outbox.send(msg::DeleteAnswer{
              request.name, done ? std::nullopt : std::optional(for_player(done.error()))});
        });
      });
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
      if (summary.deleted_ms == 0) roster.characters.push_back({summary.name.text, summary.body});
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
  const auto found = [this, connection = session.connection, join,
                      name = *name](const Result<CharacterPtr>& character) {
    Session* joiner = sessions_.find(connection);
    if (joiner == nullptr) return;
    const bool may_be_renamed =
        character ? is_resume(join) && find_mark((*character)->record, join.nonce) == nullptr
                  : character.error().code == Error::not_found;
    may_be_renamed ? follow_rename(*joiner, join, name, character)
                   : finish_join(connection, join, character, false);
  };
  registry_.find(name->text, found);
}

// A client that was away during a rename, or that is too old to follow one, asks for the old name.
// It must get its own character, and neither make another nor send its requests to a namesake.
void Logins::follow_rename(const Session& session, const msg::Join& join, const Name& name,
                           const Result<CharacterPtr>& named) {
  const auto found = [this, connection = session.connection, join](
                         const std::string& now_named, const Result<CharacterPtr>& character) {
    Session* joiner = sessions_.find(connection);
    // One that has played is not made anew, which would bring back what was erased.
    if (joiner != nullptr && !character && character.error().code == Error::not_found &&
        join.create && join.next_notice == 0) {
      joiner->queue.push_front(
          {.arrival = {join}, .came_ms = world_.now.steady_ms, .creates = true});
      return;
    }
    msg::Join renamed = join;
    renamed.name = now_named;
    finish_join(connection, renamed, character, false);
  };
  // A nonce alone proves nothing across accounts, since a client may use one for every login.
  const std::string within = join.next_notice != 0 ? "" : session.account;
  batcher_.store().ask<std::optional<CharacterSummary>>(
      [within, name, nonce = join.nonce](Queries& store) {
        return store.renamed_from(within, name.folded, nonce);
      },
      [this, account = session.account, name, named,
       found](const Result<std::optional<CharacterSummary>>& renamed) {
        if (!renamed) return found(name.text, Refused(renamed.error()));
        if (!*renamed && !named) return found(name.text, named);
        if (*renamed && (*renamed)->account != account)
          return found(name.text,
                       refuse(Error::not_yours, "{} belongs to another account.", name.text));
        const std::string& now_named = *renamed ? (*renamed)->name.text : name.text;
        registry_.find(now_named, std::bind_front(found, now_named));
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
  // There, since a hook that hears of it may act on its zone.
  if (origin &&
      divert(session, join, peers_.venue_of_zone(world_.content->zones[(*origin)->zone].key)))
    return;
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

bool Logins::divert(Session& session, const msg::Join& join, const Venue& venue) {
  // Longer than it takes to serve a lost node's zones again.
  constexpr int64_t longest_seeking_ms = 8000;
  const int64_t now_ms = world_.now.steady_ms;
  if (venue.kind == Venue::Kind::here) return false;
  if (!session.seeking_since_ms) session.seeking_since_ms = now_ms;
  if (venue.kind == Venue::Kind::there) {
    sessions_.redirect(session, venue.address);
  } else if (now_ms - *session.seeking_since_ms >= longest_seeking_ms) {
    sessions_.close(
        session,
        {Error::storage_unavailable, "No server has this character's zone just now. Try again."},
        true);
  } else {
    session.joining = false;
    const Tick pause = now_ms - *session.seeking_since_ms < 500 ? 1 : 5;
    session.queue.push_front(
        {.arrival = {join}, .came_ms = now_ms, .not_before = world_.tick + pause});
  }
  return true;
}

void Logins::finish_join(ConnectionId connection, const msg::Join& join,
                         const Result<CharacterPtr>& character, bool created) {
  Session* session = sessions_.find(connection);
  if (session == nullptr) return;
  session->joining = false;
  if (!character) {
    if (character.error().code == Error::storage_unavailable && !batcher_.progress().failure &&
        divert(*session, join, peers_.venue_of_absent(fold_name(join.name))))
      return;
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
  if (divert(*session, join, peers_.venue_of(*character))) return;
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

}  // namespace troupe
