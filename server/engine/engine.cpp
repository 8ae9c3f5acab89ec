#include "server/engine/engine.h"

#include <utility>

#include "server/engine/log.h"
#include "server/world/reload.h"
#include "server/world/tick.h"

namespace troupe {
namespace {

void log_script(bool is_error, const std::string& line) {
  log(is_error ? Severity::error : Severity::info, "{}", line);
}

}  // namespace

Engine::Engine(Pack pack, const EngineOptions& options, const StartingState& start,
               const Clocks& now, Transport& transport, StoreQueue& store,
               Authenticator& authenticator)
    : limits_(options.limits),
      cpu_clock_(options.cpu_clock),
      wake_(options.wake),
      wall_clock_(now, start.saved_ms),
      transport_(transport),
      authenticator_(authenticator),
      world_(pack.content, options.seed, options.make_peers != nullptr),
      scripts_(world_, options.script_log ? options.script_log : log_script),
      batcher_(world_, store, limits_),
      peers_(options.make_peers ? options.make_peers(*this) : std::make_unique<Peers>()),
      registry_(world_, batcher_, *peers_, limits_),
      fairness_(limits_),
      sessions_(world_, batcher_, fairness_, transport, limits_, statistics_),
      bans_(world_, batcher_, *peers_, registry_, sessions_, start.bans),
      sweeper_(world_, batcher_, start.needs_sweep),
      registrar_(world_, batcher_, *peers_, registry_, sessions_, bans_, sweeper_, limits_),
      logins_(world_, batcher_, *peers_, registry_, sessions_, fairness_, bans_, registrar_,
              authenticator),
      dispatch_(world_, batcher_, sessions_, logins_, fairness_, limits_, cpu_clock_, statistics_),
      residents_(world_, options.crowd),
      publisher_(world_, batcher_, fairness_, std::move(pack), world_.random.next()),
      tasks_(world_, batcher_, cpu_clock_) {
  world_.now = wall_clock_.read(now);
  // A node loads each zone, and its NPCs, when it has claimed it.
  if (!world_.sharing.is_on) restore_zones(world_, start);
  scripts_.load();
  populate();
  if (world_.sharing.is_on) return;
  for (const std::string& name : start.npcs) {
    registry_.find(name, [this, name](const Result<CharacterPtr>& npc) {
      if (!npc) {
        log(Severity::error, "cannot load the NPC {}: {}", name, npc.error().message);
      } else if (!(*npc)->presence) {
        enter_world(world_, **npc);
      }
    });
  }
}

void Engine::catch_up(const Clocks& now) {
  const bool begins_tick = !std::exchange(has_begun_tick_, true);
  world_.now = wall_clock_.read(now);
  if (begins_tick) {
    scripts_.begin_tick();
    begin_tick(world_, world_.now);
    sessions_.remove_leavers();
    bans_.date();
    tasks_.begin_tick();
  }
  batcher_.catch_up();
  if (begins_tick) peers_->begin_tick();
  switch_when_ready();
  tasks_.run(stopping_);
  registrar_.tick();
}

void Engine::attend(const Clocks& now) {
  // Whatever is refused tries again, and ticks set the pace of that.
  if (batcher_.progress().failure) return;
  catch_up(now);
  batcher_.seal();
  sessions_.send_stored();
  transport_.flush();
  if (batcher_.has_due_callback()) wake_();
}

void Engine::tick(const Clocks& now) {
  catch_up(now);
  has_begun_tick_ = false;
  fairness_.begin_tick(world_.now.steady_ms, batcher_.committed());
  sweeper_.tick();
  authenticator_.poll();
  transport_.poll(sessions_);
  if (stopping_) send_everyone_away();
  dispatch_.run();
  sessions_.drop_failed();
  const Meter results(world_, cpu_clock_);
  finish_tick(world_);
  dispatch_.charge_for(results.deeds());
  // After it, so that no idle tick shows between one line of a routine and the next.
  residents_.step();
  peers_->end_tick();

  batcher_.seal();
  publisher_.publish(sessions_);
  sessions_.keep_notices_of_lingerers();
  forget_news(world_);
  sessions_.flush();
  transport_.flush();
  if (world_.tick % ticks_per_second == 0) registry_.evict_clean();
  if (batcher_.has_due_callback()) wake_();
}

bool Engine::post(Task task, TaskQueue::Kind kind) {
  if (!tasks_.post(kind, [this, task = std::move(task)] { task(*this); })) return false;
  wake_();
  return true;
}

// The server runs one content, and a frame can be read only with the content that it was made for.
// So play goes on only if the players have the new one before the server takes it up.
void Engine::switch_pack(Pack pack) {
  if (!publisher_.next_pack()) switch_by_ms_ = world_.now.steady_ms + limits_.reload_wait_ms;
  const bool is_new = pack.whole_hash != publisher_.pack().whole_hash;
  publisher_.set_next_pack(is_new ? std::optional(std::move(pack)) : std::nullopt);
  switch_when_ready();
}

void Engine::after_switch(std::function<void()> callback) {
  publisher_.next_pack() ? after_switch_.push_back(std::move(callback)) : callback();
}

void Engine::switch_when_ready() {
  if (publisher_.next_pack()) {
    const bool waits = !stopping_ && world_.now.steady_ms < switch_by_ms_;
    if (waits && !publisher_.has_sent_next_pack(sessions_)) return;
    if (!peers_->prepare_for(*publisher_.next_pack()->content)) return;
    put_in_force(*publisher_.next_pack());
  }
  for (const auto& callback : std::exchange(after_switch_, {})) callback();
}

void Engine::put_in_force(Pack pack) {
  ++statistics_.reloads;
  logins_.send_away_too_old(*pack.content);
  std::vector<Character*> characters = registry_.in_memory();
  for (Character* resident : residents_.characters()) characters.push_back(resident);
  scripts_.detach();
  switch_content(world_, pack.content, characters);
  scripts_.load();
  populate();
  publisher_.set_pack(std::move(pack));
}

void Engine::populate() {
  residents_.populate();
  registry_.reserve_names(residents_.names());
}

void Engine::begin_shutdown() {
  stopping_ = true;
}

void Engine::send_everyone_away() {
  const Refusal why{Error::shutting_down, "The server is stopping."};
  for (auto& [connection, session] : sessions_.all()) sessions_.close(session, why, true);
  for (Character* character : registry_.in_memory()) sessions_.expel(*character, why, true);
  stopped_playing_ = true;
}

bool Engine::has_stopped() {
  return stopped_playing_ && batcher_.is_clean() && sessions_.all().empty() && !peers_->has_loans();
}

}  // namespace troupe
