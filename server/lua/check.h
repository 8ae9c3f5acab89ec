#pragma once

#include <span>
#include <string>
#include <vector>

#include "shared/content/content.h"

namespace troupe::lua {

struct Fault {
  std::string file;
  uint32_t line = 0;
  std::string message;
};

// Each file that does not compile, or else the first mistake in running them all.
std::vector<Fault> check_scripts(std::span<const ScriptFile> files);

}  // namespace troupe::lua
