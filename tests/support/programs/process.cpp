#include "tests/support/programs/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace troupe::test {
namespace {

using Clock = std::chrono::steady_clock;

int checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

void close_once(int& fd) {
  if (fd >= 0) close(std::exchange(fd, -1));
}

Words environment_for(const Launch& launch, const std::filesystem::path& home) {
  Words variables = launch.environment;
  variables.push_back("HOME=" + home.string());
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("TROUPE_") || text.starts_with("XDG_") || text.starts_with("HOME=")) {
      continue;
    }
    variables.emplace_back(text);
  }
  return variables;
}

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t index = 0; index < words.size(); ++index) pointers[index] = words[index].data();
  return pointers;
}

}  // namespace

Process::Process(const Launch& launch) : program_(launch.program) {
  std::signal(SIGPIPE, SIG_IGN);
  const std::filesystem::path home = launch.home.empty() ? scratch_.path() : launch.home;
  Words arguments = {std::filesystem::path(TROUPE_BIN_DIR) / launch.program};
  arguments.insert(arguments.end(), launch.arguments.begin(), launch.arguments.end());
  Words environment = environment_for(launch, home);
  const std::vector<char*> argv = pointers_to(arguments);
  const std::vector<char*> envp = pointers_to(environment);

  std::array<int, 2> input{};
  std::array<int, 2> output{};
  checked(pipe2(input.data(), O_CLOEXEC), "pipe2");
  checked(pipe2(output.data(), O_CLOEXEC), "pipe2");
  // A file, so that a child that logs a lot never blocks.
  const int log = checked(
      open((scratch_ / "stderr").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), "open");
  const pid_t parent = getpid();
  pid_ = checked(fork(), "fork");
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGPIPE, SIG_DFL);
    dup2(input[0], STDIN_FILENO);
    dup2(output[1], STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    if (getppid() == parent && chdir(home.c_str()) == 0) execve(argv[0], argv.data(), envp.data());
    _exit(127);
  }
  for (const int fd : {input[0], output[1], log}) close(fd);
  input_fd_ = input[1];
  output_fd_ = output[0];
  fcntl(input_fd_, F_SETFL, O_NONBLOCK);
}

Process::~Process() {
  if (!exit_code_) {
    signal(SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close_once(input_fd_);
  close_once(output_fd_);
}

void Process::signal(int number) const {
  if (!exit_code_) kill(pid_, number);
}

void Process::await(Deadline deadline, bool writing) {
  if (Clock::now() >= deadline) {
    throw std::runtime_error(program_ + " took too long. Its stderr:\n" + errors());
  }
  std::array<pollfd, 2> fds = {{{output_fd_, POLLIN, 0}, {writing ? input_fd_ : -1, POLLOUT, 0}}};
  poll(fds.data(), fds.size(), 10);
  if (fds[0].revents == 0) return;
  std::array<char, 16384> buffer{};
  const ssize_t count = read(output_fd_, buffer.data(), buffer.size());
  if (count > 0) output_.append(buffer.data(), count);
  if (count == 0) close_once(output_fd_);
}

void Process::write(std::string_view text) {
  const Deadline deadline = Clock::now() + patience;
  while (!text.empty()) {
    const ssize_t count = ::write(input_fd_, text.data(), text.size());
    if (count >= 0) {
      text.remove_prefix(count);
    } else if (errno == EAGAIN || errno == EINTR) {
      await(deadline, true);
    } else {
      return;
    }
  }
}

void Process::close_input() {
  close_once(input_fd_);
}

std::optional<std::string> Process::read_line(std::chrono::milliseconds timeout) {
  const Deadline deadline = Clock::now() + timeout;
  while (output_.find('\n') == std::string::npos) {
    if (output_fd_ < 0) return std::nullopt;
    await(deadline, false);
  }
  std::string line = output_.substr(0, output_.find('\n'));
  output_.erase(0, line.size() + 1);
  return line;
}

int Process::wait(std::chrono::milliseconds timeout) {
  const Deadline deadline = Clock::now() + timeout;
  while (!exit_code_) {
    int status = 0;
    if (output_fd_ < 0 && checked(waitpid(pid_, &status, WNOHANG), "waitpid") == pid_) {
      exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    } else {
      await(deadline, false);
    }
  }
  return *exit_code_;
}

std::string Process::errors() const {
  return read_file(scratch_ / "stderr");
}

Finished run_program(const Launch& launch, std::string_view input) {
  Process process(launch);
  process.write(input);
  process.close_input();
  const int exit_code = process.wait();
  return {exit_code, process.output(), process.errors()};
}

}  // namespace troupe::test
