#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "shared/content/content.h"
#include "shared/presence/state.h"
#include "shared/sheet/sheet.h"

namespace troupe::fuzz {

// Each fuzz_*.cpp defines these two. The seeds are written to the folder in TROUPE_FUZZ_SEEDS.
std::vector<Bytes> seeds();
void check(std::span<const uint8_t> input);

const Pack& village();
// From the default template of the built-in pack.
const Sheet& default_sheet();

// Derives what a client would draw and play.
void derive(const Content& content, const PublicState& state, Tick tick);

}  // namespace troupe::fuzz
