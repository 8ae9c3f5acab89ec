#include "server/engine/staff_log.h"

#include <nlohmann/json.hpp>

#include "server/world/transaction.h"

namespace troupe {

void record_action(World& world, const Cause& cause, const Character* about, Details details) {
  auto data = nlohmann::ordered_json::object();
  for (const auto& [name, text] : details) {
    if (!text.empty()) data[name] = text;
  }
  record_event(world, cause,
               {.character = about != nullptr ? about->record.id : CharacterId{},
                .field = "staff",
                .key = cause.reason,
                .data = data.dump()});
}

}  // namespace troupe
