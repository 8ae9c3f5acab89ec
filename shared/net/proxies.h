#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "shared/net/layer.h"
#include "shared/net/transport.h"

// Who is behind a proxy.
namespace troupe::net {

// What a connection says of where it comes from. Anyone can say so.
struct Forwarding {
  std::string proxy_protocol;  // the address in its PROXY header
  std::string forwarded_for;   // its X-Forwarded-For headers
};

// Takes a PROXY header of version 1 or 2 off the front, if the stream starts with one. It has
// opened once that is known. `forwarding` must outlive it.
std::unique_ptr<Layer> proxy_protocol_reader(Forwarding& forwarding);

class TrustedProxies {
 public:
  // Each is ADDRESS or ADDRESS/BITS.
  static Result<TrustedProxies> parse(const std::vector<std::string>& ranges);

  bool contains(const std::string& address) const;
  // Each proxy adds whoever it heard from, so the client is the last that is no trusted proxy.
  Peer client_of(Peer proxy, const Forwarding& forwarding) const;

 private:
  struct Range {
    std::array<uint8_t, 16> address{};  // IPv4 is mapped
    size_t bits = 0;
  };
  std::vector<Range> ranges_;
};

}  // namespace troupe::net
