// What one end of a Lane receives, by datagram and by stream, between its own sending. The input is
// a run of steps: a byte for the kind, two for the size, and that many more.
#include "shared/datagram/lane.h"
#include "shared/datagram/little_endian.h"
#include "shared/wire/framing.h"
#include "tests/fuzz/fuzz.h"

namespace troupe::fuzz {
namespace {

using datagram::End;
using datagram::Lane;

enum class LaneStep : uint8_t { datagram, stream, add, add_to_stream, message, wait, count };

// So that the fuzzer reaches past the seal.
class NoCipher final : public datagram::Cipher {
 public:
  void seal(const datagram::Nonce& /*nonce*/, std::span<const uint8_t> /*header*/,
            std::span<uint8_t> /*text*/) override {}
  bool open(const datagram::Nonce& /*nonce*/, std::span<const uint8_t> /*header*/,
            std::span<uint8_t> text) override {
    TROUPE_ASSERT(text.size() >= datagram::tag_bytes);
    return true;
  }
};

class LaneDriver {
 public:
  explicit LaneDriver(End end)
      : end_(end),
        lane_(end, 1, std::make_unique<NoCipher>()),
        peer_(end == End::client ? End::server : End::client, 1, std::make_unique<NoCipher>()) {}

  void run(LaneStep step, const Bytes& bytes) {
    Bytes stream;
    if (step == LaneStep::datagram) {
      receive(bytes);
    } else if (step == LaneStep::stream) {
      const uint16_t before = taken_;
      if (!lane_.take_from_stream(bytes, taker())) TROUPE_ASSERT(taken_ == before);
    } else if (step == LaneStep::message) {
      lane_.before_message(stream);
    } else if (step == LaneStep::wait) {
      now_ms_ += 50 * std::ssize(bytes);
    } else {
      lane_.add(bytes, step == LaneStep::add_to_stream, now_ms_, stream);
    }
    lane_.review(now_ms_, stream);
    check_stream(stream);
    if (Bytes written; lane_.write(now_ms_, written))
      TROUPE_ASSERT(peer_.open(written).value().wanted == taken_);
    // Or its owner would spin.
    TROUPE_ASSERT(lane_.due_ms() > now_ms_);
  }

 private:
  Lane::TakeItem taker() {
    return [this](std::span<const uint8_t> item) {
      last_item_.assign(item.begin(), item.end());
      ++taken_;
    };
  }

  void receive(const Bytes& bytes) {
    Bytes text = bytes;
    const std::optional<datagram::Contents> contents = lane_.open(text, now_ms_);
    if (!contents) return;
    lane_.take_items(*contents, now_ms_, taker());
    Bytes replay = bytes;
    TROUPE_ASSERT(!lane_.open(replay, now_ms_));
    if (end_ == End::client) return;
    if (contents->token) return lane_.unmute();
    Bytes challenge;
    TROUPE_ASSERT(lane_.write_challenge(1, challenge) && challenge.size() <= bytes.size());
  }

  // Whatever the peer acknowledges, no item goes there twice or out of order.
  void check_stream(std::span<const uint8_t> stream) {
    for (PacketReader reader(stream.size()); !stream.empty();) {
      std::span<const uint8_t> payload = reader.next(stream).value().value().payload;
      const auto number = datagram::take<uint16_t>(payload);
      TROUPE_ASSERT(static_cast<int16_t>(number - last_streamed_) > 0);
      last_streamed_ = number;
    }
  }

  End end_;
  Lane lane_;
  datagram::Envelopes peer_;
  int64_t now_ms_ = 0;
  uint16_t taken_ = 0;
  uint16_t last_streamed_ = UINT16_MAX;
  Bytes last_item_;  // copied, so that a sanitizer sees every byte read
};

void check_datagram(std::span<const uint8_t> input) {
  for (const End end : {End::client, End::server}) {
    LaneDriver driver(end);
    for (std::span<const uint8_t> rest = input; rest.size() >= 3;) {
      const int kind = datagram::take<uint8_t>(rest) % static_cast<int>(LaneStep::count);
      const size_t size = datagram::take<uint16_t>(rest) % 2048;
      const auto bytes = rest.first(std::min(size, rest.size()));
      rest = rest.subspan(bytes.size());
      driver.run(static_cast<LaneStep>(kind), Bytes(bytes.begin(), bytes.end()));
    }
  }
}

std::vector<Bytes> datagram_seeds() {
  std::vector<Bytes> seeds;
  for (const End sender : {End::client, End::server}) {
    Bytes& seed = seeds.emplace_back();
    const auto step = [&](LaneStep kind, const Bytes& bytes) {
      seed.insert(seed.end(), {static_cast<uint8_t>(kind), static_cast<uint8_t>(bytes.size()),
                               static_cast<uint8_t>(bytes.size() >> 8)});
      seed.insert(seed.end(), bytes.begin(), bytes.end());
    };
    datagram::Envelopes envelopes(sender, 1, std::make_unique<NoCipher>());
    const auto send = [&](const datagram::Contents& contents) {
      Bytes sealed;
      envelopes.seal(contents, sealed);
      step(LaneStep::datagram, sealed);
    };
    const Bytes two_items{3, 'a', 5, 'b', 'c'};
    step(LaneStep::stream, {0, 0, 'z'});
    send({.wants_answer = true});
    send({.heard = 1, .token = 1, .first = 1, .items = two_items});
    for (const size_t size : {10, 600, 600}) step(LaneStep::add, Bytes(size));
    step(LaneStep::message, {});
    step(LaneStep::wait, Bytes(2));
    send({.loss = 130, .heard = 2, .wanted = 3, .first = 2, .items = two_items});
    step(LaneStep::add, Bytes(5));
    step(LaneStep::wait, Bytes(50));
    step(LaneStep::add_to_stream, Bytes(5));
  }
  return seeds;
}

const Target datagram_target("datagram", datagram_seeds, check_datagram);

}  // namespace
}  // namespace troupe::fuzz
