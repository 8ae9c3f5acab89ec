#pragma once

#include <optional>

#include "shared/replica/replica.h"

namespace troupe::replica {

// A `redrawn` notice without its entity and tick, or nothing if the two are drawn alike.
std::optional<ViewChange> redraw_between(const Content& old_content, const Figure& old_figure,
                                         const Content& content, const Figure& figure);

}  // namespace troupe::replica
