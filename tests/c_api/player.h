#pragma once

#include <troupe/troupe.h>

#include <algorithm>
#include <stdexcept>

#include "tests/support/programs/programs.h"

// A client of the C API, as a test drives it.
namespace troupe::test {

using nlohmann::json;

inline json guest(json options = json::object()) {
  options["guest_secret"] = "a secret for the C API tests";
  return options;
}

inline json newcomer(const std::string& name, const std::string& pattern = "demo") {
  return guest({{"name", name}, {"create", {{"template", pattern}}}});
}

inline json parsed(const char* text) {
  if (text == nullptr) throw std::runtime_error(troupe_error_message());
  return json::parse(text);
}

class Player {
 public:
  Player(const std::string& address, const json& options)
      : handle(troupe_client_connect(address.c_str(), options.dump().c_str(), 0)) {}
  ~Player() { troupe_client_destroy(handle); }
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;

  json read(const char* view, const json& arguments = json::object()) const {
    return parsed(troupe_client_read(handle, view, arguments.dump().c_str()));
  }

  template <class Done>
  void until(const Done& done) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (!done()) {
      if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error(news_.dump());
      troupe_client_service(handle, 10);
      for (const json& message : parsed(troupe_client_poll(handle))) news_.push_back(message);
    }
  }

  // Takes the first message that has all of these fields.
  json await(const json& fields) {
    json::iterator found;
    until([&] {
      found = std::find_if(news_.begin(), news_.end(), [&](json message) {
        const json before = message;
        message.update(fields);
        return message == before;
      });
      return found != news_.end();
    });
    json message = *found;
    news_.erase(found);
    return message;
  }

  json run(const char* line) {
    const int32_t request = troupe_client_command(handle, line);
    if (request < 0) throw std::runtime_error(troupe_error_message());
    return await({{"request", request}});
  }

  json drawn(const std::string& name) const {
    for (const json& row : read("scene")) {
      if (row["name"] == name) return row;
    }
    return nullptr;
  }

  const troupe_client handle;

 private:
  json news_ = json::array();
};

inline const json playing = {{"status", "playing"}};

}  // namespace troupe::test
