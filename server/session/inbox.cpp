#include "server/session/inbox.h"

#include <utility>

#include "shared/wire/message_codec.h"

namespace troupe {
namespace {

// One a tick, with room for a fast clock and for 4 s of them arriving at once after lag.
constexpr int32_t inputs_per_second = ticks_per_second + 2;
constexpr int32_t input_burst = 4 * ticks_per_second;
// Pings and the like are apart from commands, so that a busy client can still keep alive.
constexpr int32_t upkeep_per_second = 2 * ticks_per_second;
constexpr int32_t upkeep_burst = 120;
// Refusing costs time too, so a client that never heeds it is closed.
constexpr int32_t excess_per_second = 500;
constexpr int32_t excess_burst = 5000;

}  // namespace

Inbox::Inbox(const Limits& limits, int64_t now_ms)
    : limits_(limits),
      reader_(limits.message_bytes),
      commands_(limits.commands_per_second, limits.command_burst, now_ms),
      inputs_(inputs_per_second, input_burst, now_ms),
      upkeep_(upkeep_per_second, upkeep_burst, now_ms),
      excess_(excess_per_second, excess_burst, now_ms),
      heard_ms_(now_ms) {}

void Inbox::receive(std::span<const uint8_t> bytes, int64_t now_ms) {
  if (fault_) return;
  if (const Result<> done = read(bytes, now_ms); !done) fault_ = done.error();
}

Result<> Inbox::read(std::span<const uint8_t> bytes, int64_t now_ms) {
  while (true) {
    const Result<std::optional<Packet>> packet = reader_.next(bytes);
    TROUPE_TRY(packet);
    if (!*packet) return {};
    if ((*packet)->channel != Channel::message)
      return refuse(Error::bad_request, "A client sends no tick frames.");
    Result<ClientMessage> message = decode_client_message((*packet)->payload);
    TROUPE_TRY(message);

    if (std::holds_alternative<msg::Hello>(*message)) {
      if (std::exchange(greeted_, true)) return refuse(Error::bad_request, "Hello came twice.");
    } else if (!greeted_ && !std::holds_alternative<msg::Unknown>(*message)) {
      return refuse(Error::bad_request, "The first message must be Hello.");
    }
    // Only whole messages count, so that a trickle of bytes holds no connection open.
    if (greeted_) heard_ms_ = now_ms;

    Allowance& allowance = std::holds_alternative<msg::Request>(*message) ? commands_
                           : std::holds_alternative<Input>(*message)      ? inputs_
                                                                          : upkeep_;
    const bool too_frequent = !allowance.take(now_ms);
    if (too_frequent && !excess_.take(now_ms)) {
      return refuse(Error::rate_limited, "More than {} messages came past the rate limit.",
                    excess_burst);
    }
    arrivals_.push_back({std::move(*message), too_frequent});
  }
}

std::vector<Arrival> Inbox::take() {
  return std::exchange(arrivals_, {});
}

std::optional<Refusal> Inbox::fault(int64_t now_ms) const {
  if (fault_) return fault_;
  const int32_t allowed_ms = greeted_ ? limits_.silence_ms : limits_.handshake_ms;
  if (now_ms - heard_ms_ <= allowed_ms) return std::nullopt;
  return refuse(Error::timed_out, "No {} came for {} s.", greeted_ ? "message" : "Hello",
                format_milli(allowed_ms))
      .value();
}

}  // namespace troupe
