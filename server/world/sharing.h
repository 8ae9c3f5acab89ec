// What the world needs to know when other nodes serve parts of it.
//
// Every node has a Zone for each definition, but serves only some. One that it does not serve is
// an empty shell: a character can be put there, and is then handed to the node that does.
//
// A transaction never waits. If it needs what another node has, it notes the lack and is rolled
// back. Its caller runs it again in a later tick, by when the cluster may have fetched the thing.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "shared/command/answers.h"

namespace troupe {

struct Lack {
  enum class Kind : uint8_t {
    // These pass within a few ticks.
    character,  // it is on loan, or on its way to another node
    account_chests,
    instance_to_open,
    instance_to_find,
    // For these, only the node that has it can run the transaction.
    zone,
    creature,
  };
  Kind kind = Kind::character;
  std::string key;

  bool passes() const { return kind < Kind::zone; }
  auto operator<=>(const Lack&) const = default;
};

// Which lacks a transaction's caller can do something about. Any other is only its op's refusal.
enum class Patience : uint8_t { none, can_wait, can_move };

// A message for readers on other nodes.
struct Relay {
  enum class To : uint8_t { character, zone, all };
  To to = To::all;
  std::string key;  // a name, or an address
  std::string topic;
  std::string data;
};

struct Sharing {
  bool is_on = false;
  bool has_peers = false;
  std::optional<Lack> lack;  // why the last transaction must run again
  // The node of each instance that has lately been looked for, or empty if it was not open.
  std::map<std::string, std::string> instance_nodes;

  // The cluster takes these at the end of each tick.
  std::set<Lack> wanted;
  std::vector<Relay> relays;
};

}  // namespace troupe
