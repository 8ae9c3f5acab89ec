#include "shared/datagram/backlog.h"

#include <gmock/gmock.h>

#include <utility>

#include "shared/datagram/envelope.h"
#include "shared/datagram/little_endian.h"
#include "shared/wire/framing.h"

namespace troupe::datagram {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class BacklogTest : public testing::Test {
 protected:
  void add(size_t size) { backlog.add(Bytes(size), stream); }

  // The number and size of each item that has gone on the stream since the last call.
  std::vector<std::pair<int, int>> streamed() {
    const Bytes all = std::exchange(stream, {});
    std::vector<std::pair<int, int>> items;
    PacketReader reader(all.size());
    for (std::span<const uint8_t> rest = all; !rest.empty();) {
      std::span<const uint8_t> payload = reader.next(rest).value().value().payload;
      const auto number = take<uint16_t>(payload);
      items.emplace_back(number, payload.size());
    }
    return items;
  }

  Backlog backlog;
  Bytes stream;
};

TEST_F(BacklogTest, AnItemTooLargeForADatagramFollowsTheRestOntoTheStream) {
  add(max_items_bytes - 2);
  EXPECT_EQ(backlog.packets().size(), max_items_bytes);
  EXPECT_THAT(streamed(), IsEmpty());
  add(max_items_bytes - 1);
  EXPECT_THAT(streamed(), ElementsAre(std::pair(0, 1158), std::pair(1, 1159)));
  EXPECT_TRUE(backlog.empty());
  EXPECT_EQ(backlog.first(), 2);
}

TEST_F(BacklogTest, TheOldestOverflowOntoTheStream) {
  for (const size_t size : {300, 301, 302}) add(size);
  EXPECT_THAT(streamed(), IsEmpty());
  add(700);
  EXPECT_THAT(streamed(), ElementsAre(std::pair(0, 300), std::pair(1, 301)));
  EXPECT_EQ(backlog.first(), 2);
  EXPECT_EQ(backlog.packets().size(), 304 + 702);
}

TEST_F(BacklogTest, NoItemGoesOnTheStreamTwice) {
  add(500);
  backlog.copy_to_stream(stream);
  add(501);
  EXPECT_FALSE(backlog.is_on_stream());
  backlog.copy_to_stream(stream);
  EXPECT_TRUE(backlog.is_on_stream() && !backlog.empty());
  add(502);
  backlog.move_to_stream(stream);
  EXPECT_THAT(streamed(), ElementsAre(std::pair(0, 500), std::pair(1, 501), std::pair(2, 502)));
  EXPECT_TRUE(backlog.empty());
}

TEST_F(BacklogTest, AcknowledgementsCountAcrossTheWrapAndStaleOnesArePassedOver) {
  for (int count = 0; count < 65'534; ++count) backlog.add_to_stream({}, stream);
  stream.clear();
  for (const size_t size : {1, 2, 3, 4}) add(size);
  backlog.acknowledge(65'533);
  backlog.acknowledge(3);
  EXPECT_EQ(backlog.first(), 65'534);
  backlog.acknowledge(1);
  backlog.acknowledge(65'535);
  backlog.move_to_stream(stream);
  EXPECT_THAT(streamed(), ElementsAre(std::pair(1, 4)));
}

}  // namespace
}  // namespace troupe::datagram
