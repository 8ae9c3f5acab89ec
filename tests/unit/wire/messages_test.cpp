#include <fstream>
#include <map>
#include <set>

#include "shared/core/random.h"
#include "shared/wire/framing.h"
#include "shared/wire/message_codec.h"
#include "tests/support/matchers.h"
#include "tests/support/paths.h"
#include "tests/unit/wire/samples.h"

namespace troupe::test {
namespace {

Result<ClientMessage> decode_like(const ClientMessage&, std::span<const uint8_t> payload) {
  return decode_client_message(payload);
}
Result<ServerMessage> decode_like(const ServerMessage&, std::span<const uint8_t> payload) {
  return decode_server_message(payload);
}

template <class Message>
bool round_trips(const Message& message) {
  return must(decode_like(message, payload_of(message))) == message;
}

template <class Check>
void for_each_sample(Check check) {
  const auto each = [&](const auto& samples) {
    for (const auto& sample : samples) {
      SCOPED_TRACE(sample.name);
      check(sample.name, sample.message);
    }
  };
  each(client_samples());
  each(server_samples());
}

std::string to_hex(const Bytes& bytes) {
  std::string hex;
  for (const uint8_t byte : bytes) hex += fmt::format("{:02x}", byte);
  return hex;
}

Bytes from_hex(const std::string& hex) {
  Bytes bytes;
  for (size_t at = 0; at < hex.size(); at += 2) {
    bytes.push_back(static_cast<uint8_t>(std::stoi(hex.substr(at, 2), nullptr, 16)));
  }
  return bytes;
}

TEST(Messages, SamplesCoverEveryKindAndCommand) {
  std::set<size_t> client_kinds, server_kinds, commands;
  for (const auto& sample : client_samples()) {
    client_kinds.insert(sample.message.index());
    if (const auto* request = std::get_if<msg::Request>(&sample.message)) {
      commands.insert(request->command.index());
    }
  }
  for (const auto& sample : server_samples()) server_kinds.insert(sample.message.index());
  // All but Unknown and Unreadable.
  EXPECT_EQ(client_kinds.size(), std::variant_size_v<ClientMessage> - 1);
  EXPECT_EQ(server_kinds.size(), std::variant_size_v<ServerMessage> - 1);
  EXPECT_EQ(commands.size(), std::variant_size_v<Command> - 1);
}

// A line of golden.txt is never edited: peers that were built long ago still send those bytes.
TEST(Messages, GoldenBytesKeepTheirMeaning) {
  std::map<std::string, std::string> golden;
  std::ifstream file(source_dir() / "tests/unit/wire/golden.txt");
  for (std::string name, hex; file >> name >> hex;) golden[name] = hex;
  for_each_sample([&](const std::string& name, const auto& message) {
    const std::string hex = to_hex(payload_of(message));
    ASSERT_TRUE(golden.contains(name)) << "golden.txt lacks: " << name << " " << hex;
    EXPECT_TRUE(must(decode_like(message, from_hex(golden[name]))) == message);
    EXPECT_EQ(hex, golden[name]);
    golden.erase(name);
  });
  EXPECT_THAT(golden, testing::IsEmpty());
}

TEST(Messages, DecodeAtAnyAlignment) {
  for_each_sample([](const std::string&, const auto& message) {
    Bytes shifted = payload_of(message);
    for (size_t shift = 1; shift < 8; ++shift) {
      shifted.insert(shifted.begin(), 0xaa);
      EXPECT_TRUE(must(decode_like(message, std::span(shifted).subspan(shift))) == message);
    }
  });
}

TEST(Messages, ATruncatedOneIsRefusedUnlessOnlyPaddingIsLost) {
  for_each_sample([](const std::string&, const auto& message) {
    const Bytes payload = payload_of(message);
    for (size_t size = 0; size < payload.size(); ++size) {
      const auto decoded = decode_like(message, std::span(payload).first(size));
      EXPECT_TRUE(decoded ? *decoded == message : decoded.error().code == Error::bad_request)
          << size;
    }
  });
}

TEST(Messages, AFlippedBitGivesARefusalOrAValidMessage) {
  for_each_sample([](const std::string&, const auto& message) {
    for (size_t bit = 0, bits = payload_of(message).size() * 8; bit < bits; ++bit) {
      Bytes payload = payload_of(message);
      payload[bit / 8] ^= static_cast<uint8_t>(1 << bit % 8);
      const auto decoded = decode_like(message, payload);
      const auto again = decoded ? decode_like(message, payload_of(*decoded)) : decoded;
      EXPECT_TRUE(decoded ? again && again->index() == decoded->index()
                          : decoded.error().code == Error::bad_request)
          << bit;
    }
  });
}

TEST(Messages, EveryErrorCodeTravels) {
  for (int code = 0; code <= static_cast<int>(Error::unknown); ++code) {
    const auto error = static_cast<Error>(code);
    EXPECT_TRUE(round_trips<ServerMessage>(Reply{.refusal = Refusal{error, ""}})) << code;
    EXPECT_TRUE(round_trips<ServerMessage>(Notice{.error = error})) << code;
  }
}

TEST(Messages, CountsAreLeftForTheRulesToJudge) {
  for (const std::optional<int32_t> count : {std::optional<int32_t>(), {0}, {-1}, {INT32_MAX}}) {
    EXPECT_TRUE(round_trips<ClientMessage>(msg::Request{1, cmd::Put{{1}, {}, count}}));
    EXPECT_TRUE(round_trips<ClientMessage>(msg::Request{1, cmd::Drop{{1}, count}}));
  }
}

// Values across each field's whole range, with its ends and its default more often than chance.
class Arbitrary {
 public:
  explicit Arbitrary(uint64_t seed) : random_(seed) {}

  template <class T = int32_t>
  T number(int64_t low, int64_t high) {
    if (random_.one_in(4)) return static_cast<T>(flag() ? low : high);
    if (random_.one_in(4)) return static_cast<T>(std::max<int64_t>(low, 0));
    return static_cast<T>(low + random_.next() % (static_cast<uint64_t>(high - low) + 1));
  }
  bool flag() { return random_.one_in(2); }
  int size() { return number(0, 4); }
  uint8_t byte() { return number<uint8_t>(0, 255); }
  Angle angle() { return number<Angle>(0, 65535); }
  Tick tick() { return number<Tick>(0, Tick{1} << 53); }
  Milli amount() { return number<Milli>(-max_amount, max_amount); }
  ItemId id() { return {number<uint64_t>(0, INT64_MAX)}; }
  Vec3 vec3(int32_t most) {
    return {number(-most, most), number(-most, most), number(-most, most)};
  }
  std::string key() {
    const std::string_view letters[] = {"a", "é", "語", "🎭", {"\0", 1}};
    std::string key;
    for (int left = number(0, 16); left > 0; --left) key += letters[random_.below(5)];
    return key;
  }

  Input input() {
    Input input{tick(),
                byte(),
                {angle(), angle(), number<Gait>(0, 2), number(0, max_speed_mm_s)},
                number<SignedAngle>(-32768, 32767),
                number<SignedAngle>(-32768, 32767)};
    if (flag()) input.report = {vec3(max_coordinate_mm), vec3(max_speed_mm_s), flag(), flag()};
    return input;
  }

  msg::Join join() {
    msg::Join join{key(), {}, random_.next(), id().value, random_.next()};
    if (flag()) return join;
    join.create = Creation{.template_key = key()};
    for (int left = size(); left > 0; --left) join.create->stats[key()] = amount();
    for (int left = size(); left > 0; --left) join.create->skills[key()] = amount();
    for (int left = size(); left > 0; --left) join.create->choices[key()] = key();
    for (int left = size(); left > 0; --left) join.create->colors[key()] = {byte(), byte(), byte()};
    if (flag()) join.create->scale = amount();
    if (flag()) join.create->seed = random_.next();
    return join;
  }

  Item item(ItemId own) {
    Item item{.id = own, .key = key(), .count = number(1, INT32_MAX), .split_from = id()};
    item.location = flag() ? Location{.slot = key()} : Location{.container = {own.value - 1}};
    for (int left = size(); left > 0; --left) {
      item.modifiers.push_back({key(), amount(), number(-max_percent, max_percent)});
    }
    if (flag()) item.dye = Dye{byte(), byte(), byte()};
    item.condition = key();
    return item;
  }

  SheetUpdate sheet_update() {
    SheetUpdate update{tick(), flag(), {.name = key(), .looks = {key(), key()}}};
    update.sheet.looks.scale = number(0, max_amount);
    for (int index = 1, count = size(); index <= count; ++index) {
      update.sheet.base[key()] = amount();
      update.sheet.vitals[key()] = number(0, 1'000'000);
      update.sheet.effects.push_back({std::to_string(index), tick()});
      update.sheet.items.push_back(item({static_cast<uint64_t>(index)}));
      update.removed.push_back(id());
    }
    return update;
  }

 private:
  Random random_;
};

TEST(Messages, ArbitraryValuesRoundTrip) {
  for (uint64_t seed = 0; seed < 500; ++seed) {
    SCOPED_TRACE(seed);
    Arbitrary any(seed);
    const Vec3 place = any.vec3(max_coordinate_mm);
    const Command commands[] = {cmd::Equip{any.id(), any.key()}, cmd::Walk{any.input().intent},
                                cmd::Dress{{{any.id(), any.key()}, {any.id(), any.key()}}},
                                cmd::GoTo{place.x, place.z, std::abs(place.y), Gait::run}};
    for (const Command& command : commands) {
      ASSERT_TRUE(
          round_trips<ClientMessage>(msg::Request{any.number<uint64_t>(1, INT64_MAX), command}));
    }
    ASSERT_TRUE(round_trips<ClientMessage>(any.input()));
    ASSERT_TRUE(round_trips<ClientMessage>(any.join()));
    ASSERT_TRUE(round_trips<ServerMessage>(any.sheet_update()));
    ASSERT_TRUE(round_trips<ServerMessage>(
        TradeView{any.key(), any.angle(), {any.item({9}), any.item({2})}, {}, any.flag(), true}));
  }
}

// Feeds the pieces in turn, and gives each packet as its channel and then its payload.
Result<std::vector<Bytes>> read_packets(std::initializer_list<std::span<const uint8_t>> pieces,
                                        size_t limit) {
  PacketReader reader(limit);
  std::vector<Bytes> packets;
  for (std::span<const uint8_t> piece : pieces) {
    while (true) {
      const auto packet = reader.next(piece);
      TROUPE_TRY(packet);
      if (!*packet) break;
      Bytes& bytes = packets.emplace_back(1, static_cast<uint8_t>((*packet)->channel));
      bytes.insert(bytes.end(), (*packet)->payload.begin(), (*packet)->payload.end());
    }
  }
  return packets;
}

TEST(Framing, TheHeaderIsAVarintOfLengthAndChannel) {
  Bytes stream;
  append_packet(Channel::frame, Bytes{0xab}, stream);
  append_packet(Channel::message, {}, stream);
  append_packet(Channel::message, Bytes(64, 0xcd), stream);
  EXPECT_THAT(to_hex(stream), testing::StartsWith("03ab008001cdcd"));
}

TEST(Framing, AStreamCutAtAnyTwoPointsGivesTheSamePackets) {
  const std::vector<Bytes> packets = {{0, 1, 2, 3}, {1}, Bytes(71, 0), {0}, {1, 0x80, 0xff}};
  Bytes stream;
  for (const Bytes& packet : packets) {
    append_packet(static_cast<Channel>(packet[0]), std::span(packet).subspan(1), stream);
  }
  const std::span<const uint8_t> all = stream;
  for (size_t a = 0; a <= all.size(); ++a) {
    for (size_t b = a; b <= all.size(); ++b) {
      ASSERT_EQ(must(read_packets({all.first(a), all.subspan(a, b - a), all.subspan(b)}, 70)),
                packets)
          << a << ", " << b;
    }
  }
}

TEST(Framing, TheLimitIsJudgedFromTheHeaderAlone) {
  Bytes largest;
  append_packet(Channel::message, Bytes(4096, 1), largest);
  EXPECT_EQ(must(read_packets({largest}, 4096)).size(), 1U);
  EXPECT_THAT(read_packets({Bytes{0x82, 0x40}}, 4096), IsRefused(Error::too_large, "4097 bytes"));
  EXPECT_THAT(read_packets({Bytes{0xfe, 0xff, 0xff, 0xff, 0x7f}}, 4096),
              IsRefused(Error::too_large));
  EXPECT_THAT(read_packets({Bytes(6, 0x80)}, 4096), IsRefused(Error::bad_request, "5 bytes"));
}

}  // namespace
}  // namespace troupe::test
