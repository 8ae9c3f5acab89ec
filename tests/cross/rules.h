#pragma once

#include <string>

#include "shared/content/content.h"

// What the rules of protocol version 2 make of seeded inputs, as text. Each draw is a statement of
// its own, since the order in which arguments are evaluated is not fixed.
namespace troupe::test {

// A formula of any shape, computed with and without a target and dice.
std::string describe_formula(Random& random);
// A template's sheet with other bases, effects and gear: all that its owner and an observer see.
std::string describe_sheet(const Content& content, Random& random);

}  // namespace troupe::test
