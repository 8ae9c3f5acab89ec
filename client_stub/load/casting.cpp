#include "client_stub/load/casting.h"

#include <algorithm>

#include "shared/core/geometry.h"
#include "shared/core/random.h"

namespace troupe::load {
namespace {

const Vec3& position_of(const Bot& bot) {
  return own_state(bot.client()).motion.position;
}

// Each pairs with the nearest that is still free, and they meet half way.
void cast_merchants(std::span<Bot> bots, Random& seeds) {
  std::vector<std::pair<Bot*, Vec3>> free;
  for (Bot& bot : bots) free.emplace_back(&bot, position_of(bot));
  while (free.size() >= 2) {
    Bot& one = *free.back().first;
    const Vec3 here = free.back().second;
    free.pop_back();
    const auto nearest =
        std::min_element(free.begin(), free.end(), [&](const auto& a, const auto& b) {
          return ground_distance_squared(here, a.second) < ground_distance_squared(here, b.second);
        });
    const auto [other, there] = *nearest;
    free.erase(nearest);
    const Vec3 meeting{(here.x + there.x) / 2, here.y, (here.z + there.z) / 2};
    one.set_habit(make_merchant(seeds.next(), other->client().replica().self(), meeting));
    other->set_habit(make_merchant(seeds.next(), one.client().replica().self(), meeting));
  }
  if (!free.empty()) free.front().first->set_habit(make_merchant(seeds.next(), {}, {}));
}

// They keep to the square that the template scatters them over, so the density holds.
void cast_wanderers(std::span<Bot> bots, const LoadOptions& options, Random& seeds) {
  const auto make = options.scenario == "commute" ? make_commuter : make_wanderer;
  for (Bot& bot : bots) {
    const Replica& replica = bot.client().replica();
    const Content& content = *replica.content();
    const Result<const TemplateDef*> origin = find_template(content, options.template_key());
    if (!origin) continue;  // a reload has removed it
    bot.set_habit(make(seeds.next(), {content.zones[replica.zone()].spawn, (*origin)->scatter_mm}));
  }
}

}  // namespace

Result<> cast_habits(std::span<Bot> bots, const LoadOptions& options) {
  if (options.scenario == "commute" && doors_of(bots.front().client()).empty())
    return refuse(Error::not_found, "The scenario commute needs a door in the bots' zone.");
  Random seeds(options.seed);
  const std::span<Bot> active = bots.first(bots.size() * options.active_percent / 100);
  if (options.scenario == "economy") {
    cast_merchants(active, seeds);
  } else {
    cast_wanderers(active, options, seeds);
  }
  return {};
}

}  // namespace troupe::load
