#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "shared/core/geometry.h"
#include "shared/core/hash.h"
#include "shared/core/random.h"
#include "shared/core/result.h"
#include "shared/core/saturate.h"
#include "shared/core/utf8.h"

namespace troupe {
namespace {

TEST(Geometry, SineIsWithinOneUnitEverywhereAndExactOnTheAxes) {
  for (int32_t angle = 0; angle < full_turn; ++angle) {
    const double exact = std::sin(angle * 2 * std::numbers::pi / full_turn) * trig_one;
    ASSERT_NEAR(sine(static_cast<Angle>(angle)), exact, 1.0) << angle;
  }
  EXPECT_EQ(sine(0), 0);
  EXPECT_EQ(cosine(0), trig_one);
  EXPECT_EQ(sine(angle_from_degrees(270)), -trig_one);
}

TEST(Geometry, HeadingZeroIsSouthAndNinetyIsEast) {
  EXPECT_EQ(heading_of(0, 5), 0);
  EXPECT_EQ(heading_of(5, 0), angle_from_degrees(90));
  EXPECT_EQ(heading_of(0, -5), angle_from_degrees(180));
  EXPECT_EQ(heading_of(-5, -5), angle_from_degrees(225));
}

TEST(Geometry, DistanceHoldsAcrossTheLargestZone) {
  EXPECT_EQ(distance_mm({-30'000'000, 0, 0}, {30'000'000, 80'000'000, 0}), 100'000'000);
  EXPECT_EQ(square_root(24), 4);
}

TEST(Units, WholeDegreesComeBackAsTyped) {
  for (int64_t degrees = 0; degrees < 360; ++degrees) {
    EXPECT_EQ(to_millidegrees(angle_from_degrees(degrees)), degrees * 1000);
  }
  EXPECT_EQ(angle_from_degrees(-90), angle_from_degrees(270));
}

TEST(Units, ThousandthsPrintWithoutTrailingZeros) {
  EXPECT_EQ(format_milli(120'200), "120.2");
  EXPECT_EQ(format_milli(50'000), "50");
  EXPECT_EQ(format_milli(55'000, 1), "55.0");
  EXPECT_EQ(format_milli(-50), "-0.05");
}

TEST(Hash, MatchesThePublishedFnvVector) {
  EXPECT_EQ(Fnv1a().byte('a').value(), 0xaf63dc4c8601ec8c);
}

TEST(Random, MatchesThePublishedSplitMixVector) {
  EXPECT_EQ(Random(0).next(), 0xe220a8397b1dcdaf);
}

TEST(Errors, AreFoundByName) {
  EXPECT_EQ(error_named("idempotency_conflict"), Error::idempotency_conflict);
  EXPECT_EQ(name_of(Error::too_heavy), "too_heavy");
  EXPECT_EQ(error_named("from_a_newer_server"), Error::unknown);
}

TEST(Utf8, RefusesOverlongSurrogateAndCutSequences) {
  EXPECT_TRUE(is_valid_utf8("Åsa 明 \xf0\x9f\x8e\xad"));
  for (const char* bad :
       {"\xc0\xaf", "\xe0\x80\xaf", "\xed\xa0\x80", "\xe6\x98", "\xf4\x90\x80\x80"}) {
    EXPECT_FALSE(is_valid_utf8(bad));
  }
}

TEST(Utf8, PrintableTextCannotForgeALogLine) {
  EXPECT_EQ(printable("Åsa\n\x1b\xff"), "Åsa\\u000a\\u001b\\xff");
  EXPECT_EQ(printable("abcdef", 3), "abc...");
}

TEST(Saturate, AgreesWithWideArithmeticAtEveryEdge) {
  std::vector<int64_t> values{INT64_MIN, INT64_MIN + 1, INT64_MAX, 3'037'000'499, 3'037'000'500};
  for (int bit = 0; bit < 63; ++bit) {
    for (const int64_t near : {-1, 0, 1})
      values.insert(values.end(), {(int64_t{1} << bit) + near, near - (int64_t{1} << bit)});
  }
  for (const int64_t first : values) {
    for (const int64_t second : values) {
      const __int128_t wide = first;
      ASSERT_EQ(saturating_add(first, second),
                static_cast<int64_t>(std::clamp<__int128_t>(wide + second, INT64_MIN, INT64_MAX)));
      ASSERT_EQ(saturating_multiply(first, second),
                static_cast<int64_t>(std::clamp<__int128_t>(wide * second, INT64_MIN, INT64_MAX)));
    }
  }
}

}  // namespace
}  // namespace troupe
