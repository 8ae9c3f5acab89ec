#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/paths.h"

namespace troupe::test {

using Words = std::vector<std::string>;

// Long enough for a loaded machine under sanitizers. Only a failing test waits it out.
inline constexpr std::chrono::milliseconds patience = std::chrono::seconds(60);

struct Launch {
  std::string program;  // one that this build made, such as "troupe", or an absolute path
  Words arguments;
  Words environment;           // NAME=VALUE; TROUPE_* and XDG_* variables are not inherited
  std::filesystem::path home;  // also the working folder; empty for a new one
};

// A child with pipes to its stdin and stdout. It is killed at the end of the scope, and also if the
// thread that started it dies. Whatever runs out of time throws, with the child's stderr.
class Process {
 public:
  explicit Process(const Launch& launch);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t pid() const { return pid_; }
  void signal(int number) const;
  // What a child that has exited cannot take is dropped.
  void write(std::string_view text);
  void close_input();
  // Without its newline; nothing at the end of the output.
  std::optional<std::string> read_line(std::chrono::milliseconds timeout = patience);
  // The exit code, or 128 plus the signal that ended it.
  int wait(std::chrono::milliseconds timeout = patience);
  // What `read_line` has not taken. It is complete after `wait`.
  const std::string& output() const { return output_; }
  std::string errors() const;

 private:
  using Deadline = std::chrono::steady_clock::time_point;
  // Collects output until there is some, or until stdin has room if `writing`.
  void await(Deadline deadline, bool writing);

  TempDir scratch_;
  std::string program_;
  pid_t pid_ = -1;
  int input_fd_ = -1;
  int output_fd_ = -1;
  std::string output_;
  std::optional<int> exit_code_;
};

struct Finished {
  int exit_code = 0;
  std::string out;
  std::string err;
};

Finished run_program(const Launch& launch, std::string_view input = {});

}  // namespace troupe::test
