#pragma once

#include <filesystem>

#include "server/store/store.h"

namespace troupe::postgres {

// See migrate_to_postgres(). A failure is thrown.
AuditReport copy_world(const std::filesystem::path& data_folder, const std::string& url);

}  // namespace troupe::postgres
