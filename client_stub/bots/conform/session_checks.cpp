#include <algorithm>
#include <array>

#include "client_stub/bots/conform/scene.h"

namespace troupe::bots {
namespace {

void login(Scene& scene) {
  Client& actor = scene.enter(Role::actor);
  const std::string name = scene.login_of(Role::actor).client.name;
  require(actor.sheet().name == name && own_state(actor).name == name,
          "Joining as {} gave the sheet of {} and the body of {}.", name, actor.sheet().name,
          own_state(actor).name);
  require(!actor.created(), "A second join made the character again.");
  actor.list_characters();
  scene.until("the roster", [&] { return actor.roster().has_value(); });
  require(std::any_of(actor.roster()->begin(), actor.roster()->end(),
                      [&](const msg::RosterEntry& entry) { return entry.name == name; }),
          "The account's roster lacks {}.", name);
}

void bad_token(Scene& scene) {
  BareClient stranger = scene.connect_bare();
  stranger.send(msg::Hello{.token = "not.a.token"});
  require_closed(stranger, Error::unauthorized);
  require(!stranger.has<msg::Admitted>(), "The server admitted a client before refusing it.");
}

void version_mismatch(Scene& scene) {
  msg::Hello hello = scene.hello_of(Role::actor);
  hello.version = UINT16_MAX;
  BareClient flexible = scene.connect_bare();
  flexible.send(hello);
  const uint16_t agreed = flexible.await<msg::Admitted>("admission").version;
  require(agreed >= hello.oldest_version && agreed < hello.version, "The server chose version {}.",
          agreed);

  hello.oldest_version = hello.version;
  BareClient too_new = scene.connect_bare();
  too_new.send(hello);
  require_closed(too_new, Error::version_mismatch);
}

void unknown_kinds(Scene& scene) {
  BareClient newer = scene.connect_bare();
  newer.send(scene.hello_of(Role::actor));
  newer.send(msg::Unknown{});
  newer.send(msg::Ping{7});
  require(newer.await<msg::Pong>("a pong").stamp == 7, "The pong has another stamp than the ping.");
  scene.require_refusal(scene.enter(Role::actor), cmd::Unreadable{}, Error::bad_request);
}

void require_only_sender_closed(Scene& scene, std::span<const uint8_t> bytes, Error code) {
  Client& witness = scene.enter(Role::witness);
  BareClient sender = scene.connect_bare();
  sender.send(scene.hello_of(Role::actor));
  sender.await<msg::Admitted>("admission");
  sender.send_bytes(bytes);
  require_closed(sender, code);
  scene.catch_up(witness);
}

void malformed_message(Scene& scene) {
  Bytes packet;
  append_packet(Channel::message, Bytes(16, 0xff), packet);
  require_only_sender_closed(scene, packet, Error::bad_request);
}

void oversized_message(Scene& scene) {
  // Only the header, of a 2 MiB message: twice the most that an operator can allow.
  constexpr std::array<uint8_t, 4> header = {0x80, 0x80, 0x80, 0x02};
  require_only_sender_closed(scene, header, Error::too_large);
}

void require_join_refused(Scene& scene, ConnectionOptions login, Error code) {
  const std::optional<Refusal> refusal = scene.await_join(scene.add(std::move(login)));
  require(refusal && refusal->code == code, "The join should give {}, but gave {}", name_of(code),
          describe(refusal));
}

void invalid_name(Scene& scene) {
  ConnectionOptions login = scene.login_of(Role::actor);
  login.client.name += "\u200b";
  require_join_refused(scene, login, Error::name_invalid);
}

void others_character(Scene& scene) {
  Client& actor = scene.enter(Role::actor);
  if (scene.enter(Role::witness).account() == actor.account()) {
    throw Skipped("It needs tokens of two accounts.");
  }
  ConnectionOptions login = scene.login_of(Role::witness);
  login.client.name = actor.sheet().name;
  require_join_refused(scene, login, Error::name_taken);
  login.client.create.reset();
  require_join_refused(scene, login, Error::not_yours);
  scene.catch_up(actor);
}

void replaced(Scene& scene) {
  const Client& first = scene.enter(Role::actor);
  const Client& second = scene.enter(Role::actor);
  scene.until("the first login to end", [&] { return first.status() != ClientStatus::playing; });
  const std::optional<Refusal>& why = first.close_refusal();
  require(why && why->code == Error::replaced, "The first login ended with {}", describe(why));
  require(first.status() == ClientStatus::closed, "The first login was told to try again.");
  require(second.replica().self() == first.replica().self(), "The character is there twice.");
}

void rate_limit(Scene& scene) {
  const ClientOptions actor = scene.login_of(Role::actor).client;
  BareClient hasty = scene.connect_bare();
  hasty.send(scene.hello_of(Role::actor));
  hasty.send(msg::Join{.name = actor.name, .nonce = 1});
  hasty.await<msg::Welcome>("a welcome");
  const auto sent = 2 * static_cast<uint64_t>(scene.options().command_burst);
  for (uint64_t seq = 1; seq <= sent; ++seq) hasty.send(msg::Request{seq, cmd::Stop{}});
  uint64_t limited = 0;
  for (uint64_t count = 0; count < sent; ++count) {
    const std::optional<Refusal> refusal = hasty.await<Reply>("a reply to each request").refusal;
    require(!refusal || refusal->code == Error::rate_limited, "`stop` gave {}", describe(refusal));
    if (refusal) ++limited;
  }
  scene.enter(Role::actor);  // so that it quits with the scene
  require(limited > 0 && limited <= sent / 2,
          "{} of {} commands at once were rate_limited. Is the server's --command-burst {}?",
          limited, sent, sent / 2);
}

}  // namespace

std::vector<Check> session_checks() {
  return {
      {"login", "A client joins, gets its sheet, and is on its account's roster", login},
      {"bad_token", "A token that is none is unauthorized", bad_token},
      {"version_mismatch", "A common version is agreed, or the client is told", version_mismatch},
      {"unknown_kinds", "A newer message is skipped, and a newer command refused", unknown_kinds},
      {"malformed_message", "It closes the sender alone, with bad_request", malformed_message},
      {"oversized_message", "Its header alone gives too_large", oversized_message},
      {"invalid_name", "A name with an invisible character is refused", invalid_name},
      {"others_character", "Another account's character cannot be joined", others_character},
      {"replaced", "A second login wins, and the first is told", replaced},
      {"rate_limit", "Commands past the burst are refused, and each is answered", rate_limit},
  };
}

}  // namespace troupe::bots
