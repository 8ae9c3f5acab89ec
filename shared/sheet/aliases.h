#pragma once

#include "shared/sheet/sheet.h"

namespace troupe {

// Rewrites every key that the content declares renamed.
void apply_aliases(const Content& content, Sheet& sheet);
void apply_aliases(const Content& content, Item& item);
void apply_aliases(const Content& content, Properties& properties);
// Whether that would change it.
bool has_aliased_keys(const Content& content, const Item& item);

}  // namespace troupe
