#include "shared/datagram/envelope.h"

#include <gmock/gmock.h>

#include "shared/cipher/system_cipher.h"
#include "tests/unit/datagram/known_answers.h"

namespace troupe::datagram {
namespace {

TEST(Cipher, GivesTheKnownAnswers) {
  EXPECT_THAT(wrong_answers(), testing::IsEmpty());
}

Envelopes envelopes_at(End end, uint32_t session = 7, uint8_t key = 1) {
  return {end, session, system_cipher()(Key{key})};
}

Bytes sealed_by(Envelopes& sender, const Contents& contents = {}) {
  Bytes datagram;
  sender.seal(contents, datagram);
  return datagram;
}

bool opens(Envelopes& receiver, Bytes datagram) {
  return receiver.open(datagram).has_value();
}

class Sealed : public testing::TestWithParam<End> {
 protected:
  Envelopes sender = envelopes_at(GetParam());
  Envelopes receiver = envelopes_at(GetParam() == End::client ? End::server : End::client);
  const Bytes items = Bytes(20, 3);
};

TEST_P(Sealed, AReplayedOrLateOneIsDropped) {
  const Bytes first = sealed_by(sender);
  const Bytes second = sealed_by(sender);
  EXPECT_TRUE(opens(receiver, second));
  EXPECT_FALSE(opens(receiver, second));
  EXPECT_FALSE(opens(receiver, first));
  EXPECT_TRUE(opens(receiver, sealed_by(sender)));
  EXPECT_EQ(receiver.heard(), 3);
}

TEST_P(Sealed, OneWithAnyBitChangedIsDroppedAndUsesUpNoNumber) {
  const Bytes datagram = sealed_by(sender, {.items = items});
  for (size_t bit = 0; bit < 8 * datagram.size(); ++bit) {
    Bytes forged = datagram;
    forged[bit / 8] ^= 1U << (bit % 8);
    EXPECT_FALSE(opens(receiver, forged)) << bit;
  }
  EXPECT_TRUE(opens(receiver, datagram));
}

TEST_P(Sealed, OneThatIsCutShortOrPaddedIsDropped) {
  const Bytes datagram = sealed_by(sender, {.token = 1, .items = items});
  for (size_t size = 0; size <= max_bytes + 1; ++size) {
    Bytes resized = datagram;
    resized.resize(size);
    EXPECT_TRUE(size == datagram.size() || !opens(receiver, resized)) << size;
  }
  EXPECT_TRUE(opens(receiver, datagram));
}

TEST_P(Sealed, OneUnderAnotherKeyOrSentBackIsDropped) {
  Envelopes stranger = envelopes_at(GetParam(), 7, 2);
  EXPECT_FALSE(opens(receiver, sealed_by(stranger)));
  EXPECT_FALSE(opens(sender, sealed_by(sender, {.items = items})));
}

TEST_P(Sealed, TheFullestFits) {
  const Bytes most(max_items_bytes, 9);
  Bytes datagram = sealed_by(sender, {.token = 1, .items = most});
  EXPECT_LE(datagram.size(), max_bytes);
  EXPECT_THAT(receiver.open(datagram).value().items, testing::ElementsAreArray(most));
}

INSTANTIATE_TEST_SUITE_P(Ends, Sealed, testing::Values(End::client, End::server));

TEST(Envelopes, AnotherSessionsIsDroppedEvenUnderTheSameKey) {
  Envelopes client = envelopes_at(End::client, 8);
  Envelopes server = envelopes_at(End::server, 7);
  const Bytes datagram = sealed_by(client);
  EXPECT_FALSE(opens(server, datagram));
  EXPECT_EQ(session_of(datagram), 8);
  EXPECT_EQ(session_of(std::span(datagram).first(3)), std::nullopt);
}

// Only a client that has the key could make one, to get a challenge larger than it sent.
TEST(Envelopes, AClientsWithNoRoomForATokenIsDropped) {
  for (size_t room = 0; room <= 8; ++room) {
    Bytes datagram{7, 0, 0, 0, 1, 0, 0, 0};
    datagram.resize(8 + 8 + room + tag_bytes);
    const std::span<uint8_t> bytes = datagram;
    system_cipher()(Key{1})->seal(Nonce{1}, bytes.first(8), bytes.subspan(8));
    Envelopes server = envelopes_at(End::server);
    EXPECT_EQ(opens(server, datagram), room == 8) << room;
  }
}

}  // namespace
}  // namespace troupe::datagram
