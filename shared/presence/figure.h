#pragma once

#include "shared/presence/state.h"

namespace troupe {

// A body with these looks and nothing worn. What the content does not know takes its default.
Figure bare_figure(const Content& content, const Looks& looks);

// Adds a piece after those already in its slot.
void wear(Figure& figure, const WornPiece& piece);

}  // namespace troupe
