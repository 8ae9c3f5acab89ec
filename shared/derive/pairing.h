#pragma once

#include <cstdint>
#include <string_view>

#include "shared/content/items.h"

// How a rigid piece sits on a body's socket.
namespace troupe {

// Advice for artists, which never stops a piece being drawn. The first that applies is given.
enum class FitProblem : uint8_t {
  none,
  not_built,    // the piece has no mesh yet
  no_socket,    // its slot has none
  hand_socket,  // it is on a hand, but not made to be held
  wrong_kind,   // the socket is for another kind of piece
  unsized,      // the socket or the piece has no measure
  unchecked,    // no intersection test is recorded for the pair
  clips,        // a failed one is
};

// Empty for none.
std::string_view name_of(FitProblem problem);

struct Pairing {
  const Socket* socket = nullptr;  // null if the slot has none
  Milli fit = milli_one;
  Vec3 origin;  // the socket's, plus its nudge for this kind of piece
  FitProblem problem = FitProblem::none;
};

// The piece goes on the socket that its look names if that belongs to `slot`, else on the slot's
// first.
Pairing pairing(const BodyDef& body, const ItemLook& look, Ref<SlotDef> slot);

}  // namespace troupe
