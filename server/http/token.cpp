#include "server/http/token.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "server/auth/digest.h"
#include "shared/net/endpoint.h"

namespace troupe::http {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_token_bytes = 1024;

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blank), text.size()));
  return text.substr(0, text.find_last_not_of(blank) + 1);
}

Result<std::string> checked(std::string_view text, std::string_view source) {
  const std::string_view token = trimmed(text);
  const auto is_plain = [](char character) { return character >= ' ' && character <= '~'; };
  if (!token.empty() && token.size() <= max_token_bytes &&
      std::all_of(token.begin(), token.end(), is_plain))
    return std::string(token);
  return refuse(Error::bad_request,
                "{} must hold a token of 1 to {} ASCII characters, on one line.", source,
                max_token_bytes);
}

Refused cannot(std::string_view verb, const fs::path& file) {
  return refuse(Error::storage_unavailable, "cannot {} {}: {}", verb, file.string(),
                std::generic_category().message(errno));
}

// By a rename, so that a crash leaves the whole token or none.
Result<> write_private(const fs::path& file, std::string_view text) {
  const std::string draft = file.string() + ".new";
  ::unlink(draft.c_str());
  const int descriptor = ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor < 0) return cannot("write", file);
  Result<> written;
  if (::write(descriptor, text.data(), text.size()) != std::ssize(text) ||
      ::fsync(descriptor) != 0 || ::rename(draft.c_str(), file.c_str()) != 0) {
    written = cannot("write", file);
  }
  ::close(descriptor);
  return written;
}

Result<std::string> make_token(const fs::path& file) {
  std::string token = new_secret();
  TROUPE_TRY(write_private(file, token + "\n"));
  return token;
}

}  // namespace

Result<std::string> find_or_make_token(std::string_view configured, const fs::path& data_folder) {
  if (!configured.empty()) return checked(configured, "TROUPE_ADMIN_TOKEN");
  const fs::path file = data_folder / token_file_name;
  std::ifstream stream(file, std::ios::binary);
  if (!stream) return errno == ENOENT ? make_token(file) : cannot("read", file);
  std::string text(2 * max_token_bytes, '\0');
  stream.read(text.data(), std::ssize(text));
  text.resize(static_cast<size_t>(stream.gcount()));
  return checked(text, file.string());
}

std::string_view bearer_token(std::string_view authorization) {
  constexpr std::string_view scheme = "bearer ";
  if (net::lower_case(authorization.substr(0, scheme.size())) != scheme) return {};
  return trimmed(authorization.substr(scheme.size()));
}

}  // namespace troupe::http
