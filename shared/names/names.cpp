#include "shared/names/names.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/uversion.h>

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
constexpr char16_t non_joiner = u'\u200c';
constexpr char16_t joiner = u'\u200d';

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

// A joiner may draw nothing, so it tells no two names apart.
std::string skeleton_from(Text name) {
  name.findAndReplace(Text(non_joiner), {}).findAndReplace(Text(joiner), {});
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

UScriptCode script_at(const Text& name, int32_t at) {
  UErrorCode status = U_ZERO_ERROR;
  return at >= 0 && at < name.length() ? uscript_getScript(name.char32At(at), &status)
                                       : USCRIPT_INVALID_CODE;
}

// Whether the nearest letter that way, past any marks, joins towards `at`.
bool joins_from(const Text& name, int32_t at, int32_t step) {
  for (at += step; at >= 0 && at < name.length(); at += step) {
    const int32_t type = u_getIntPropertyValue(name.char32At(at), UCHAR_JOINING_TYPE);
    if (type == U_JT_TRANSPARENT) continue;
    return type == U_JT_DUAL_JOINING || type == (step < 0 ? U_JT_LEFT_JOINING : U_JT_RIGHT_JOINING);
  }
  return false;
}

// The characters that some script needs, each only where it does (RFC 5892, appendix A).
bool fits_its_context(const Text& name, int32_t at) {
  constexpr uint8_t virama = 9;
  const bool follows_virama = at > 0 && u_getCombiningClass(name.char32At(at - 1)) == virama;
  const auto is_l = [&](int32_t place) { return u_tolower(name.char32At(place)) == 'l'; };
  switch (name[at]) {
    case non_joiner:
      return follows_virama || (joins_from(name, at, -1) && joins_from(name, at, 1));
    case joiner:
      return follows_virama;
    case u'\u00b7':  // Catalan's middle dot
      return is_l(at - 1) && is_l(at + 1);
    case u'\u0375':  // the Greek numeral sign
      return script_at(name, at + 1) == USCRIPT_GREEK;
    case u'\u05f3':  // the Hebrew geresh and gershayim
    case u'\u05f4':
      return script_at(name, at - 1) == USCRIPT_HEBREW;
    case u'\u30fb':  // the Katakana middle dot
      for (int32_t other = 0; other < name.length(); ++other) {
        const UScriptCode script = script_at(name, other);
        if (script == USCRIPT_HIRAGANA || script == USCRIPT_KATAKANA || script == USCRIPT_HAN)
          return true;
      }
      return false;
    default:
      return false;
  }
}

Result<> check_characters(const Text& name) {
  int marks_allowed = 0;
  for (int32_t at = 0; at < name.length(); at = name.moveIndex32(at, 1)) {
    const UChar32 character = name.char32At(at);
    if (at > 0 && fits_its_context(name, at)) {
      if (character != joiner && character != non_joiner) marks_allowed = 0;
      continue;
    }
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
  return Name{.text = to_utf8(name), .folded = folded(name), .skeleton = skeleton_from(name)};
}

std::string skeleton_of(std::string_view text) {
  return skeleton_from(from_utf8(text));
}

std::string skeleton_rules() {
  UVersionInfo version;
  u_getVersion(version);
  return fmt::format("ICU {}.{}", version[0], version[1]);
}

std::string fold_name(std::string_view text) {
  // What is cut off here is too long to match a name either way.
  return folded(from_utf8(text.substr(0, max_typed_bytes)));
}

}  // namespace troupe
