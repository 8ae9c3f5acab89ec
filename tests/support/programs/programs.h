#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "tests/support/programs/process.h"

// The real `troupe serve` and `troupe-client --json`, over loopback.
namespace troupe::test {

// A server on free ports, with its own data folder. It is ready once constructed.
class ServerProgram {
 public:
  explicit ServerProgram(Words flags = {}, Words environment = {});

  // After `stop` or `crash`: the same game port and data folder again.
  void start();
  // SIGTERM; gives the exit code.
  int stop();
  // kill -9.
  void crash();
  // SIGHUP.
  void hang_up();

  uint16_t port() const { return port_; }
  std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
  std::filesystem::path data_dir() const { return home_ / "data"; }
  // Clients that share it find each other's guest secrets.
  const std::filesystem::path& home() const { return home_.path(); }
  // Its stdout up to the line that says it is ready, and then its stderr.
  std::string log() const { return banner_ + process_->errors(); }
  Process& process() { return *process_; }

 private:
  TempDir home_;
  Words flags_;
  Words environment_;
  uint16_t port_ = 0;
  std::string banner_;
  std::unique_ptr<Process> process_;
};

// `troupe-client` for one character. `address` may be a proxy's; empty is the server's own.
Launch client_launch(const ServerProgram& server, const std::string& character,
                     const Words& flags = {}, const std::string& address = {});

// A client in JSON mode. It has joined, or been refused, once constructed.
class ClientProgram {
 public:
  ClientProgram(const ServerProgram& server, const std::string& character, Words flags = {},
                const std::string& address = {});

  const nlohmann::json& joined() const { return joined_; }
  void send(std::string_view line);
  // The next object that it prints. Throws if it has exited instead.
  nlohmann::json read();
  nlohmann::json ask(std::string_view line);
  // The same, for a step that the test relies on: a refusal throws.
  nlohmann::json must(std::string_view line);
  // The error code, or "ok".
  std::string outcome(std::string_view line);
  Process& process() { return *process_; }

 private:
  std::unique_ptr<Process> process_;
  nlohmann::json joined_;
};

}  // namespace troupe::test
