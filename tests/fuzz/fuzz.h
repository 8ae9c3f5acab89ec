#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "shared/content/content.h"
#include "shared/presence/state.h"
#include "shared/sheet/sheet.h"

namespace troupe::fuzz {

// Each fuzz_NAME.cpp defines one. All are in one program, so that their headers are compiled once,
// and the name by which it is run chooses among them.
struct Target {
  using Seeds = std::vector<Bytes> (*)();
  using Check = void (*)(std::span<const uint8_t> input);

  Target(std::string_view name, Seeds own_seeds, Check own_check);

  Seeds seeds;  // written to the folder in TROUPE_FUZZ_SEEDS
  Check check;
};

inline Bytes bytes_of(std::string_view text) {
  return {text.begin(), text.end()};
}

inline std::string_view text_of(std::span<const uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

const Pack& village();
// From the default template of the built-in pack.
const Sheet& default_sheet();
// The built-in pack with every rule of protocol version 2, and a sheet of its template "knight".
const Pack& keep();
const Sheet& knight_sheet();

// Derives what a client would draw and play.
void derive(const Content& content, const PublicState& state, Tick tick);
// Evaluates the sheet, and shows it to its owner and to an observer.
void show(const Content& content, const Sheet& sheet);
// Makes characters from the content, moves them and draws them, and computes its formulas.
void play_with(const Content& content);

}  // namespace troupe::fuzz
