#include "shared/names/names.h"

#include "tests/support/matchers.h"

namespace troupe::test {
namespace {

bool clash(std::string_view first, std::string_view second) {
  const Name one = must(parse_name(first));
  const Name other = must(parse_name(second));
  return one.folded == other.folded || one.skeleton == other.skeleton;
}

std::string repeated(std::string_view text, int times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

TEST(Names, TakeAnyScript) {
  for (const char* text : {"Al", "Mary-Jane O'Neil 2", "D’Arcy", "Zoë", "Иван", "李明", "محمد",
                           "प्रिया", "น้ำผึ้ง", "민준", "ルーシー", "ကျော်"}) {
    EXPECT_EQ(must(parse_name(text)).text, text);
  }
}

TEST(Names, AreCountedInCharactersAfterComposing) {
  EXPECT_EQ(must(parse_name(repeated("e\u0301", 24))).text, repeated("\u00e9", 24));
  EXPECT_THAT(parse_name(repeated("\U00020000", 24)), IsOk());
  EXPECT_THAT(parse_name(repeated("a", 25)), IsRefused(Error::name_invalid, "this has 25"));
  EXPECT_THAT(parse_name("e\u0301"), IsRefused(Error::name_invalid, "this has 1"));
  EXPECT_THAT(parse_name(""), IsRefused(Error::name_invalid, "2 to 24"));
  EXPECT_THAT(parse_name(repeated("a", 5000)), IsRefused(Error::name_invalid, "5000 bytes"));
}

TEST(Names, TakeJoinersAndMiddleDotsOnlyWhereAScriptNeedsThem) {
  for (const char* text :
       {"علی\u200cرضا", "ශ්\u200dරී", "क्\u200cष", "ジョン・スミス", "Gal·la", "ג׳ון"})
    EXPECT_EQ(must(parse_name(text)).text, text);
  for (const char* text : {"An\u200cn", "رضا\u200cعلی", "علی\u200c", "علی\u200c\u200cرضا",
                           "علی\u200dرضا", "Ann・Lee", "・スミス", "Ga·la", "Ann׳"}) {
    EXPECT_THAT(parse_name(text), IsRefused(Error::name_invalid)) << text;
  }
  EXPECT_TRUE(clash("علی\u200cرضا", "علیرضا"));
  EXPECT_TRUE(clash("ශ්\u200dරී", "ශ්රී"));
}

TEST(Names, RefuseInvisibleCharacters) {
  for (const char* text : {"An\u200en", "An\u200dn", "\u3164\u3164", "Ann\ufe0f", "An\u00adn",
                           "An\u034fn", "Ann\n", "A\tn"}) {
    EXPECT_THAT(parse_name(text), IsRefused(Error::name_invalid, "invisible")) << text;
  }
}

TEST(Names, RefusalsNameTheRule) {
  const auto says = [](const char* words) { return IsRefused(Error::name_invalid, words); };
  for (const char* text : {"1st", " Ann", "-Ann", "\u0301Ann"}) {
    EXPECT_THAT(parse_name(text), says("start with a letter"));
  }
  for (const char* text : {"Ann!", "A<b>", "A_n", "A\u00a0n", "Ann\U0001f600"}) {
    EXPECT_THAT(parse_name(text), says("only letters"));
  }
  EXPECT_THAT(parse_name("Ann "), says("end in a space"));
  EXPECT_THAT(parse_name("Ann\xff"), says("UTF-8"));
  EXPECT_THAT(parse_name("A \u0301n"), says("combining"));
  EXPECT_THAT(parse_name("Ax" + repeated("\u0301", 7)), says("combining"));
}

TEST(Names, AreLookedUpWithoutCase) {
  EXPECT_EQ(fold_name("ZOE\u0308"), must(parse_name("Zoë")).folded);
  EXPECT_EQ(fold_name("STRASSE"), must(parse_name("Straße")).folded);
  EXPECT_EQ(fold_name("d'arcy"), must(parse_name("D’Arcy")).folded);
  EXPECT_NE(fold_name("Ann\xff"), fold_name("Ann"));
}

TEST(Names, LookAlikesClash) {
  EXPECT_TRUE(clash("Ann", "aNN"));
  EXPECT_TRUE(clash("Ann", "\u0410nn"));
  EXPECT_TRUE(clash("Ann", "\u0391NN"));
  EXPECT_TRUE(clash("Bob", "\u0412\u041e\u0412"));
  EXPECT_TRUE(clash("Ann", "\uff21\uff4e\uff4e"));
  EXPECT_TRUE(clash("Ian", "\u0406an"));
  EXPECT_TRUE(clash("Zoë", "Zo\u0451"));
  EXPECT_TRUE(clash("Meg", "Me\u0261"));
  EXPECT_TRUE(clash("Ann Lee", "Ann  Lee"));
}

TEST(Names, LettersOfOneScriptStayApart) {
  EXPECT_FALSE(clash("Am", "Arn"));
  EXPECT_FALSE(clash("Ian", "Lan"));
  EXPECT_FALSE(clash("Ian", "lan"));
  EXPECT_FALSE(clash("Bot1", "Botl"));
  EXPECT_FALSE(clash("Bot0", "BotO"));
  EXPECT_FALSE(clash("Zoe", "Zoë"));
  EXPECT_FALSE(clash("Kir", "Kır"));
}

}  // namespace
}  // namespace troupe::test
