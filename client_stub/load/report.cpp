#include "client_stub/load/report.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace troupe::load {
namespace {

using Json = nlohmann::ordered_json;

struct Line {
  const char* key;
  const char* label;
  Json value;
};

// To three decimals, and 0 where there is nothing to divide by.
template <class Amount, class Base>
double ratio(Amount amount, Base base) {
  if (base <= 0) return 0;
  return std::round(1000 * static_cast<double>(amount) / static_cast<double>(base)) / 1000;
}

int64_t percentile(const std::map<int64_t, uint64_t>& counts, uint64_t percent) {
  uint64_t total = 0;
  for (const auto& [value, count] : counts) total += count;
  uint64_t seen = 0;
  for (const auto& [value, count] : counts) {
    seen += count;
    if (seen * 100 >= total * percent) return value;
  }
  return 0;
}

double percent_over(const std::map<int64_t, uint64_t>& counts, int64_t bound) {
  uint64_t total = 0;
  uint64_t over = 0;
  for (const auto& [value, count] : counts) {
    total += count;
    over += value > bound ? count : 0;
  }
  return ratio(100 * over, total);
}

std::vector<Line> lines_of(const LoadOptions& options, const Measurement& measurement) {
  const Tally& tally = measurement.tally;
  const Health& health = measurement.health;
  const double seconds = ratio(measurement.elapsed_ms, 1000);
  const double client_seconds = seconds * (options.bots - options.hostile_bots());
  int64_t ticks = 0;
  int64_t ticked_ms = 0;
  for (const auto& [boot, count] : tally.ticks) {
    ticks += count.latest.tick - count.first.tick;
    ticked_ms += count.latest.at_ms - count.first.at_ms;
  }
  const double tick_rate = ratio(1000 * ticks, ticked_ms);
  const double moving = ratio(tally.visible_moving, tally.views_sampled);
  std::vector<Line> lines = {
      {"scenario", "Scenario", options.scenario},
      {"seconds", "Seconds measured", seconds},
      {"connected", "Bots connected", health.connected},
      {"dropped", "Bots that lost their connection", health.dropped},
      {"hand_offs", "Moves to another node", health.hand_offs},
      {"unanswered", "Commands never answered", health.unanswered},
      {"on_datagrams", "Bots on datagrams", health.on_datagrams},
      {"replicas", "Bots with a full replica", health.replicas},
      {"ticks_per_second", "Server ticks a second", tick_rate},
      {"visible", "Others in view", ratio(tally.visible, tally.views_sampled)},
      {"visible_moving", "Of those, moving", moving},
      {"bytes_per_client_second", "Bytes to a client, a second",
       ratio(tally.bytes_received, client_seconds)},
      {"bytes_per_mover_tick", "Bytes for a visible mover, a tick",
       ratio(tally.bytes_received, client_seconds * tick_rate * moving)},
      {"packets_per_client_second", "Packets to a client, a second",
       ratio(tally.reads, client_seconds)},
      {"sent_bytes_per_client_second", "Bytes from a client, a second",
       ratio(tally.bytes_sent, client_seconds)},
      {"sent_packets_per_client_second", "Packets from a client, a second",
       ratio(tally.writes, client_seconds)},
      {"item_operations_per_second", "Item operations a second",
       ratio(tally.item_operations, seconds)},
      {"item_operations", "Item operations since joining", health.item_operations},
      {"trades", "Trades completed", tally.trades},
      {"command_ms_p50", "Command to durable reply, median ms",
       percentile(tally.durable_reply_ms, 50)},
      {"command_ms_p99", "Command to durable reply, p99 ms",
       percentile(tally.durable_reply_ms, 99)},
      {"late_frames_percent", "Frames over 100 ms late, %", percent_over(tally.frame_late_ms, 100)},
      {"frame_late_ms_max", "The latest, ms", percentile(tally.frame_late_ms, 100)},
      {"refusals", "Refusals", tally.refusals},
      {"derived", "Looks derived", tally.derived},
      {"hashes_checked", "State hashes checked", health.hashes_checked},
      {"mismatches", "State hashes failed", health.mismatches},
      {"load_busy_percent", "Time that the bots were busy, %",
       std::lround(ratio(100 * measurement.busy_ms, measurement.elapsed_ms))},
      {"skipped_ticks", "Ticks that a bot was too late to play", tally.skipped_ticks},
  };
  if (options.scenario == "commute") {
    lines.insert(
        lines.end(),
        {{"zone_change_ms_p50", "Change of zone, median ms", percentile(tally.zone_change_ms, 50)},
         {"zone_change_ms_p99", "Change of zone, p99 ms", percentile(tally.zone_change_ms, 99)}});
  }
  if (options.scenario != "hostile") return lines;
  const Tally& hostile = measurement.hostile;
  lines.insert(lines.end(),
               {{"hostile_bots", "Hostile bots, left out above", options.hostile_bots()},
                {"hostile_commands_per_second", "Their commands done, a second",
                 ratio(hostile.commands_done, seconds)},
                {"hostile_logins_per_second", "Their new characters, a second",
                 ratio(hostile.logins, seconds)},
                {"hostile_command_ms_p50", "Their durable replies, median ms",
                 percentile(hostile.durable_reply_ms, 50)},
                {"hostile_command_ms_p99", "Their durable replies, p99 ms",
                 percentile(hostile.durable_reply_ms, 99)},
                {"hostile_refusals", "Their refusals", hostile.refusals}});
  return lines;
}

std::string for_people(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{:.1f}", value.get<double>());
  if (!value.is_object()) return value.dump();
  std::string counts;
  for (const auto& entry : value.items()) {
    counts += fmt::format("{}{} {}", counts.empty() ? "" : ", ", entry.value().dump(), entry.key());
  }
  return counts.empty() ? "none" : counts;
}

}  // namespace

Health health_of(std::span<const Bot> bots) {
  Health health;
  for (const Bot& bot : bots) {
    const ReplicaCounters& counters = bot.client().replica().counters();
    health.connected += bot.is_playing() ? 1 : 0;
    const ClientCounters& joined = bot.client().counters();
    health.dropped += !bot.is_playing() || joined.joins > 1 + joined.hand_offs ? 1 : 0;
    health.item_operations += bot.item_operations();
    health.hand_offs += joined.hand_offs;
    health.unanswered += bot.client().unanswered();
    health.on_datagrams += bot.client().is_on_datagrams() ? 1 : 0;
    health.replicas += bot.keeps_replica() ? 1 : 0;
    health.hashes_checked += counters.hashes_checked;
    health.mismatches += counters.mismatches;
  }
  return health;
}

void print_report(const LoadOptions& options, const Measurement& measurement) {
  Json object;
  for (const Line& line : lines_of(options, measurement)) {
    object[line.key] = line.value;
    if (!options.json) fmt::print("{:<40}{}\n", line.label, for_people(line.value));
  }
  if (options.json) fmt::print("{}\n", object.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace troupe::load
