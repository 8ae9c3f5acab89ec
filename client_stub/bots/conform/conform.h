#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "client_stub/bots/target.h"

namespace troupe::bots {

struct ConformOptions {
  std::vector<std::string> checks;  // empty for all
  std::string template_key;         // empty for the content's default
  int32_t command_burst = 120;
  int32_t wait_s = 10;
  bool json = false;
};

std::vector<std::string> conformance_check_names();

// Prints a line for each check, and gives the exit code.
int run_conform(const Target& target, const ConformOptions& options);

}  // namespace troupe::bots
