#include "server/store/scrubber.h"

#include <gtest/gtest.h>

namespace troupe::test {
namespace {

TEST(Scrubber, TakesWholeNamesInAnyCaseAndNothingElse) {
  const Scrubber scrubber({{"Ann"}, {"Ann Lee"}, {"a\"b"}, {.text = "Bob", .is_taken = true}});
  EXPECT_EQ(scrubber.name("ANN"), "(erased)");
  EXPECT_EQ(scrubber.name("Ann Smith"), "Ann Smith");
  EXPECT_EQ(scrubber.sentence("Ann Lee, ann's Anna, Joann, Annë, Bob: Ann"),
            "(erased), (erased)'s Anna, Joann, Annë, Bob: (erased)");
  EXPECT_EQ(scrubber.result(R"({"Ann":["Ann","a\"b"],"n":1.50})"),
            R"x({"Ann":["(erased)","(erased)"],"n":1.5})x");
  EXPECT_EQ(scrubber.result(R"("Ann")"), R"x("(erased)")x");
  EXPECT_EQ(scrubber.result(R"({"n": 1.50, "to": "Anna"})"), R"({"n": 1.50, "to": "Anna"})");
}

TEST(Scrubber, KeepsToTheRowsInWhichAWordWasTheirs) {
  const Scrubber scrubber({{"Ann", false, 10, 20}, {"Ann", false, 30, 40}, {"aBc", true, 0, 20}});
  for (const uint64_t entry : {11, 20, 31}) EXPECT_EQ(scrubber.actor("Ann", entry), "(erased)");
  for (const uint64_t entry : {10, 21, 41}) EXPECT_EQ(scrubber.actor("Ann", entry), "Ann");
  EXPECT_EQ(scrubber.account("aBc", 20), "(erased)");
  EXPECT_EQ(scrubber.account("aBc", 21), "aBc");
  EXPECT_EQ(scrubber.account("ABC", 15), "ABC");
  EXPECT_EQ(scrubber.account("Ann", 15), "Ann");
  EXPECT_EQ(scrubber.actor("aBc", 15), "aBc");
}

TEST(Scrubber, ChangesOnlyTheFieldsOfAnAnswerThatHoldCharactersAndAccounts) {
  const Scrubber scrubber({{"Ruby"}, {"26", true}});
  const std::string others =
      R"({"id":"26","items":[{"name":"Ruby","key":"ruby"}],"tags":["ruby"],"account":"ruby",)"
      R"("token":{"name":"ruby","scopes":[]},"character":"26"})";
  EXPECT_EQ(scrubber.answer(others), others);
  EXPECT_EQ(scrubber.answer(R"({"name":"Ruby","account":"26","results":[{"from":"Ruby"}]})"),
            R"x({"name":"(erased)","account":"(erased)","results":[{"from":"(erased)"}]})x");
  EXPECT_EQ(scrubber.answer(R"({"message":"Ruby has 26."})"),
            R"x({"message":"(erased) has 26."})x");
}

}  // namespace
}  // namespace troupe::test
