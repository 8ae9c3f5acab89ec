#include "client_stub/load/tap.h"

#include <utility>

#include "shared/wire/framing.h"

namespace troupe::load {

class Tap::TappedStream final : public Stream {
 public:
  TappedStream(Tap& tap, std::unique_ptr<Stream> stream) : tap_(tap), stream_(std::move(stream)) {}

  StreamState state() const override { return stream_->state(); }
  const std::string& failure() const override { return stream_->failure(); }
  Result<> send(std::span<const uint8_t> bytes) override { return stream_->send(bytes); }
  size_t unsent_bytes() const override { return stream_->unsent_bytes(); }
  void close() override { stream_->close(); }

  Bytes take_received() override {
    const Bytes received = stream_->take_received();
    tap_.bytes_received_ += received.size();
    Bytes kept;
    for (std::span<const uint8_t> rest = received; !rest.empty();) {
      const Result<std::optional<Packet>> packet = reader_.next(rest);
      if (!packet) stream_->close();
      if (!packet || !*packet) break;
      if ((*packet)->channel == Channel::frame && tap_.drops_frames_) continue;
      append_packet((*packet)->channel, (*packet)->payload, kept);
    }
    return kept;
  }

 private:
  Tap& tap_;
  std::unique_ptr<Stream> stream_;
  PacketReader reader_{max_server_packet_bytes};
};

Result<std::unique_ptr<Stream>> Tap::connect(std::string_view address,
                                             const StreamOptions& options) {
  Result<std::unique_ptr<Stream>> stream = loop_.connect(address, options);
  TROUPE_TRY(stream);
  return std::make_unique<TappedStream>(*this, std::move(*stream));
}

}  // namespace troupe::load
