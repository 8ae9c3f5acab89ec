#pragma once

#include <string>
#include <vector>

#include "client_stub/connection/connection.h"

namespace troupe::bots {

// The flags that every subcommand has.
struct TargetFlags {
  std::string server = "127.0.0.1:7450";
  std::string token_file;
  std::string ca_file;
  bool insecure = false;
};

// A server, and how bots get into it.
class Target {
 public:
  // Refuses a malformed address, and a token file that holds no token.
  static Result<Target> open(const TargetFlags& flags);

  // A guest's account of its own for each bot, or else the tokens in turn. The name is the same
  // for each call with one number, and new for each Target.
  ConnectionOptions bot(size_t number) const;

 private:
  std::string address_;
  StreamOptions stream_;
  std::vector<std::string> tokens_;
  std::string name_stem_;
  std::string secret_stem_;
};

}  // namespace troupe::bots
