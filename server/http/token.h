#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "shared/core/result.h"

namespace troupe::http {

inline constexpr std::string_view token_file_name = "admin.token";

// `configured` unless that is empty. Otherwise the one in the data folder, made if there is none.
Result<std::string> find_or_make_token(std::string_view configured,
                                       const std::filesystem::path& data_folder);

// The token in an Authorization header, or nothing.
std::string_view bearer_token(std::string_view authorization);

}  // namespace troupe::http
