#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/session/allowance.h"
#include "server/session/limits.h"
#include "shared/wire/framing.h"
#include "shared/wire/messages.h"

namespace troupe {

struct Arrival {
  ClientMessage message;
  bool too_frequent = false;  // to be answered with `rate_limited`, not acted on
};

// Turns one client's bytes into messages, and holds it to the limits of size, rate and silence.
class Inbox {
 public:
  Inbox(const Limits& limits, int64_t now_ms);

  void receive(std::span<const uint8_t> bytes, int64_t now_ms);

  void fail(Refusal fault) { fault_ = std::move(fault); }

  // What has come since the last call, up to any fault.
  std::vector<Arrival> take();

  int64_t silence_ms(int64_t now_ms) const { return now_ms - heard_ms_; }
  // Why the connection must close, if it must.
  std::optional<Refusal> fault(int64_t now_ms) const;

 private:
  Result<> read(std::span<const uint8_t> bytes, int64_t now_ms);

  const Limits& limits_;
  PacketReader reader_;
  Allowance commands_;
  Allowance inputs_;
  Allowance upkeep_;
  Allowance excess_;
  std::vector<Arrival> arrivals_;
  std::optional<Refusal> fault_;
  int64_t heard_ms_;
  bool greeted_ = false;
};

}  // namespace troupe
