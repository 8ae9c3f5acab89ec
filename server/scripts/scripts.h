#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "server/world/world.h"

namespace troupe {

namespace lua {
class Program;
struct Failure;
}  // namespace lua

// One function that a file has registered.
struct HandlerCounts {
  std::string_view kind;  // "on", "command" or "timer"
  std::string name;
  std::string file;
  uint32_t line = 0;
  // Since the content was loaded. The time includes its ops, and any hooks that they raise.
  uint64_t calls = 0;
  uint64_t errors = 0;
  int64_t time_ns = 0;
  Tick overran_tick = no_tick;  // when it last used up its instructions
};

// The last error at one line, and how many there have been.
struct ScriptError {
  std::string file;
  uint32_t line = 0;
  std::string message;
  std::string during;  // such as "the command buy, for Ann"
  int64_t at_ms = 0;
  uint64_t count = 0;
  Tick logged_tick = no_tick;
};

// Since the server started.
struct ScriptTotals {
  uint64_t calls = 0;
  uint64_t errors = 0;
  int64_t time_ns = 0;
  uint64_t ticks_over_budget = 0;
  std::map<std::pair<std::string, uint32_t>, ScriptError> by_line;  // of at most 256 lines
};

using ScriptLog = std::function<void(bool is_error, const std::string& line)>;

// Runs the content's scripts for the world. With none, the world has no hooks and never calls it.
class Scripts final : public Hooks {
 public:
  Scripts(World& world, ScriptLog log);
  ~Scripts() override;
  Scripts(const Scripts&) = delete;
  Scripts& operator=(const Scripts&) = delete;

  // Around a change of content.
  void detach();
  void load();
  void begin_tick();

  const std::vector<HandlerCounts>& handlers() const { return handlers_; }
  const ScriptTotals& totals() const { return totals_; }

  Result<> run(Transaction& transaction, Occurrence& occurrence) override;
  Result<std::string> call(Transaction& transaction, Character& character, const std::string& name,
                           const std::string& args) override;
  void fire(Transaction& transaction, const AlarmOwner& owner, const Alarm& alarm) override;
  bool has_timer(const std::string& name) const override { return timers_.contains(name); }
  bool has_time() const override;

 private:
  struct Invocation;

  // Stages all that the handler asks for, or nothing.
  Result<> invoke(Transaction& transaction, Invocation& invocation);
  // Logs a failure that is a mistake, and gives what the caller is to hear.
  Result<> settle(const Invocation& invocation, lua::Failure failure,
                  const std::optional<Refusal>& malformed_op);
  void report(const Invocation& invocation, const std::string& file, uint32_t line,
              const std::string& message);

  World& world_;
  ScriptLog log_;
  std::unique_ptr<lua::Program> program_;
  // The rest have indices into this, which is in the program's order.
  std::vector<HandlerCounts> handlers_;
  std::array<std::vector<size_t>, happening_names.size()> hooks_;
  std::map<std::string, size_t> commands_;
  std::map<std::string, size_t> timers_;

  ScriptTotals totals_;
  int64_t steps_before_tick_ = 0;
  int depth_ = 0;
  bool is_rationed_ = false;  // the outermost call has a small budget, through no fault of its own
  std::string
      reported_;  // within the outermost call, so that a mistake is not counted at each level
};

}  // namespace troupe
