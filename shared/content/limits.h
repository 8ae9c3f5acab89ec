#pragma once

#include <cstddef>
#include <cstdint>

#include "shared/core/units.h"

// Bounds that content cannot raise. They let derivation run without allocating, and keep
// arithmetic inside 64 bits.
namespace troupe {

inline constexpr size_t max_key_bytes = 64;
inline constexpr size_t max_table_rows = 65'000;
inline constexpr size_t max_compiled_content_bytes = size_t{16} << 20;

// For one body.
inline constexpr size_t max_drawn_pieces = 32;  // the capacities of its drawn slots, added up
// Its slots, or its sockets. Linking compares each of the one with each of the other.
inline constexpr size_t max_body_rows = 1024;
inline constexpr size_t max_regions = 16;
inline constexpr size_t max_choices = 16;
inline constexpr size_t max_options = 255;  // of a choice; also body states and conditions
inline constexpr size_t max_body_parts = 16;
inline constexpr size_t max_texture_layers = 8;
inline constexpr size_t max_body_seats = 64;

inline constexpr size_t max_instance_modifiers = 16;
inline constexpr int32_t max_effect_stacks = 1000;
inline constexpr size_t max_chest_items = 1000;
inline constexpr size_t max_data_bytes = 16'384;  // of one definition's `data`, as JSON

inline constexpr size_t max_formula_steps = 256;  // its numbers, keys and operations
inline constexpr size_t max_formula_depth = 32;

// What one character, item or zone holds.
inline constexpr size_t max_stored_tags = 256;
inline constexpr size_t max_properties = 256;
inline constexpr size_t max_item_properties = 16;
inline constexpr size_t max_property_text_bytes = 255;
// What a pack may make public, since every viewer is sent it.
inline constexpr size_t max_public_vitals = 8;
inline constexpr size_t max_public_properties = 16;  // of characters, of items and of zones, each

inline constexpr Milli max_amount = 1'000'000'000;  // an attribute, modifier or weight: a million
inline constexpr int32_t max_percent = 10'000;
inline constexpr int32_t max_speed_mm_s = 100'000;
// A year. Three of them still add up inside 32 bits.
inline constexpr int32_t max_duration_ticks = 365 * 24 * 3600 * ticks_per_second;
inline constexpr int32_t max_zone_side_tiles = 4096;

}  // namespace troupe
