#include "server/api/reloader.h"

#include <utility>

#include "server/engine/log.h"
#include "server/engine/staff_log.h"
#include "shared/core/thread_name.h"

namespace troupe::api {

void Reloader::read(Loaded loaded, bool dry_run) {
  waiting_.push_back(std::move(loaded));
  renews_ |= !dry_run && renew_;
}

void Reloader::poll(Engine& engine) {
  if (served_.empty()) {
    if (waiting_.empty()) return;
    served_.swap(waiting_);
    reading_ =
        std::async(std::launch::async,
                   [load = load_, renew = std::exchange(renews_, false) ? renew_ : nullptr] {
                     name_this_thread("content");

                     LoadedContent loaded = load();
                     for (const std::string& fault : renew ? renew() : std::vector<std::string>()) {
                       log(Severity::error, "{}", fault);
                       loaded.warnings.push_back({.message = fault});
                     }
                     return loaded;
                   });
  }
  if (reading_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  const bool posted = engine.post([served = served_, reading = reading_](Engine& running) {
    for (const Loaded& loaded : served) loaded(running, reading.get());
  });
  if (posted) served_.clear();
}

void put_in_force(Engine& engine, const LoadedContent& loaded, const Cause& cause) {
  for (const Diagnostic& error : loaded.errors) log(Severity::error, "{}", describe(error));
  if (!loaded.pack) return log(Severity::error, "reload refused, so the content stays as it was");
  log(Severity::info, "content reloaded: {:016x}{}", loaded.pack->hash,
      loaded.pack->whole_hash == engine.pack().whole_hash ? ", as before" : "");
  record_action(engine.world(), cause, nullptr,
                {{"hash", fmt::format("{:016x}", loaded.pack->hash)}});
  engine.peers().share(*loaded.pack);
  engine.switch_pack(*loaded.pack);
}

}  // namespace troupe::api
