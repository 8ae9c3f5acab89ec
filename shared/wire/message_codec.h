#pragma once

#include <cstdint>
#include <span>

#include "shared/wire/messages.h"

namespace troupe {

// Each appends a whole packet, header included.
void append_client_message(const ClientMessage& message, Bytes& out);
void append_server_message(const ServerMessage& message, Bytes& out);

// Each takes a packet's payload, at any alignment, from a peer that is not trusted. What comes back
// has valid UTF-8, known enum values and numbers in range. A request whose seq can be read but
// whose command cannot comes back with cmd::Unreadable.
Result<ClientMessage> decode_client_message(std::span<const uint8_t> payload);
Result<ServerMessage> decode_server_message(std::span<const uint8_t> payload);

}  // namespace troupe
