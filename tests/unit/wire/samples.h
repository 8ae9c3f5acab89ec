#pragma once

#include <span>
#include <string>
#include <vector>

#include "shared/wire/messages.h"

// One message of each kind, and a request for each command. They are the values of golden.txt and
// the fuzzers' seeds, so a released sample never changes: add another.
namespace troupe::test {

template <class Message>
struct Sample {
  std::string name;
  Message message;
};

std::vector<Sample<ClientMessage>> client_samples();
std::vector<Sample<ServerMessage>> server_samples();

// The packet without its header.
Bytes payload_of(const ClientMessage& message);
Bytes payload_of(const ServerMessage& message);

}  // namespace troupe::test
