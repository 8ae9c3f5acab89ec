#pragma once

#include <string>
#include <vector>

namespace troupe::datagram {

// Names each known answer that the system's cipher gets wrong. It needs no test framework, so that
// Windows's cipher is held to the same.
std::vector<std::string> wrong_answers();

}  // namespace troupe::datagram
