// Reading a pack runs a TOML parser and our checks over text of any shape, and no list of guards
// can promise that this ends, or ends well. So it runs in a process of its own, with bounds on its
// memory and time. The server takes only the compiled result, which it checks as a client would.
#pragma once

#include <atomic>
#include <string>

#include "server/authoring/load.h"

namespace troupe {

// The hidden subcommand that the other process runs.
inline constexpr const char* compile_command = "compile-content";
int run_compile(const std::string& folder);

// Waits for that process. It is ended if `abandon` is set. An empty folder is the built-in pack.
LoadedContent load_content_apart(const std::string& folder, const std::atomic<bool>& abandon);

}  // namespace troupe
