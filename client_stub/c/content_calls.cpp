// The calls that make and read a troupe_content.

#include <algorithm>

#include "client_stub/c/boundary.h"
#include "client_stub/c/views.h"
#include "shared/wire/content_codec.h"

using namespace troupe;
using namespace troupe::c_api;

namespace {

Result<uint32_t> hold(const Pack& pack) {
  return add_handle(std::make_shared<HeldContent>(HeldContent{.pack = pack}));
}

Result<uint32_t> load(const uint8_t* bytes, size_t size) {
  TROUPE_TRY(check_buffer(bytes, size, "bytes"));
  if (size > max_compiled_content_bytes) {
    return refuse(Error::too_large, "The content has {} bytes; the most is {}.", size,
                  max_compiled_content_bytes);
  }
  return decode_content(Bytes(bytes, bytes + size)).and_then(hold);
}

}  // namespace

troupe_content troupe_client_content(troupe_client client) {
  return with_session<troupe_content>(client, [](Session& session) -> Result<uint32_t> {
    TROUPE_TRY(session.require_world());
    return hold(*session.client().pack());
  });
}

troupe_content troupe_content_load(const void* bytes, size_t size) {
  return guarded([&] { return unwrap(load(static_cast<const uint8_t*>(bytes), size)); });
}

int32_t troupe_content_save(troupe_content content, void* buffer, size_t capacity) {
  return with_content(content, [&](HeldContent& held) -> Result<int32_t> {
    TROUPE_TRY(check_buffer(buffer, capacity, "buffer"));
    const Bytes& bytes = *held.pack.compiled;
    if (capacity >= bytes.size()) {
      std::copy(bytes.begin(), bytes.end(), static_cast<uint8_t*>(buffer));
    }
    return static_cast<int32_t>(bytes.size());
  });
}

int32_t troupe_content_destroy(troupe_content content) {
  return with_content(content, [&](HeldContent& /*held*/) {
    remove_handle(content);
    return TROUPE_OK;
  });
}

const char* troupe_content_read(troupe_content content, const char* view,
                                const char* arguments_json) {
  return with_content<const char*>(content, [&](HeldContent& held) -> Result<const char*> {
    TROUPE_TRY(text_argument(view, "view", max_view_bytes));
    Result<std::string> json = read_view(held.pack, view, arguments_json);
    TROUPE_TRY(json);
    held.answer = std::move(*json);
    return held.answer.c_str();
  });
}
