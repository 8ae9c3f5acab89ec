#include "shared/names/names.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include "shared/core/utf8.h"
#include "shared/names/look_alikes.h"

namespace troupe {
namespace {

constexpr int32_t min_characters = 2;
constexpr int32_t max_characters = 24;
// More than any spelling of the longest name takes, so longer text need not be normalised.
constexpr size_t max_typed_bytes = 1024;
// Enough for a Burmese syllable, and too few to smear over the lines around the name.
constexpr int max_marks_in_a_row = 6;
constexpr char16_t curly_apostrophe = u'\u2019';

using Text = icu::UnicodeString;
using Form = const icu::Normalizer2* (*)(UErrorCode&);
constexpr Form nfc = icu::Normalizer2::getNFCInstance;
constexpr Form nfd = icu::Normalizer2::getNFDInstance;
constexpr Form nfkd = icu::Normalizer2::getNFKDInstance;

Text normalized(Form form, const Text& text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = form(status);
  TROUPE_ASSERT(U_SUCCESS(status));
  Text result = normalizer->normalize(text, status);
  TROUPE_ASSERT(U_SUCCESS(status));
  return result;
}

Text from_utf8(std::string_view text) {
  return Text::fromUTF8(icu::StringPiece(text.data(), static_cast<int32_t>(text.size())));
}

std::string to_utf8(const Text& text) {
  std::string bytes;
  text.toUTF8String(bytes);
  return bytes;
}

// Keyboards choose between the two apostrophes, and their owners seldom know which they typed.
std::string folded(const Text& text) {
  Text plain = normalized(nfd, text);
  plain.foldCase().findAndReplace(Text(curly_apostrophe), Text(u'\''));
  return to_utf8(normalized(nfc, plain));
}

std::string skeleton_of(const Text& name) {
  std::string skeleton = folded(names_detail::unify_look_alikes(normalized(nfkd, name)));
  // A page shows a run of spaces as one.
  for (size_t at = 0; (at = skeleton.find("  ", at)) != std::string::npos;) skeleton.erase(at, 1);
  return skeleton;
}

bool is_in(UChar32 character, uint32_t categories) {
  return (U_GET_GC_MASK(character) & categories) != 0;
}

// Some letters and marks draw nothing, such as the Hangul filler.
bool is_invisible(UChar32 character) {
  return is_in(character, U_GC_CC_MASK | U_GC_CF_MASK) ||
         u_hasBinaryProperty(character, UCHAR_DEFAULT_IGNORABLE_CODE_POINT);
}

bool is_separator(UChar32 character) {
  return character == ' ' || character == '-' || character == '\'' || character == curly_apostrophe;
}

Result<> check_characters(const Text& name) {
  int marks_allowed = 0;
  for (int32_t at = 0; at < name.length(); at = name.moveIndex32(at, 1)) {
    const UChar32 character = name.char32At(at);
    if (is_invisible(character)) {
      return refuse(Error::name_invalid,
                    "A name cannot hold an invisible or control character; this has U+{:04X}.",
                    character);
    }
    if (is_in(character, U_GC_L_MASK)) {
      marks_allowed = max_marks_in_a_row;
    } else if (at == 0) {
      return refuse(Error::name_invalid, "A name must start with a letter.");
    } else if (is_in(character, U_GC_MN_MASK | U_GC_MC_MASK)) {
      if (marks_allowed-- > 0) continue;
      return refuse(Error::name_invalid,
                    "A combining mark must follow a letter, which takes at most {}.",
                    max_marks_in_a_row);
    } else if (is_in(character, U_GC_ND_MASK) || is_separator(character)) {
      marks_allowed = 0;
    } else {
      return refuse(Error::name_invalid,
                    "A name holds only letters, digits, spaces, apostrophes and hyphens; this has "
                    "\"{}\" (U+{:04X}).",
                    printable(to_utf8(Text(character))), character);
    }
  }
  if (name.endsWith(Text(u' ')))
    return refuse(Error::name_invalid, "A name cannot end in a space.");
  return {};
}

}  // namespace

Result<Name> parse_name(std::string_view text) {
  if (text.size() > max_typed_bytes) {
    return refuse(Error::name_invalid, "A name has {} to {} characters; this has {} bytes.",
                  min_characters, max_characters, text.size());
  }
  if (!is_valid_utf8(text)) return refuse(Error::name_invalid, "A name must be valid UTF-8.");
  const Text name = normalized(nfc, from_utf8(text));
  const int32_t characters = name.countChar32();
  if (characters < min_characters || characters > max_characters) {
    return refuse(Error::name_invalid, "A name has {} to {} characters; this has {}.",
                  min_characters, max_characters, characters);
  }
  TROUPE_TRY(check_characters(name));
  return Name{.text = to_utf8(name), .folded = folded(name), .skeleton = skeleton_of(name)};
}

std::string fold_name(std::string_view text) {
  // What is cut off here is too long to match a name either way.
  return folded(from_utf8(text.substr(0, max_typed_bytes)));
}

}  // namespace troupe
