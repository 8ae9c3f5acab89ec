#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "client_stub/connection/connection.h"

// `troupe-bots load`: many real clients in one thread, playing one of the built-in workloads.
namespace troupe::load {

inline constexpr int32_t max_bots = 50'000;

struct LoadOptions {
  std::string scenario = "world";
  std::string own_template;  // in place of the scenario's
  int32_t bots = 100;
  int32_t seconds = 10;
  int32_t warm_up_seconds = 3;
  int32_t active_percent = 100;  // the rest stand and watch
  int32_t replicas = max_bots;   // the rest count their frames, but do not decode them
  uint64_t seed = 1;
  bool datagrams = false;
  bool json = false;

  // That the bots are made from.
  std::string template_key() const {
    if (!own_template.empty()) return own_template;
    return scenario == "hostile" || scenario == "commute" ? "world" : scenario;
  }
  // They are the last of the bots.
  int32_t hostile_bots() const { return scenario == "hostile" ? bots / 10 : 0; }
};

inline std::vector<std::string> scenario_names() {
  return {"world", "plaza", "twitch", "economy", "hostile", "commute"};
}

// How the bot with this number gets into the server.
using Credentials = std::function<ConnectionOptions(size_t number)>;

// Prints progress on stderr and the report on stdout. Gives the exit code: 1 if a bot could not
// join or was dropped, or if a state hash failed.
int run_load(const Credentials& credentials, const LoadOptions& options);

}  // namespace troupe::load
