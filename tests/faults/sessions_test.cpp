#include <algorithm>
#include <iostream>

#include "shared/core/random.h"
#include "shared/net/descriptors.h"
#include "shared/wire/framing.h"
#include "tests/faults/rig.h"
#include "tests/support/proxy/proxy.h"

namespace troupe::test {
namespace {

using testing::HasSubstr;

bool all_play(const std::vector<Client*>& clients, uint64_t joins) {
  return std::all_of(clients.begin(), clients.end(), [&](const Client* client) {
    return client->status() == ClientStatus::playing && client->counters().joins >= joins;
  });
}

// In waves, so that setting up is not itself a test of the server's pace.
std::vector<Client*> join_many(Flock& flock, const ServerProgram& server, size_t count,
                               const std::string& template_key) {
  raise_descriptor_limit();
  std::vector<Client*> clients = {&flock.join(guest(server.address(), "Bot 1", template_key))};
  while (clients.size() < count) {
    const std::string name = fmt::format("Bot {}", clients.size() + 1);
    clients.push_back(&flock.add(guest(server.address(), name, template_key)));
    if (clients.size() % 50 == 0) flock.until("a wave", [&] { return all_play(clients, 1); });
  }
  flock.until("all to join", [&] { return all_play(clients, 1); });
  return clients;
}

int64_t resident_kib(ServerProgram& server) {
  const std::string status = read_file(fmt::format("/proc/{}/status", server.process().pid()));
  constexpr std::string_view label = "VmRSS:";
  return std::stoll(status.substr(status.find(label) + label.size()));
}

TEST(Sessions, AResumeOutlivesTheOldSocketThatAProxyHeldOpen) {
  ServerProgram server({"--linger-seconds", "1"});
  auto old_route = std::make_unique<Proxy>(server.port());
  Flock flock(patience.count());
  ConnectionOptions watching = guest(server.address(), "Bob");
  watching.client.replica = {};
  Client& bob = flock.join(watching);
  const Client& before = flock.join(guest(old_route->address(), "Ann"));
  const EntityId entity = before.replica().self();
  flock.catch_up(bob);
  bob.replica().take_changes();

  old_route->cut_client_side();
  flock.drop(before);
  Client& ann = flock.join(guest(server.address(), "Ann"));
  EXPECT_EQ(ann.replica().self(), entity);
  old_route.reset();
  // Had the old socket's end been taken for hers, she would have left by now.
  const Tick closed = flock.must(ann, cmd::Stop{}).tick;
  flock.until("the linger to pass", [&] { return bob.replica().tick() > closed + 30; });

  flock.must(ann, cmd::Put{item_of(ann, "log").id, {}, 1});
  EXPECT_EQ(ann.counters().joins, 1);
  const auto characters = bob.replica().characters();
  EXPECT_EQ(std::count_if(characters.begin(), characters.end(),
                          [](const PublicState* state) { return state->name == "Ann"; }),
            1);
  for (const ViewChange& change : bob.replica().take_changes()) EXPECT_NE(change.entity, entity);
}

TEST(Sessions, OneOfAHundredWhoStopsReadingIsDroppedAndTheRestNoticeNothing) {
  // ASan would otherwise keep 256 MiB of freed memory.
  ServerProgram server({"--max-behind-seconds", "2"}, {"ASAN_OPTIONS=quarantine_size_mb=1"});
  Proxy proxy(server.port(), {.receive_buffer_bytes = 4096});
  Flock flock(patience.count());
  const std::vector<Client*> rest = join_many(flock, server, 99, "plaza");
  ConnectionOptions options = guest(proxy.address(), "Sloth", "plaza");
  options.client.dead_after_ms = patience.count();  // so it goes on pinging, and is never silent
  options.client.retry_for_ms = 0;
  const Client& sloth = flock.join(options);

  Random random(1);
  const auto mill_about = [&] {
    for (Client* client : rest) {
      const auto heading = static_cast<Angle>(random.next());
      client->take_replies();
      if (client->unanswered() > 2) continue;
      Flock::send(*client, cmd::Walk{{heading, heading, Gait::run, full_speed}});
    }
    flock.run_for(tick_ms);
  };
  for (int tick = 0; tick < ticks_per_second; ++tick) mill_about();
  const int64_t before_kib = resident_kib(server);
  const int64_t stalled_ms = Connection::now_ms();
  proxy.stall_to_client();
  flock.until("the server to drop it", [&] {
    mill_about();
    return server.log().find("(Sloth)") != std::string::npos;
  });
  const int64_t grown_kib = resident_kib(server) - before_kib;
  std::cout << "dropped after " << Connection::now_ms() - stalled_ms << " ms; the server grew by "
            << grown_kib << " KiB\n";
  EXPECT_THAT(server.log(), HasSubstr("(Sloth): too_slow"));
  EXPECT_LT(grown_kib, 32 << 10);

  proxy.resume();
  flock.until("it to notice", [&] { return sloth.status() == ClientStatus::closed; });
  flock.catch_up(*rest.front());
  for (const Client* client : rest) {
    EXPECT_EQ(client->status(), ClientStatus::playing);
    EXPECT_EQ(client->counters().joins, 1);
    EXPECT_GT(client->replica().counters().hashes_checked, 0);
    EXPECT_EQ(client->replica().counters().mismatches, 0);
  }
}

TEST(Sessions, AViewOfFiveHundredDressedCharactersArrivesOverOneMegabit) {
  ServerProgram server({"--crowd", "680"});  // of whom a quarter wear nothing
  Proxy proxy(server.port(), {.delay_ms = 20, .bytes_per_second = 125'000});
  Flock flock(patience.count());
  Client& ann = flock.join(guest(proxy.address(), "Ann"));
  const auto dressed = [&] {
    const auto characters = ann.replica().characters();
    return std::count_if(characters.begin(), characters.end(),
                         [](const PublicState* state) { return !state->figure.worn.empty(); });
  };
  flock.until("the whole view", [&] { return dressed() > 500; });
  const uint64_t hashes = ann.replica().counters().hashes_checked;
  flock.until("a hash of it", [&] { return ann.replica().counters().hashes_checked > hashes; });
  flock.must(ann, cmd::Jump{});
  EXPECT_EQ(ann.counters().joins, 1);
  EXPECT_EQ(ann.replica().counters().mismatches, 0);

  size_t largest_bytes = 0;
  PacketReader reader(max_server_packet_bytes);
  const Bytes received = proxy.recordings().front().to_client;
  std::span<const uint8_t> rest = received;
  while (const std::optional<Packet> packet = reader.next(rest).value()) {
    if (packet->channel == Channel::frame) {
      largest_bytes = std::max(largest_bytes, packet->payload.size());
    }
  }
  EXPECT_LT(largest_bytes, 125'000 / 10) << "a frame held the link for over a tenth of a second";
}

TEST(Sessions, FiveHundredOnOneAddressAreBackWithinAMinuteOfARestart) {
  ServerProgram server;
  Flock flock(patience.count());
  const std::vector<Client*> clients = join_many(flock, server, 500, "world");
  const Holdings before = Database(server.data_dir()).holdings();

  const int64_t killed_ms = Connection::now_ms();
  server.crash();
  server.start();
  flock.until("all to be back", [&] { return all_play(clients, 2); });
  const int64_t away_ms = Connection::now_ms() - killed_ms;
  std::cout << "all were back after " << away_ms << " ms\n";
  EXPECT_LT(away_ms, 60'000);
  Holdings after;
  for (const Client* client : clients) after.merge(holdings_of(*client));
  EXPECT_TRUE(after == before);
}

}  // namespace
}  // namespace troupe::test
