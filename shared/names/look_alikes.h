#pragma once

#include <unicode/unistr.h>

namespace troupe::names_detail {

// Replaces each letter that looks like one of another script with the letter that stands for them
// all, a Latin one where there is one. The text must be decomposed, and its case as it was typed:
// Cyrillic "В" looks like "B", but "в" does not look like "b".
icu::UnicodeString unify_look_alikes(const icu::UnicodeString& text);

}  // namespace troupe::names_detail
