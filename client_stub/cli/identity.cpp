#include "client_stub/cli/identity.h"

#include <fcntl.h>
#include <openssl/rand.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "shared/names/names.h"

namespace troupe::cli {
namespace {

constexpr size_t min_secret_bytes = 16;
constexpr size_t max_secret_bytes = 256;

Refused failed(std::string_view action, const std::filesystem::path& file) {
  return refuse(Error::bad_request, "Cannot {} the identity file {}: {}.", action, file.string(),
                std::strerror(errno));
}

Result<std::string> write_new_secret(int fd, const std::filesystem::path& file) {
  std::array<unsigned char, 32> random{};
  if (RAND_bytes(random.data(), random.size()) != 1) return failed("find randomness for", file);
  std::string secret;
  for (const unsigned char byte : random) secret += fmt::format("{:02x}", byte);
  const std::string line = secret + "\n";
  if (fchmod(fd, 0600) != 0 ||
      write(fd, line.data(), line.size()) != static_cast<ssize_t>(line.size()) || fsync(fd) != 0) {
    return failed("write", file);
  }
  return secret;
}

Result<std::string> read_or_write_secret(int fd, const std::filesystem::path& file) {
  struct stat status{};
  if (fstat(fd, &status) != 0 || flock(fd, LOCK_EX) != 0) return failed("lock", file);
  // Room for a line ending, and one more byte to notice a longer file.
  std::string secret(max_secret_bytes + 3, '\0');
  const ssize_t count = read(fd, secret.data(), secret.size());
  if (count < 0) return failed("read", file);
  if (count == 0 && S_ISREG(status.st_mode)) return write_new_secret(fd, file);
  secret.resize(count);
  secret.erase(secret.find_last_not_of("\r\n") + 1);
  if (secret.size() < min_secret_bytes || secret.size() > max_secret_bytes) {
    return refuse(Error::bad_request, "The identity file {} must hold a secret of {} to {} bytes.",
                  file.string(), min_secret_bytes, max_secret_bytes);
  }
  return secret;
}

}  // namespace

Result<std::filesystem::path> default_identity_file(std::string_view character) {
  // A valid name has no slash or dot, so it is safe as a file's.
  const Result<Name> name = parse_name(character);
  TROUPE_TRY(name);
  const std::filesystem::path tail = "troupe/" + name->folded + ".identity";
  if (const char* state = std::getenv("XDG_STATE_HOME"); state != nullptr && *state == '/') {
    return state / tail;
  }
  if (const char* home = std::getenv("HOME"); home != nullptr && *home != '\0') {
    return home / (".local/state" / tail);
  }
  return refuse(Error::bad_request, "Neither XDG_STATE_HOME nor HOME is set; give --identity.");
}

Result<std::string> load_guest_secret(const std::filesystem::path& file) {
  std::error_code reported_by_open;
  std::filesystem::create_directories(file.parent_path(), reported_by_open);
  int fd = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (fd < 0) {
    const Refused unwritable = failed("open", file);
    fd = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    if (fd < 0) return unwritable;
  }
  Result<std::string> secret = read_or_write_secret(fd, file);
  close(fd);
  return secret;
}

}  // namespace troupe::cli
