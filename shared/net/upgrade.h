#pragma once

#include <memory>

#include "shared/net/endpoint.h"
#include "shared/net/layer.h"
#include "shared/net/origins.h"

// The HTTP exchange that opens a WebSocket, followed by its frames.
namespace troupe::net {

// A stream that starts with 'G' is a WebSocket; any other passes through as it is.
// `origins` must outlive the layer, as must any `forwarded_for`, which gets X-Forwarded-For.
std::unique_ptr<Layer> raw_or_websocket_server(const Origins& origins,
                                               std::string* forwarded_for = nullptr);

std::unique_ptr<Layer> websocket_client(const Address& address);

}  // namespace troupe::net
