#include "client_stub/bots/bare_client.h"

#include <utility>

#include "shared/wire/message_codec.h"

namespace troupe::bots {
namespace {

// Twice the largest content.
constexpr size_t max_kept_bytes = size_t{32} << 20;

template <class T>
T value_of(Result<T> result) {
  if (!result) throw Failure(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

}  // namespace

BareClient::BareClient(Flock& flock, std::string_view address, const StreamOptions& options)
    : flock_(flock), stream_(value_of(flock.loop().connect(address, options))) {}

void BareClient::send(const ClientMessage& message) {
  Bytes packet;
  append_client_message(message, packet);
  send_bytes(packet);
}

void BareClient::send_bytes(std::span<const uint8_t> bytes) {
  value_of(stream_->send(bytes));
}

void BareClient::read() {
  const Bytes received = stream_->take_received();
  std::span<const uint8_t> rest = received;
  while (const std::optional<Packet> packet = value_of(reader_.next(rest))) {
    if (packet->channel != Channel::message) continue;
    kept_bytes_ += packet->payload.size();
    require(kept_bytes_ <= max_kept_bytes, "The server sent more than {} bytes of messages.",
            max_kept_bytes);
    messages_.push_back(value_of(decode_server_message(packet->payload)));
  }
}

void BareClient::require_open(std::string_view awaited) const {
  if (const auto closed = find<msg::Closed>(); closed != messages_.end()) {
    throw Failure(fmt::format("Waited for {}, but the server closed: {}", awaited,
                              describe(std::get<msg::Closed>(*closed).refusal)));
  }
  require(stream_->state() != StreamState::closed, "Waited for {}. {}", awaited,
          stream_->failure());
}

}  // namespace troupe::bots
