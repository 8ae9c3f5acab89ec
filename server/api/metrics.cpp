#include "server/api/metrics.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <limits>

#include "server/cluster/cluster.h"
#include "server/engine/log.h"
#include "shared/core/version.h"

namespace troupe::api {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricType;

// The counts live in the engine as plain numbers, and become families only when scraped.
class Families {
 public:
  template <class Number>
  void gauge(const char* name, const char* help, Number value,
             std::vector<ClientMetric::Label> labels = {}) {
    ClientMetric& metric = family(name, help, MetricType::Gauge).metric.emplace_back();
    metric.label = std::move(labels);
    metric.gauge.value = static_cast<double>(value);
  }

  template <class Number>
  void counter(const char* name, const char* help, Number value) {
    family(name, help, MetricType::Counter).metric.emplace_back().counter.value =
        static_cast<double>(value);
  }

  void counters(const char* name, const char* help, const char* label,
                const std::map<std::string_view, uint64_t>& values) {
    prometheus::MetricFamily& counted = family(name, help, MetricType::Counter);
    for (const auto& [key, value] : values) {
      ClientMetric& metric = counted.metric.emplace_back();
      metric.label = {{label, std::string(key)}};
      metric.counter.value = static_cast<double>(value);
    }
  }

  using Labels = std::vector<ClientMetric::Label>;
  void gauges(const char* name, const char* help,
              const std::vector<std::pair<Labels, int64_t>>& values) {
    prometheus::MetricFamily& measured = family(name, help, MetricType::Gauge);
    for (const auto& [labels, value] : values) {
      ClientMetric& metric = measured.metric.emplace_back();
      metric.label = labels;
      metric.gauge.value = static_cast<double>(value);
    }
  }

  void script_errors(const char* name, const char* help, const ScriptTotals& totals) {
    prometheus::MetricFamily& counted = family(name, help, MetricType::Counter);
    for (const auto& [place, error] : totals.by_line) {
      ClientMetric& metric = counted.metric.emplace_back();
      metric.label = {{"file", error.file}, {"line", std::to_string(error.line)}};
      metric.counter.value = static_cast<double>(error.count);
    }
  }

  void histogram(const char* name, const char* help, const Durations& durations) {
    ClientMetric::Histogram& out =
        family(name, help, MetricType::Histogram).metric.emplace_back().histogram;
    out.sample_count = durations.count;
    out.sample_sum = static_cast<double>(durations.total_us) / 1e6;
    uint64_t so_far = 0;
    for (size_t index = 0; index < durations.buckets.size(); ++index) {
      so_far += durations.buckets[index];
      const bool last = index == Durations::bounds_us.size();
      out.bucket.push_back({so_far, last ? std::numeric_limits<double>::infinity()
                                         : static_cast<double>(Durations::bounds_us[index]) / 1e6});
    }
  }

  std::string text() const { return prometheus::TextSerializer().Serialize(families_); }

 private:
  prometheus::MetricFamily& family(const char* name, const char* help, MetricType type) {
    families_.push_back({fmt::format("troupe_{}", name), help, type, {}});
    return families_.back();
  }

  std::vector<prometheus::MetricFamily> families_;
};

// A series that first appears at 1 shows no increase, so those that alerts read start at 0.
std::map<std::string_view, uint64_t> with_zeros(std::map<std::string_view, uint64_t> counts,
                                                std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) counts.try_emplace(key, 0);
  return counts;
}

void add_world(Families& out, Engine& engine) {
  const Statistics& counts = engine.statistics();
  out.gauge("build_info", "The version, and the hash of the content in force.", 1,
            {{"version", std::string(version())},
             {"content", fmt::format("{:016x}", engine.pack().hash)}});
  out.histogram("tick_seconds", "Time spent in each tick, of the 0.05 it has.", counts.ticks);
  out.histogram("tick_cpu_seconds", "CPU time of a tick, and of the work since the one before.",
                counts.tick_cpu);
  out.gauge("players", "Characters that a connection is playing.", engine.sessions().players());
  out.gauge("characters", "Characters in the world, residents and NPCs too.",
            engine.world().present.size());
  size_t piles = 0;
  for (const auto& [id, zone] : engine.world().zones) piles += zone.ground.size();
  out.gauge("ground_items", "Items on the ground.", piles);
  out.counters("commands_total", "Commands from clients.", "result",
               with_zeros(counts.commands, {"ok", "rate_limited", "storage_unavailable"}));
  out.counter("slowed_total", "Commands and logins that waited because of what they had cost.",
              counts.slowed);
  out.counter("snapshots_requested_total",
              "Snapshots that clients asked for, as after a failed state hash.",
              counts.snapshots_requested);
  out.counter("log_lines_dropped_total", "Log lines lost because stderr was slow.",
              dropped_log_lines());
}

void add_scripts(Families& out, Engine& engine) {
  const ScriptTotals& totals = engine.scripts().totals();
  out.counter("script_calls_total", "Hooks, commands and timers that have run.", totals.calls);
  out.counter("script_seconds_total", "Time spent in them, with their ops.",
              static_cast<double>(totals.time_ns) / 1e9);
  out.counter("script_errors_total", "Mistakes in scripts.", totals.errors);
  out.script_errors("script_line_errors_total", "The same, by where they were.", totals);
  out.counter("script_ticks_over_budget_total", "Ticks in which scripts used all of their budget.",
              totals.ticks_over_budget);
  out.gauge("creatures", "Characters that were spawned.", engine.world().creatures.size());
  out.gauge("instances", "Open copies of instanced zones.", engine.world().instances.size());
}

void add_cluster(Families& out, const cluster::Cluster& cluster) {
  std::vector<std::pair<Families::Labels, int64_t>> players;
  std::vector<std::pair<Families::Labels, int64_t>> zones;
  for (const Node& node : cluster.roster().view().nodes) {
    if (node.silent_ms >= lease_ms) continue;
    players.push_back({{{"node", node.name}}, node.players});
    for (const std::string& zone : node.zones)
      zones.push_back({{{"zone", zone}, {"node", node.name}}, 1});
  }
  out.gauge("node_info", "The name of this node.", 1, {{"node", cluster.roster().own_name()}});
  out.gauge("draining", "1 once this node has been told to drain.", cluster.is_draining() ? 1 : 0);
  out.gauge("nodes", "Nodes whose leases hold, as this one last heard.", players.size());
  out.gauges("node_players", "The players of each.", players);
  out.gauges("zone_node", "1 for each zone that is not instanced, with the node that serves it.",
             zones);
}

void add_network(Families& out, Engine& engine, const GamePort::Counts& port) {
  const auto& [sockets, datagrams] = port;
  const Statistics& counts = engine.statistics();
  out.gauge("connections", "Connections to the game port.", engine.sessions().all().size());
  out.counter("received_bytes_total", "Payload from clients.", counts.received_bytes);
  out.counter("sent_bytes_total", "Payload to clients.", counts.sent_bytes);
  out.counter("writes_total",
              "Writes to clients: one for each tick or commit that has news for one.",
              counts.writes);
  out.gauge("datagram_connections", "Connections whose frames go by UDP.", datagrams.open);
  out.counters(
      "datagrams_total", "UDP datagrams on the game port.", "fate",
      {{"sent", datagrams.sent}, {"received", datagrams.received}, {"dropped", datagrams.dropped}});
  out.counters("disconnects_total", "Connections that ended.", "reason",
               with_zeros(counts.disconnects, {"quit", "dropped", "too_slow", "server_full"}));
  out.counters("handshakes_failed_total", "Connections that never got as far as the protocol.",
               "reason",
               {{"invalid", sockets.handshakes_failed},
                {"timed_out", sockets.handshakes_timed_out},
                {"over_limit", sockets.handshakes_over_limit},
                {"accept", sockets.accepts_failed}});
}

void add_storage(Families& out, const StoreProgress& store, const BackupStatus& backups) {
  out.histogram("commit_seconds", "Time of each group commit.", store.commits);
  out.counter("commit_failures_total", "Commits that failed, and were kept to retry.",
              store.failed_commits);
  out.gauge("store_failing", "1 from a failed commit until one succeeds.", store.failure ? 1 : 0);
  out.gauge("store_queue_operations", "Operations waiting for the disk.", store.waiting_operations);
  out.gauge("wal_bytes", "Size of the database's write-ahead log.", store.wal_bytes);
  out.gauge("backup_interval_seconds", "Time between scheduled backups, or 0 for none.",
            backups.interval_s);
  out.gauge("backup_timestamp_seconds", "When the newest scheduled backup was made.",
            backups.newest_s.load());
  out.counter("backup_failures_total", "Scheduled backups that failed.", backups.failures.load());
}

}  // namespace

Job report_metrics(GamePort& port, const BackupStatus& backups) {
  return [&port, &backups](Engine& engine, const Respond& respond) {
    Families families;
    add_world(families, engine);
    add_scripts(families, engine);
    if (const auto* cluster = cluster::Cluster::of(engine)) add_cluster(families, *cluster);
    add_network(families, engine, port.counts());
    add_storage(families, engine.batcher().progress(), backups);
    respond({.body = families.text(), .content_type = "text/plain; version=0.0.4; charset=utf-8"});
  };
}

}  // namespace troupe::api
