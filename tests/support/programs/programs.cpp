#include "tests/support/programs/programs.h"

#include <algorithm>
#include <csignal>
#include <stdexcept>
#include <utility>

namespace troupe::test {

ServerProgram::ServerProgram(Words flags, Words environment)
    : flags_(std::move(flags)), environment_(std::move(environment)) {
  start();
}

void ServerProgram::start() {
  Words arguments = {"serve", "--data", data_dir()};
  if (std::find(flags_.begin(), flags_.end(), "--listen") == flags_.end()) {
    arguments.insert(arguments.end(), {"--listen", address()});
  }
  if (std::find(flags_.begin(), flags_.end(), "--admin") == flags_.end()) {
    arguments.insert(arguments.end(), {"--admin", "127.0.0.1:0"});
  }
  arguments.insert(arguments.end(), flags_.begin(), flags_.end());
  process_ = std::make_unique<Process>(Launch{"troupe", arguments, environment_, home()});
  banner_.clear();
  while (const std::optional<std::string> line = process_->read_line()) {
    banner_ += *line + "\n";
    if (line->find("listening on ") == std::string::npos) continue;
    port_ = static_cast<uint16_t>(std::stoi(line->substr(line->rfind(':') + 1)));
    return;
  }
  throw std::runtime_error("The server did not start:\n" + log());
}

int ServerProgram::stop() {
  process_->signal(SIGTERM);
  return process_->wait();
}

void ServerProgram::crash() {
  process_->signal(SIGKILL);
  process_->wait();
}

void ServerProgram::hang_up() {
  process_->signal(SIGHUP);
}

Launch client_launch(const ServerProgram& server, const std::string& character, const Words& flags,
                     const std::string& address) {
  Words arguments = {"--server", address.empty() ? server.address() : address, "--character",
                     character};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  return {.program = "troupe-client", .arguments = arguments, .home = server.home()};
}

ClientProgram::ClientProgram(const ServerProgram& server, const std::string& character, Words flags,
                             const std::string& address) {
  flags.emplace_back("--json");
  process_ = std::make_unique<Process>(client_launch(server, character, flags, address));
  joined_ = read();
}

void ClientProgram::send(std::string_view line) {
  process_->write(std::string(line) + "\n");
}

nlohmann::json ClientProgram::read() {
  const std::optional<std::string> line = process_->read_line();
  if (!line) throw std::runtime_error("The client has exited. Its stderr:\n" + process_->errors());
  return nlohmann::json::parse(*line);
}

nlohmann::json ClientProgram::ask(std::string_view line) {
  send(line);
  return read();
}

nlohmann::json ClientProgram::must(std::string_view line) {
  nlohmann::json reply = ask(line);
  if (reply.at("ok") != true) throw std::runtime_error(std::string(line) + " gave " + reply.dump());
  return reply;
}

std::string ClientProgram::outcome(std::string_view line) {
  const nlohmann::json reply = ask(line);
  return reply.at("ok") == true ? "ok" : reply.at("error").get<std::string>();
}

}  // namespace troupe::test
