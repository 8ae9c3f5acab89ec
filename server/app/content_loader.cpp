#include "server/app/content_loader.h"

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <thread>

#include "shared/core/thread_name.h"
#include "shared/wire/content_codec.h"

namespace troupe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnostic, file, line, message)

namespace {

constexpr int64_t max_loader_bytes = int64_t{1} << 30;
constexpr std::chrono::seconds max_loader_time{60};
constexpr int watch_every_ms = 10;

Refused loader_error(const char* what, int error) {
  return refuse(Error::bad_request, "Cannot {} to read the content: {}.", what,
                std::generic_category().message(error));
}

Result<pid_t> spawn_loader(std::string folder, int output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  // A socket that it held would stay open after the server had closed it.
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  std::array<std::string, 3> words = {"troupe", compile_command, "--"};
  std::array arguments = {words[0].data(), words[1].data(), words[2].data(), folder.data(),
                          static_cast<char*>(nullptr)};
  pid_t child = 0;
  // This is still the running program after an upgrade has replaced its file.
  const int error =
      posix_spawn(&child, "/proc/self/exe", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return loader_error("start a process", error);
  return child;
}

int64_t resident_bytes(pid_t process) {
  int64_t all_pages = 0;
  int64_t resident_pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> all_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

Result<Bytes> read_output(pid_t child, int input, const std::atomic<bool>& abandon) {
  const auto deadline = std::chrono::steady_clock::now() + max_loader_time;
  Bytes output;
  for (Bytes piece(size_t{64} << 10);;) {
    if (abandon) return refuse(Error::shutting_down, "The server is stopping.");
    if (resident_bytes(child) > max_loader_bytes) {
      return refuse(Error::too_large,
                    "Reading the content takes more than the limit of {} MiB of memory. Look for a "
                    "very long list.",
                    max_loader_bytes >> 20);
    }
    if (std::chrono::steady_clock::now() > deadline) {
      return refuse(Error::timed_out, "Reading the content takes more than the limit of {} s.",
                    max_loader_time.count());
    }
    if (pollfd ready{input, POLLIN, 0}; poll(&ready, 1, watch_every_ms) <= 0) continue;
    const ssize_t count = read(input, piece.data(), piece.size());
    if (count == 0) return output;
    if (count > 0) output.insert(output.end(), piece.begin(), piece.begin() + count);
  }
}

Result<Bytes> run_loader(const std::string& folder, const std::atomic<bool>& abandon) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return loader_error("make a pipe", errno);
  const Result<pid_t> child = spawn_loader(folder, ends[1]);
  close(ends[1]);
  Result<Bytes> output =
      child.and_then([&](pid_t id) { return read_output(id, ends[0], abandon); });
  close(ends[0]);
  TROUPE_TRY(child);
  if (!output) kill(*child, SIGKILL);
  int status = 0;
  while (waitpid(*child, &status, 0) < 0 && errno == EINTR) {
  }
  if (!output || status == 0) return output;
  return refuse(Error::bad_request,
                "The process that reads the content failed ({}), as when memory runs out. `troupe "
                "check` may say more.",
                WIFSIGNALED(status) ? sigdescr_np(WTERMSIG(status)) : "with an error");
}

// Freeing a large pack takes as long as a tick, and its last holder is usually the world's thread.
void free_apart(std::shared_ptr<const Content>& content) {
  const Content* raw = content.get();
  content = {raw, [owner = content](const Content* /*same*/) mutable {
               std::thread([last = std::move(owner)]() mutable {
                 name_this_thread("content");
                 last.reset();
               }).detach();
             }};
}

}  // namespace

int run_compile(const std::string& folder) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setpriority(PRIO_PROCESS, 0, 5);
  // If the host runs out of memory, this is the one to end.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  const LoadedContent loaded = load_content_folder(folder);
  const nlohmann::json result = {
      {"errors", loaded.errors},
      {"warnings", loaded.warnings},
      {"compiled",
       nlohmann::json::binary(loaded.pack ? encode_content(*loaded.pack->content) : Bytes())}};
  const Bytes output = nlohmann::json::to_cbor(result);
  return std::fwrite(output.data(), 1, output.size(), stdout) == output.size() ? 0 : 1;
}

LoadedContent load_content_apart(const std::string& folder, const std::atomic<bool>& abandon) {
  if (folder.empty()) return load_builtin_content();
  const auto failure = [&](const Refusal& why) {
    return LoadedContent{.errors = {{.file = folder, .message = why.message}}};
  };
  const Result<Bytes> output = run_loader(folder, abandon);
  if (!output) return failure(output.error());
  nlohmann::json result = nlohmann::json::from_cbor(*output, true, false);
  if (!result.is_object()) return failure({Error::bad_request, "Reading it gave no result."});
  LoadedContent loaded{.errors = result["errors"], .warnings = result["warnings"]};
  if (!loaded.errors.empty()) return loaded;
  Result<Pack> pack = decode_server_content(std::move(result["compiled"].get_binary()));
  if (!pack) return failure(pack.error());
  loaded.pack = std::move(*pack);
  free_apart(loaded.pack->content);
  return loaded;
}

}  // namespace troupe
