// src/characters.ts reads these rows straight from memory, so the build fails if they move.
#include <troupe/troupe.h>

#include <cstddef>

static_assert(offsetof(troupe_character, entity) == 0);
static_assert(offsetof(troupe_character, position) == 32);
static_assert(offsetof(troupe_character, name) == 128);
static_assert(offsetof(troupe_character, flags) == 156);
static_assert(offsetof(troupe_character, facts_key) == 160);
static_assert(offsetof(troupe_character, vital_keys) == 168);
static_assert(offsetof(troupe_character, vital_percents) == 172);
static_assert(offsetof(troupe_character, vital_count) == 176);
static_assert(offsetof(troupe_character, mount) == 184);
static_assert(offsetof(troupe_character, length) == 192);
static_assert(offsetof(troupe_character, upper_state) == 232);
static_assert(sizeof(troupe_character) == 240);
