#pragma once

#include <cstdint>
#include <memory>

#include "shared/net/layer.h"

namespace troupe::net {

enum class Role : uint8_t { client, server };

// RFC 6455's frames, for after the upgrade. The payloads of binary messages are the stream, and
// are passed up as they come, so a message of any size takes no memory.
std::unique_ptr<Layer> websocket_frames(Role role);

}  // namespace troupe::net
