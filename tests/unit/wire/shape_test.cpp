// The checks that stop a faulty field list from compiling. Each must be able to fail.
#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "proto/messages_generated.h"
#include "shared/command/commands.h"
#include "shared/wire/flat_shape.h"

namespace troupe::test {
namespace {

TEST(FieldLists, MustNameTheSchemasFieldsInOrder) {
  const auto& put = proto::Put::Traits::field_names;
  EXPECT_TRUE(flat::lists_fields(cmd::Put::field_list, put));
  EXPECT_TRUE(flat::lists_fields(
      "self.item, field(self.in.target, rule(1, 2)), self.count, self.chest", put));
  EXPECT_FALSE(flat::lists_fields("self.item, self.target", put));
  EXPECT_FALSE(flat::lists_fields("self.target, self.item, self.count, self.chest", put));
  EXPECT_FALSE(flat::lists_fields("self.item, self.target, self.counts, self.chest", put));
  EXPECT_FALSE(
      flat::lists_fields("self.item, self.target, self.count, self.chest, self.more", put));
}

struct Forgetful {
  ItemId item;
  std::optional<int32_t> count;
  TROUPE_FIELDS(self.item);
};

struct Linked {
  Location location;
  bool drawn = false;
  TROUPE_FIELDS(self.location.slot, self.location.container);
  static constexpr size_t local_members = 1;
};

TEST(FieldLists, MustNameEveryMemberOfTheStruct) {
  EXPECT_TRUE(flat::lists_members<cmd::Drop>());
  EXPECT_TRUE(flat::lists_members<Linked>());
  EXPECT_FALSE(flat::lists_members<Forgetful>());
}

}  // namespace
}  // namespace troupe::test
