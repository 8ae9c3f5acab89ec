#pragma once

#include <nlohmann/json.hpp>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "shared/content/content.h"

// Lua files in a sandbox. It knows nothing of the world: values go in and out as JSON, and whatever
// a script asks for is passed to a Host. For .cpp files only: the include is heavy.
namespace troupe::lua {

using Json = nlohmann::ordered_json;

// A step is one instruction, or other work that takes about as long.
inline constexpr int64_t steps_per_call = 1'000'000;

// What a script is given. An object, or null for an empty one, may have `later` fields too, which
// `field` makes if they are read, and which it must be able to make until the outermost call ends.
struct Value {
  Json json;
  std::span<const std::string_view> later;
  std::function<Value(std::string_view key)> field;
};

struct Place {
  std::string file;
  uint32_t line = 0;
};

// `script_error` is a mistake in the script. Any other code is a refusal that it made or passed on.
struct Failure {
  Refusal why;
  Place place;
};

class Host {
 public:
  virtual ~Host() = default;

  // `troupe.FUNCTION(arguments...)`. It may call the program again. A refusal is raised.
  virtual Result<Value> invoke(std::string_view function, const Json& arguments) = 0;
};

// What a file has registered, as in `troupe.on("drop", f)`.
struct Handler {
  enum class Kind : uint8_t { on, command, timer, test };
  Kind kind = Kind::on;
  std::string name;
  Place place;
};

struct Setup {
  std::string_view folder = "scripts/";  // that `require` looks in
  // Lua that gives `troupe` what tests use. Tests may keep state, and have no limit of time.
  std::string_view test_prelude;
  std::function<void(const Place&, std::string_view)> log;
};

struct Machine;

class Program {
 public:
  // Runs each file once, and then freezes all that they have left behind.
  static tl::expected<std::unique_ptr<Program>, Failure> load(std::span<const ScriptFile> files,
                                                              Setup setup = {});
  explicit Program(std::unique_ptr<Machine> machine);
  ~Program();

  std::span<const Handler> handlers() const;

  // Gives the handler's first result. A call from within another shares that one's budget.
  tl::expected<Json, Failure> call(const Handler& handler, std::span<const Value> arguments,
                                   Host& host, int64_t steps = steps_per_call);
  // For a host to charge its own work to the call in progress.
  void charge(int64_t steps);
  // Whether the last call, or the one in progress, has used up its instructions.
  bool is_out_of_steps() const;
  // By all calls so far.
  int64_t steps_taken() const;
  // The line that the call in progress has reached.
  Place place() const;

 private:
  std::unique_ptr<Machine> machine_;
  bool loaded_long_text_;
};

}  // namespace troupe::lua
