#include "server/store/scrubber.h"

#include <gtest/gtest.h>

namespace troupe::test {
namespace {

TEST(Scrubber, TakesWholeNamesInAnyCaseAndNothingElse) {
  const Scrubber scrubber({"Ann", "Ann Lee", "log", "a\"b"});
  EXPECT_EQ(scrubber.name("ANN"), "(erased)");
  EXPECT_EQ(scrubber.name("Ann Smith"), "Ann Smith");
  EXPECT_EQ(scrubber.sentence("Ann Lee, ann's Anna, Joann, Annë: Ann"),
            "(erased), (erased)'s Anna, Joann, Annë: (erased)");
  EXPECT_EQ(scrubber.json(R"({"log":["log","a\"b"],"key":"log","message":"No Ann.","n":1.50})"),
            R"x({"log":["(erased)","(erased)"],"key":"log","message":"No (erased).","n":1.5})x");
  EXPECT_EQ(scrubber.json(R"({"n": 1.50, "to": "Anna"})"), R"({"n": 1.50, "to": "Anna"})");
}

}  // namespace
}  // namespace troupe::test
