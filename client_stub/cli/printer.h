#pragma once

#include <memory>
#include <span>

#include "client_stub/cli/outcome.h"
#include "shared/replica/client.h"

namespace troupe::cli {

// All that troupe-client writes to stdout. Each call is flushed at once.
class Printer {
 public:
  virtual ~Printer() = default;

  virtual void joined(const Client& client) = 0;
  virtual void roster(const Client& client) = 0;
  // Called whenever the program is about to wait for a line.
  virtual void idle(Client& client) = 0;
  virtual void answered(std::span<const Outcome> outcomes, Client& client) = 0;
  // A person's blank line, which needs no answer.
  virtual void skipped() {}
  // The program ends with this, and no line is waiting for an answer.
  virtual void failed(const Refusal& why) = 0;
};

// One JSON object a line.
std::unique_ptr<Printer> make_json_printer();
// Tables, for a person.
std::unique_ptr<Printer> make_text_printer(bool prompts);

}  // namespace troupe::cli
