#include "server/app/reloader.h"

#include <utility>

#include "server/engine/log.h"

namespace troupe {

LoadedContent load_served_content(const std::string& folder) {
  return folder.empty() ? load_builtin_content() : load_content_folder(folder);
}

void Reloader::poll(Engine& engine) {
  if (!loading_.valid()) {
    if (std::exchange(requested_, false))
      loading_ = std::async(std::launch::async, load_served_content, folder_);
    return;
  }
  if (loading_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  const LoadedContent loaded = loading_.get();
  for (const Diagnostic& error : loaded.errors) log(Severity::error, "{}", describe(error));
  if (!loaded.pack) {
    log(Severity::error, "reload refused, so the content stays as it was");
    return;
  }
  const bool posted = engine.post([pack = *loaded.pack](Engine& running) {
    log(Severity::info, "content reloaded: {:016x}{}", pack.hash,
        pack.hash == running.pack().hash ? ", as before" : "");
    running.switch_pack(pack);
  });
  if (!posted) request();
}

}  // namespace troupe
