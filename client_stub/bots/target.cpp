#include "client_stub/bots/target.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>

#include "shared/net/endpoint.h"

namespace troupe::bots {
namespace {

constexpr size_t max_token_file_bytes = size_t{16} << 20;

std::string random_letters(size_t count) {
  std::random_device device;
  std::string letters(count, ' ');
  for (char& letter : letters) letter = static_cast<char>('a' + device() % 26);
  return letters;
}

Result<std::vector<std::string>> read_tokens(const std::string& path) {
  std::ifstream file(path);
  if (!file) {
    return refuse(Error::bad_request, "Cannot read the token file {}: {}.", path,
                  std::strerror(errno));
  }
  std::vector<std::string> tokens;
  size_t bytes = 0;
  for (std::string token; file.width(max_token_file_bytes), file >> token;) {
    bytes += token.size() + 1;
    if (bytes > max_token_file_bytes) {
      return refuse(Error::too_large, "The token file {} has more than {} bytes.", path,
                    max_token_file_bytes);
    }
    tokens.push_back(token);
  }
  if (tokens.empty()) return refuse(Error::bad_request, "The token file {} holds no token.", path);
  return tokens;
}

}  // namespace

Result<Target> Target::open(const TargetFlags& flags) {
  TROUPE_TRY(net::parse_address(flags.server));
  Target target;
  target.address_ = flags.server;
  target.stream_ = {.ca_file = flags.ca_file, .verify_tls = !flags.insecure};
  target.name_stem_ = "Bot-" + random_letters(8);
  target.secret_stem_ = random_letters(32);
  if (flags.token_file.empty()) return target;
  Result<std::vector<std::string>> tokens = read_tokens(flags.token_file);
  TROUPE_TRY(tokens);
  target.tokens_ = std::move(*tokens);
  return target;
}

ConnectionOptions Target::bot(size_t number) const {
  ClientOptions client{.name = fmt::format("{}-{}", name_stem_, number), .create = Creation{}};
  if (tokens_.empty()) {
    client.guest_secret = fmt::format("{}{}", secret_stem_, number);
  } else {
    client.token = tokens_[number % tokens_.size()];
  }
  return {.address = address_, .stream = stream_, .client = std::move(client)};
}

}  // namespace troupe::bots
