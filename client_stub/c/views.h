#pragma once

#include <string>
#include <string_view>

#include "client_stub/c/session.h"

// The JSON that the C calls give. `arguments_json` may be NULL.
namespace troupe::c_api {

inline constexpr size_t max_view_bytes = 64;

std::string poll(Session& session);
Result<std::string> read_view(Session& session, std::string_view view, const char* arguments_json);
// `zone` is for when the arguments name none.
Result<std::string> read_view(const Pack& pack, std::string_view view, const char* arguments_json,
                              Ref<ZoneDef> zone = {});

}  // namespace troupe::c_api
