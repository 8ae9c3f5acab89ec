#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <span>
#include <string_view>

#include "client_stub/bots/flock.h"
#include "shared/wire/framing.h"

namespace troupe::bots {

// A connection that sends exactly what it is told to, for what the client library never would.
// It skips frames.
class BareClient {
 public:
  BareClient(Flock& flock, std::string_view address, const StreamOptions& options = {});

  void send(const ClientMessage& message);
  void send_bytes(std::span<const uint8_t> bytes);

  // Takes the oldest message of a kind, waiting for one if need be. Other kinds stay.
  template <class Kind>
  Kind await(std::string_view what) {
    flock_.until(what, [&] {
      read();
      if (has<Kind>()) return true;
      require_open(what);
      return false;
    });
    const auto found = find<Kind>();
    Kind message = std::get<Kind>(*found);
    messages_.erase(found);
    return message;
  }

  // Whether one has come and not been taken.
  template <class Kind>
  bool has() const {
    return find<Kind>() != messages_.end();
  }

 private:
  template <class Kind>
  auto find() const {
    return std::find_if(messages_.begin(), messages_.end(), [](const ServerMessage& message) {
      return std::holds_alternative<Kind>(message);
    });
  }
  void read();
  void require_open(std::string_view awaited) const;

  Flock& flock_;
  std::unique_ptr<Stream> stream_;
  PacketReader reader_{max_server_packet_bytes};
  std::deque<ServerMessage> messages_;
  size_t kept_bytes_ = 0;
};

}  // namespace troupe::bots
