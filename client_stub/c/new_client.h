#pragma once

#include <memory>
#include <utility>

#include "client_stub/c/boundary.h"
#include "client_stub/c/options.h"
#include "client_stub/c/session.h"

namespace troupe::c_api {

// The common part of troupe_client_create and troupe_client_connect. `make` turns Options into a
// Result of a shared Session.
template <class Make>
troupe_client new_client(const char* options_json, SocketOwner owner, troupe_content cached,
                         const Make& make) noexcept {
  return guarded([&]() -> troupe_client {
    const std::shared_ptr<HeldContent> content = cached != 0 ? find_content(cached) : nullptr;
    if (cached != 0 && !content) return 0;
    Result<Options> options = parse_options(options_json, owner);
    if (!options) return failed_as<troupe_client>(fail(options.error()));
    if (content) options->client.pack = content->pack;
    const Result<std::shared_ptr<Session>> session = make(std::move(*options));
    return session ? unwrap(add_handle(*session)) : failed_as<troupe_client>(fail(session.error()));
  });
}

}  // namespace troupe::c_api
