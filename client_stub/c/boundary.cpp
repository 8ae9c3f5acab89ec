#include "client_stub/c/boundary.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <mutex>
#include <utility>
#include <variant>

#include "shared/core/utf8.h"
#include "shared/core/version.h"

namespace troupe::c_api {
namespace {

// Fixed in size, so that running out of memory can be reported, and a thread leaves nothing behind.
struct Failure {
  std::array<char, 32> code;
  std::array<char, 2048> message;
};
thread_local Failure last_failure;

template <size_t Size>
void keep(std::string_view text, std::array<char, Size>& to) {
  size_t length = std::min(text.size(), Size - 1);
  const auto continues_a_character = [](char byte) { return (byte & 0xc0) == 0x80; };
  while (length > 0 && length < text.size() && continues_a_character(text[length])) --length;
  to[text.copy(to.data(), length)] = '\0';
}

using Object = std::variant<std::shared_ptr<Session>, std::shared_ptr<HeldContent>>;

struct Registry {
  std::mutex mutex;
  std::map<uint32_t, Object> objects;
  uint32_t last_handle = 0;
};

// Never destroyed, so a host may use its handles from its own static destructors.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

Result<uint32_t> add_object(Object object) {
  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  // Below 2^31, so that a host without unsigned numbers can hold one.
  if (all.last_handle == INT32_MAX) {
    return refuse(Error::rate_limited, "This process has used all {} handles.", INT32_MAX);
  }
  all.objects.emplace(++all.last_handle, std::move(object));
  return all.last_handle;
}

template <class T>
std::shared_ptr<T> find_object(uint32_t handle, std::string_view kind) {
  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  const auto found = all.objects.find(handle);
  const char* problem = "it is of another kind";
  if (found == all.objects.end()) {
    problem = handle == 0 || handle > all.last_handle ? "it was never made" : "it was destroyed";
  } else if (const auto* object = std::get_if<std::shared_ptr<T>>(&found->second)) {
    return *object;
  }
  keep("bad_handle", last_failure.code);
  keep(fmt::format("Handle {} is not a {}: {}.", handle, kind, problem), last_failure.message);
  return nullptr;
}

}  // namespace

Result<uint32_t> add_handle(std::shared_ptr<Session> session) {
  return add_object(std::move(session));
}

Result<uint32_t> add_handle(std::shared_ptr<HeldContent> content) {
  return add_object(std::move(content));
}

std::shared_ptr<Session> find_session(troupe_client handle) {
  return find_object<Session>(handle, "troupe_client");
}

std::shared_ptr<HeldContent> find_content(troupe_content handle) {
  return find_object<HeldContent>(handle, "troupe_content");
}

void remove_handle(uint32_t handle) {
  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  all.objects.erase(handle);
}

int32_t fail(const Refusal& why) {
  keep(name_of(why.code), last_failure.code);
  keep(why.message, last_failure.message);
  switch (why.code) {
    case Error::not_found:
      return TROUPE_NOT_FOUND;
    case Error::disconnected:
      return TROUPE_DISCONNECTED;
    case Error::rate_limited:
      return TROUPE_RATE_LIMITED;
    default:
      return TROUPE_BAD_REQUEST;
  }
}

int32_t fail_internally(const char* what) noexcept {
  keep("internal", last_failure.code);
  std::snprintf(last_failure.message.data(), last_failure.message.size(),
                "The library failed: %.200s.", what);
  return TROUPE_INTERNAL;
}

Result<std::string_view> text_argument(const char* text, std::string_view what, size_t max_bytes) {
  if (text == nullptr) return refuse(Error::bad_request, "`{}` is NULL.", what);
  const std::string_view view(text);
  if (view.size() > max_bytes) {
    return refuse(Error::too_large, "`{}` has {} bytes; the most is {}.", what, view.size(),
                  max_bytes);
  }
  if (!is_valid_utf8(view)) return refuse(Error::bad_request, "`{}` is not UTF-8.", what);
  return view;
}

Result<> check_range(double value, std::string_view what, double least, double most) {
  if (value >= least && value <= most) return {};
  return refuse(Error::bad_request, "`{}` is {}; it must be from {} to {}.", what, value, least,
                most);
}

Result<> check_buffer(const void* buffer, size_t size, std::string_view what) {
  if (buffer == nullptr && size > 0) {
    return refuse(Error::bad_request, "`{}` is NULL, but its size is {}.", what, size);
  }
  return {};
}

}  // namespace troupe::c_api

int32_t troupe_api_version() {
  return TROUPE_API_VERSION;
}

const char* troupe_version() {
  return troupe::version().data();  // NOLINT(bugprone-suspicious-stringview-data-usage): a literal
}

const char* troupe_error_code() {
  return troupe::c_api::last_failure.code.data();
}

const char* troupe_error_message() {
  return troupe::c_api::last_failure.message.data();
}
