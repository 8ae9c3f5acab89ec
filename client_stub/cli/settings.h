#pragma once

#include <string>
#include <vector>

#include "shared/sheet/creation.h"

namespace troupe::cli {

// The flags of troupe-client, as typed.
struct Settings {
  std::string server = "127.0.0.1:7450";
  std::string character;
  std::string identity_file;
  std::string token;
  std::string ca_file;
  bool insecure = false;
  bool json = false;
  bool list = false;

  std::string template_key;
  // Each entry is KEY=VALUE.
  std::vector<std::string> stats;
  std::vector<std::string> skills;
  std::vector<std::string> looks;
  std::vector<std::string> colors;
  std::string scale;
  std::string seed;
};

// Checks only the form. Whether the choices are allowed is for the server to say.
Result<Creation> parse_creation(const Settings& settings);

}  // namespace troupe::cli
