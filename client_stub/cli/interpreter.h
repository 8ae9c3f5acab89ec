#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client_stub/cli/link.h"
#include "client_stub/cli/outcome.h"
#include "shared/core/random.h"

namespace troupe::cli {

// Runs lines of the command language for a character that has joined.
class Interpreter {
 public:
  // With `watches_trade`, the user is shown each change of a trade, so `accept` agrees only to what
  // had come before it was typed.
  Interpreter(Link& link, bool watches_trade);

  // One outcome for each statement, or a single refusal if the line cannot be split.
  std::vector<Outcome> run(std::string_view line);
  bool has_quit() const { return has_quit_; }
  Outcome refused(const Refusal& why) const;

 private:
  Outcome now() const;
  Vec3 position() const;
  Result<Statement> parse(std::string_view text) const;
  std::vector<Result<Statement>> parse_batch(std::span<const std::string> texts) const;
  void run_batch(std::span<const std::string> texts, std::vector<Outcome>& outcomes);
  Outcome await_reply(const Result<uint64_t>& seq);
  Outcome await_arrival(const cmd::GoTo& go_to);
  Outcome run_locally(const Statement& statement);
  cmd::GoTo pick_place(const Wander& wander);

  Link& link_;
  bool watches_trade_;
  bool has_quit_ = false;
  Random random_;
};

}  // namespace troupe::cli
