#pragma once

#include <troupe/troupe.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "shared/content/content.h"

// What every C call goes through: handles in, and failures out.
namespace troupe::c_api {

class Session;

struct HeldContent {
  Pack pack;
  std::string answer;  // the latest JSON result
};

Result<uint32_t> add_handle(std::shared_ptr<Session> session);
Result<uint32_t> add_handle(std::shared_ptr<HeldContent> content);
// These give null for a handle that is not live, and keep that as the thread's failure.
// The pointer keeps the object alive, should another thread destroy it meanwhile.
std::shared_ptr<Session> find_session(troupe_client handle);
std::shared_ptr<HeldContent> find_content(troupe_content handle);
void remove_handle(uint32_t handle);

// Each keeps the failure for troupe_error_code and troupe_error_message, and gives its number.
int32_t fail(const Refusal& why);
int32_t fail_internally(const char* what) noexcept;

// Refuses NULL, bad UTF-8 and more than `max_bytes`. `what` is the parameter's name.
Result<std::string_view> text_argument(const char* text, std::string_view what, size_t max_bytes);
// Refuses NaN too.
Result<> check_range(double value, std::string_view what, double least, double most);
Result<> check_buffer(const void* buffer, size_t size, std::string_view what);

// How a call that returns T fails: with the number itself, a handle of 0, or NULL.
template <class T>
T failed_as([[maybe_unused]] int32_t number) {
  if constexpr (std::is_same_v<T, int32_t>) return number;
  return T{};
}

template <class T>
T unwrap(const Result<T>& result) {
  return result ? *result : failed_as<T>(fail(result.error()));
}

// No exception leaves it. WebAssembly builds have none to catch.
template <class Body>
auto guarded(const Body& body) noexcept {
#if defined(__cpp_exceptions)
  try {
    return body();
  } catch (const std::exception& error) {
    return failed_as<decltype(body())>(fail_internally(error.what()));
  } catch (...) {
    return failed_as<decltype(body())>(fail_internally("an unknown exception"));
  }
#else
  return body();
#endif
}

// Runs `body`, which gives a Result<T>, on what `find` makes of the handle.
template <class T, class Find, class Body>
T with_handle(const Find& find, uint32_t handle, const Body& body) noexcept {
  return guarded([&] {
    const auto object = find(handle);
    return object ? unwrap<T>(body(*object)) : failed_as<T>(TROUPE_BAD_HANDLE);
  });
}

template <class T = int32_t, class Body>
T with_session(troupe_client handle, const Body& body) noexcept {
  return with_handle<T>(find_session, handle, body);
}

template <class T = int32_t, class Body>
T with_content(troupe_content handle, const Body& body) noexcept {
  return with_handle<T>(find_content, handle, body);
}

}  // namespace troupe::c_api
