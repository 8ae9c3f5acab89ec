#include "shared/names/look_alikes.h"

#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/uspoof.h>

#include <map>

#include "shared/core/result.h"

// ICU's skeleton of a whole name also equates letters of one script ("m" with "rn", "I" with "l"),
// which would keep honest names apart. So it is asked about one letter at a time.
namespace troupe::names_detail {
namespace {

constexpr UChar32 first_non_ascii = 0x80;
constexpr UChar32 last_basic_plane = 0xffff;

UScriptCode script_of(UChar32 character) {
  UErrorCode status = U_ZERO_ERROR;
  return uscript_getScript(character, &status);
}

class Shapes {
 public:
  Shapes() {
    UErrorCode status = U_ZERO_ERROR;
    checker_.adoptInstead(uspoof_open(&status));
    everyday_ = uspoof_getRecommendedSet(&status);
    TROUPE_ASSERT(U_SUCCESS(status));
    for (UChar32 letter = 'A'; letter <= last_basic_plane; ++letter) {
      if (is_everyday_latin(letter)) latin_by_shape_.try_emplace(shape_of(letter), letter);
    }
  }

  icu::UnicodeString stand_in(UChar32 character, bool starts_word) const {
    if (character < first_non_ascii || is_everyday_latin(character) ||
        u_charType(character) == U_NON_SPACING_MARK) {
      return {character};
    }
    icu::UnicodeString shape = shape_of(character);
    if (const auto latin = latin_by_shape_.find(shape); latin != latin_by_shape_.end()) {
      // "I" and "l" are one shape. A letter without case passes for the one that fits its place.
      const bool capital = u_isupper(character) || (starts_word && !u_islower(character));
      return {latin->second == 'I' && !capital ? UChar32{'l'} : latin->second};
    }
    const UChar32 first = shape.char32At(0);
    if (first < first_non_ascii || script_of(first) != script_of(character)) return shape;
    return {character};
  }

 private:
  // Phonetic and historic Latin letters, such as "ɡ", are treated as another script's.
  bool is_everyday_latin(UChar32 character) const {
    return script_of(character) == USCRIPT_LATIN && uset_contains(everyday_, character);
  }

  icu::UnicodeString shape_of(UChar32 character) const {
    UErrorCode status = U_ZERO_ERROR;
    icu::UnicodeString shape;
    uspoof_getSkeletonUnicodeString(checker_.getAlias(), 0, icu::UnicodeString(character), shape,
                                    &status);
    TROUPE_ASSERT(U_SUCCESS(status));
    return shape;
  }

  icu::LocalUSpoofCheckerPointer checker_;
  const USet* everyday_ = nullptr;
  std::map<icu::UnicodeString, UChar32> latin_by_shape_;  // the lowest letter of each shape
};

}  // namespace

icu::UnicodeString unify_look_alikes(const icu::UnicodeString& text) {
  static const Shapes shapes;
  icu::UnicodeString unified;
  for (int32_t at = 0; at < text.length(); at = text.moveIndex32(at, 1)) {
    const bool starts_word = at == 0 || text[at - 1] == u' ' || text[at - 1] == u'-';
    unified += shapes.stand_in(text.char32At(at), starts_word);
  }
  return unified;
}

}  // namespace troupe::names_detail
