#include "server/cluster/membership.h"

#include <chrono>
#include <thread>

#include "server/engine/log.h"
#include "shared/core/utf8.h"
#include "shared/wire/content_codec.h"

namespace troupe {

Result<Membership> join_cluster(Writer& writer, Queries& queries, const Node& self,
                                const Pack& own) {
  Written<ClusterView> view = writer.beat(self);
  // Such as for the locks of a paused process that had this name.
  for (int tries = 1; !view && view.error().kind == WriteFailure::Kind::retry && tries < 3; ++tries)
    view = writer.beat(self);
  if (!view) return Refused(Refusal{Error::storage_unavailable, view.error().message});
  Membership joined{std::move(*view), own};
  if (cluster::Cluster::follows_stored_pack(self.name, joined.view) &&
      joined.view.pack_hash != own.whole_hash) {
    const Result<Pack> stored = queries.shared_pack().and_then([](const std::string& compiled) {
      return decode_server_content({compiled.begin(), compiled.end()});
    });
    TROUPE_TRY(stored);
    log(Severity::warning,
        "the other nodes run other content, so this one does too; a reload changes it for all");
    joined.pack = *stored;
  }
  for (const Node& other : joined.view.nodes) {
    if (other.name != self.name && other.address == self.address && other.silent_ms < lease_ms)
      log(Severity::warning,
          "advertise: the node {} has the address {} too, and a client that is "
          "sent there can reach only one",
          other.name, self.address);
  }
  for (const std::string& zone : self.preferred_zones) {
    const ZoneDef* def = joined.pack.content->zones.get(zone);
    if (def == nullptr || def->instanced)
      log(Severity::warning, "zones: the content has no zone \"{}\" that is not instanced",
          printable(zone));
  }
  return joined;
}

void leave_cluster(StoreQueue& queue) {
  using namespace std::chrono;
  const auto has_left = std::make_shared<std::atomic<bool>>();
  queue.call<bool>(
      [has_left](Directory& directory) {
        return directory.leave().map([&] { return *has_left = true; });
      },
      [](const Result<bool>&) {});
  const auto deadline = steady_clock::now() + milliseconds(400);
  while (!*has_left && steady_clock::now() < deadline) std::this_thread::sleep_for(milliseconds(2));
}

}  // namespace troupe
