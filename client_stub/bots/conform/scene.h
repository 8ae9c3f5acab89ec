#pragma once

#include <string_view>
#include <vector>

#include "client_stub/bots/bare_client.h"
#include "client_stub/bots/conform/conform.h"

namespace troupe::bots {

// The content lacks what a check needs.
struct Skipped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A run makes only these characters, since an account has room for few and none is ever deleted.
enum class Role : uint8_t { actor, witness, latecomer };

// What one check plays in. It starts with nobody connected.
class Scene : public Flock {
 public:
  Scene(const Target& target, const ConformOptions& options);

  const ConformOptions& options() const { return options_; }
  ConnectionOptions login_of(Role role) const;
  Client& enter(Role role);
  // Enters, and comes close enough to trade. Skips the check if there is no straight way.
  Client& enter_beside(Role role, const Client& other);
  // Skips the check if it is too far, or if something is in the way.
  void walk_near(Client& client, const Vec3& place, int32_t within_mm);

  // Connected, and silent so far.
  BareClient connect_bare();
  msg::Hello hello_of(Role role) const;

  void require_refusal(Client& client, const Command& command, Error code);
  // Waits until the witness has confirmed the tick, and gives the actor as it saw it then.
  PublicState seen_at(Client& witness, const Client& actor, Tick tick);

  // Drops an item, which clear_up takes back if it is still there.
  void drop_item(Client& client, ItemId item);

  // No client failed a state hash or had to connect again.
  void require_unbroken() const;
  void clear_up();

 private:
  const Target& target_;
  const ConformOptions& options_;
  std::vector<Client*> entered_;
  std::vector<std::pair<Client*, ItemId>> dropped_;
};

const Content& content_of(const Client& client);
bool sees_on_ground(const Client& client, ItemId item);

// Requires a Closed with this code, that does not invite a retry.
void require_closed(BareClient& client, Error code);

struct Check {
  std::string_view name;
  std::string_view claim;
  void (*run)(Scene& scene);
};

std::vector<Check> session_checks();
std::vector<Check> presence_checks();
std::vector<Check> item_checks();

}  // namespace troupe::bots
