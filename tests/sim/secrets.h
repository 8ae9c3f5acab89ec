#pragma once

#include <span>
#include <string_view>

#include "shared/replica/client.h"

// Each gives the key of a property that the client must not have, or nothing. `recipes` defines all
// that any edition does.
namespace troupe::sim {

// Looks at the bytes, so that it also finds what the client library would hide or throw away.
std::string_view secret_in_packet(const Content& recipes, std::span<const uint8_t> payload);

// Looks in the partner's offer and in the zone's chest.
std::string_view secret_of_another(const Content& recipes, const Client& client);

// Looks at everyone in view. The replica must have just taken a frame.
std::string_view secret_in_view(const Content& recipes, const Replica& replica);

}  // namespace troupe::sim
