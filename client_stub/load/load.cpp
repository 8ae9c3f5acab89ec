#include "client_stub/load/load.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>
#include <utility>

#include "client_stub/load/casting.h"
#include "client_stub/load/report.h"
#include "shared/core/utf8.h"
#include "shared/net/descriptors.h"

namespace troupe::load {
namespace {

// Bots take turns through the tick, so that the server's input is spread as real players' is.
constexpr size_t passes_per_tick = 5;
constexpr int64_t pass_ms = tick_ms / passes_per_tick;
constexpr size_t deriving_bots = 50;
constexpr size_t max_joining = 250;
// One hostile bot in so many logs in again and again. The rest are vandals.
constexpr size_t hostile_per_churner = 6;
constexpr uint64_t spare_descriptors = 16;
// Without one more bot getting in.
constexpr int64_t join_patience_ms = 30'000;
constexpr int64_t leave_patience_ms = 3000;

// One line on a terminal, rewritten each second. In a pipe it is silent.
class Progress {
 public:
  bool is_due() const { return on_terminal_ && Connection::now_ms() >= next_ms_; }
  void show(std::string_view text) {
    next_ms_ = Connection::now_ms() + 1000;
    fmt::print(stderr, "\r{}\033[K", text);
  }
  void clear() const {
    if (on_terminal_) fmt::print(stderr, "\r\033[K");
  }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) == 1;
  int64_t next_ms_ = 0;
};

class Swarm {
 public:
  Swarm(const Credentials& credentials, const LoadOptions& options)
      : credentials_(credentials), options_(options) {}

  Result<> join() {
    const auto wanted = static_cast<size_t>(options_.bots);
    bots_.reserve(wanted);
    int64_t progressed_ms = Connection::now_ms();
    for (size_t joined = 0; joined < wanted;) {
      // The first comes alone, and the rest share the content that it downloads.
      const size_t allowed = joined == 0 ? 1 : std::min(wanted, joined + max_joining);
      while (bots_.size() < allowed) TROUPE_TRY(add_bot());
      pass();
      for (; joined < bots_.size() && bots_[joined].client().counters().joins > 0; ++joined)
        progressed_ms = Connection::now_ms();
      if (joined < bots_.size()) TROUPE_TRY(check_joining(joined, progressed_ms));
      if (progress_.is_due()) progress_.show(fmt::format("joined {} of {}", joined, wanted));
    }
    TROUPE_TRY(cast_habits(innocents(), options_));
    for (size_t number = innocents().size(), vandals = 0; number < wanted; ++number) {
      if (!churns(number)) bots_[number].set_habit(make_vandal(vandals++));
    }
    cast_ = true;
    return {};
  }

  Measurement play(std::string_view phase, int32_t seconds) {
    tally_ = tally_.afresh();
    hostile_ = hostile_.afresh();
    busy_ms_ = 0;
    const int64_t start_ms = Connection::now_ms();
    int64_t elapsed_ms = 0;
    for (; elapsed_ms < seconds * int64_t{1000}; elapsed_ms = Connection::now_ms() - start_ms) {
      pass();
      if (!progress_.is_due()) continue;
      progress_.show(fmt::format("{}: {} of {} s, {} connected", phase, elapsed_ms / 1000, seconds,
                                 health_of(innocents()).connected));
    }
    progress_.clear();
    return {tally_, {}, hostile_, elapsed_ms, busy_ms_};
  }

  // So that a bot which is between two nodes as the time ends is not taken for lost.
  Health settle() {
    cast_ = false;
    for (Bot& bot : bots_) bot.set_habit(nullptr);
    const int64_t deadline_ms = Connection::now_ms() + leave_patience_ms;
    const auto is_settled = [](const Bot& bot) {
      return bot.failure() || (bot.is_playing() && bot.client().unanswered() == 0);
    };
    while (!std::ranges::all_of(innocents(), is_settled) && Connection::now_ms() < deadline_ms)
      pass();
    return health_of(innocents());
  }

  // Or else their characters would linger, and crowd the next run.
  void leave() {
    progress_.clear();
    cast_ = false;
    for (Bot& bot : bots_) bot.quit();
    const int64_t deadline_ms = Connection::now_ms() + leave_patience_ms;
    const auto is_playing = [](const Bot& bot) { return bot.is_playing(); };
    while (std::any_of(bots_.begin(), bots_.end(), is_playing) &&
           Connection::now_ms() < deadline_ms) {
      pass();
    }
  }

 private:
  size_t first_hostile() const { return options_.bots - options_.hostile_bots(); }
  std::span<Bot> innocents() { return std::span(bots_).first(first_hostile()); }
  bool churns(size_t number) const {
    return number >= first_hostile() && (number - first_hostile() + 1) % hostile_per_churner == 0;
  }

  ConnectionOptions next_login() {
    ConnectionOptions options = credentials_(logins_++);
    options.datagrams = options_.datagrams;
    options.client.create = Creation{.template_key = options_.template_key()};
    options.client.replica = {.history_ticks = 0, .max_events = 0, .max_changes = 0};
    return options;
  }

  // It hangs up, leaving its character to linger, and makes another with no content cached.
  void churn(Bot& bot) {
    if (!bot.is_playing() && !bot.failure()) return;
    hostile_.logins += bot.is_playing() ? 1 : 0;
    if (Result<Bot> next = Bot::open(*loop_, next_login(), Diligence::replicates))
      std::swap(bot, *next);
  }

  Result<> add_bot() {
    ConnectionOptions options = next_login();
    if (!bots_.empty()) options.client.pack = bots_.front().client().pack();
    Result<Bot> bot = Bot::open(*loop_, std::move(options), diligence_of(bots_.size()));
    TROUPE_TRY(bot);
    bots_.push_back(std::move(*bot));
    return {};
  }

  // A merchant has to find its partner, and a vandal its victim.
  Diligence diligence_of(size_t number) const {
    if (number >= first_hostile()) return Diligence::replicates;
    if (number < deriving_bots) return Diligence::derives;
    if (std::cmp_less(number, options_.replicas)) return Diligence::replicates;
    return options_.scenario == "economy" ? Diligence::skims_once_settled : Diligence::skims;
  }

  Result<> check_joining(size_t number, int64_t progressed_ms) const {
    if (const std::optional<Refusal> failure = bots_[number].failure()) {
      return refuse(failure->code, "Bot {} of {} could not join: {}", number + 1, options_.bots,
                    failure->message);
    }
    if (Connection::now_ms() - progressed_ms < join_patience_ms) return {};
    return refuse(Error::timed_out, "Bot {} of {} has not got in after {} s.", number + 1,
                  options_.bots, join_patience_ms / 1000);
  }

  // A pass that comes late makes up for the turns that were missed.
  void pass() {
    const int64_t start_ms = Connection::now_ms();
    const auto slice = static_cast<size_t>(start_ms / pass_ms);
    const size_t turns = slice - std::exchange(last_slice_, slice);
    loop_->wait(0);
    for (size_t number = 0; number < bots_.size(); ++number) {
      const bool turn = (slice + number) % passes_per_tick < turns;
      bots_[number].service(turn, number < first_hostile() ? tally_ : hostile_);
      if (cast_ && churns(number)) churn(bots_[number]);
    }
    const int64_t end_ms = Connection::now_ms();
    busy_ms_ += end_ms - start_ms;
    const int64_t next_ms = static_cast<int64_t>(slice + 1) * pass_ms;
    std::this_thread::sleep_for(std::chrono::milliseconds(next_ms - end_ms));
  }

  const Credentials& credentials_;
  const LoadOptions& options_;
  std::unique_ptr<StreamLoop> loop_ = make_stream_loop();
  std::vector<Bot> bots_;
  size_t logins_ = 0;
  bool cast_ = false;  // from when all have joined until they leave
  Tally tally_;
  Tally hostile_;
  size_t last_slice_ = 0;
  int64_t busy_ms_ = 0;
  Progress progress_;
};

Result<> check_descriptors(const LoadOptions& options) {
  const uint64_t limit = raise_descriptor_limit();
  const uint64_t needed = uint64_t{options.datagrams ? 2U : 1U} * options.bots + spare_descriptors;
  if (needed <= limit) return {};
  return refuse(Error::bad_request, "{} bots need {} open files, and `ulimit -Hn` allows {}.",
                options.bots, needed, limit);
}

}  // namespace

int run_load(const Credentials& credentials, const LoadOptions& options) {
  Swarm swarm(credentials, options);
  const Result<> joined = check_descriptors(options).and_then([&] { return swarm.join(); });
  if (!joined) {
    swarm.leave();
    fmt::print(stderr, "troupe-bots: {}\n", printable(joined.error().message, 500));
    return 1;
  }
  swarm.play("warming up", options.warm_up_seconds);
  fmt::print(stderr, "measuring\n");
  Measurement measurement = swarm.play("running", options.seconds);
  measurement.health = swarm.settle();
  print_report(options, measurement);
  std::fflush(stdout);
  swarm.leave();
  return measurement.health.dropped == 0 && measurement.health.mismatches == 0 ? 0 : 1;
}

}  // namespace troupe::load
