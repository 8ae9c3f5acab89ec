#include "server/app/serve.h"

#include <poll.h>
#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <future>
#include <random>
#include <thread>

#include "server/api/api.h"
#include "server/app/backup_schedule.h"
#include "server/app/content_loader.h"
#include "server/app/descriptor_budget.h"
#include "server/app/world_loop.h"
#include "server/cluster/membership.h"
#include "server/http/server.h"
#include "server/http/token.h"
#include "server/store/postgres/postgres_store.h"
#include "shared/core/thread_name.h"
#include "shared/core/version.h"

namespace troupe {
namespace {

using namespace std::chrono;

// With the drain, these keep a stop inside 5 s.
constexpr milliseconds most_saving{3200};
constexpr milliseconds most_draining{2000};  // of those, for a node
constexpr int32_t drain_ms = 500;
constexpr milliseconds most_settling{3000};

std::atomic<bool> stop_signalled;
std::atomic<bool> reload_signalled;
std::atomic<bool> all_saved;

// The last word if a stop has not ended by itself, as when a thread hangs on the disk.
void give_up(int /*signal*/) {
  if (all_saved) std::_Exit(0);
  constexpr std::string_view text =
      "troupe: Stopped without waiting for the disk any longer. Nothing acknowledged is lost.\n";
  // A stalled reader of stderr must not hold it up either.
  pollfd error{STDERR_FILENO, POLLOUT, 0};
  [[maybe_unused]] const bool said =
      poll(&error, 1, 0) == 1 && write(STDERR_FILENO, text.data(), text.size()) > 0;
  std::_Exit(1);
}

void begin_stopping(int /*signal*/) {
  constexpr itimerval deadline{.it_value = {4, 700'000}};
  if (!stop_signalled.exchange(true)) setitimer(ITIMER_REAL, &deadline, nullptr);
}

void catch_signals() {
  std::signal(SIGTERM, begin_stopping);
  std::signal(SIGINT, begin_stopping);
  std::signal(SIGALRM, give_up);
  std::signal(SIGHUP, [](int) { reload_signalled = true; });
  // Each then shows as a failed write, which is handled.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

uint64_t random_seed() {
  std::random_device source;
  return uint64_t{source()} << 32 | source();
}

// Whatever the log's level, and in a form that its reader can parse.
void say_why_stopping(const LogOptions& options, std::string_view prefix, std::string_view text) {
  if (options.json && is_logged(Severity::error)) return write_log(Severity::error, text);
  stop_logging();  // so that this comes after all that is queued
  fmt::print(stderr, "{}{}\n", prefix, text);
}

Result<Pack> load_pack(const Settings& settings) {
  const std::string& folder = settings.content_folder;
  const LoadedContent loaded = load_content_apart(folder, stop_signalled);
  if (loaded.pack) return *loaded.pack;
  for (const Diagnostic& error : loaded.errors) say_why_stopping(settings.log, "", describe(error));
  return refuse(Error::bad_request, "The content in {} has errors, so the server did not start.",
                folder);
}

Result<std::unique_ptr<http::Server>> open_admin_port(const Settings& settings, api::Api& api) {
  const auto extra_time = [wait_ms = settings.limits.reload_wait_ms](const http::Request& request) {
    return milliseconds(request.target.starts_with("/v1/content/reload") ? wait_ms : 0);
  };
  return http::serve({settings.admin, std::bind_front(&api::Api::admits, &api),
                      std::bind_front(&api::Api::handle, &api), api::error_response, extra_time,
                      settings.admin_connections});
}

void announce(const Settings& settings, GamePort& port, const http::Server& admin,
              const Pack& pack) {
  const Listener& listener = port.listener();
  if (!port.why_no_datagrams().empty())
    log(Severity::warning, "the game port takes no UDP, so all play is on the stream: {}",
        port.why_no_datagrams());
  const Endpoint bound = listener.endpoint();
  if (settings.listen.endpoint.host == "::" && bound.host != "::") {
    log(Severity::warning, "this host has no IPv6, so the game port takes IPv4 alone");
  }
  for (const std::string& variable : settings.unknown_variables)
    log(Severity::warning, "{} is not a setting of the server, and is ignored", variable);
  const AuthOptions& auth = settings.auth;
  if (!auth.guests && !auth.has_keys()) {
    log(Severity::warning,
        "nobody can log in: pass --guests, --jwt-secret-file, --jwt-public-key or --jwt-jwks");
  }
  if (auth.guests && !settings.guests && !settings.listen.trusted_proxies.empty())
    log(Severity::warning, "guests are let in through the proxy too; --guests=false forbids them");
  if (auth.jwt_jwks.starts_with("http:"))
    log(Severity::warning, "jwt-jwks is plain HTTP, so whoever can alter it can log in as anyone");
  if (auth.jwt_audience.empty() && auth.has_keys()) {
    log(Severity::warning,
        "jwt-audience is not set, so a token that these keys signed for any other service is "
        "admitted");
  }
  const std::string& node_address = settings.node.address;
  if (!settings.database_url.empty() &&
      (node_address.starts_with("0.0.0.0:") || node_address.starts_with("[::]:")))
    log(Severity::warning, "no client can be redirected to {}; with several nodes, set advertise",
        node_address);
  log(Severity::info, "content {:016x}, data in {}{}", pack.hash, settings.data_folder,
      settings.database_url.empty() ? "" : " and PostgreSQL");
  if (settings.admin_token.empty())
    log(Severity::info, "the admin token is in {}/{}", settings.data_folder, http::token_file_name);
  fmt::print("admin API on http://{}\n", to_string(admin.endpoint()));
  fmt::print("Troupe {} listening on {}\n", version(), to_string(bound));
  if (auth.guests && listener.is_loopback()) {
    const bool tls = !settings.listen.tls_cert_file.empty();
    fmt::print("Join with: troupe-client --server {}{} --character Ann\n", tls ? "tls://" : "",
               to_string(bound));
  }
  std::fflush(stdout);
}

// Once nothing more can be saved, playing on would only widen the gap between memory and the disk.
void run_until_signalled_or_halted(WorldLoop& loop, Engine& engine, api::Reloader& reloader,
                                   BackupSchedule& backups) {
  loop.run_until(engine, [&] {
    if (reload_signalled.exchange(false)) {
      reloader.read([](Engine& running, const LoadedContent& loaded) {
        api::put_in_force(running, loaded, server_cause("reload"));
      });
    }
    reloader.poll(engine);
    backups.tick(engine.world().now);
    return stop_signalled || engine.batcher().progress().halted;
  });
}

// Gives up after that long, or if the store halts.
void tick_until(WorldLoop& loop, Engine& engine, milliseconds most,
                const std::function<bool()>& is_done) {
  const auto deadline = steady_clock::now() + most;
  loop.run_until(engine, [&] {
    return is_done() || engine.batcher().progress().halted || steady_clock::now() >= deadline;
  });
}

Result<> stop(WorldLoop& loop, Engine& engine, GamePort& port) {
  const auto deadline = steady_clock::now() + most_saving;
  auto* cluster = cluster::Cluster::of(engine);
  if (cluster != nullptr && cluster->drain())
    tick_until(loop, engine, most_draining,
               [&] { return cluster->is_drained() && engine.batcher().is_clean(); });
  engine.begin_shutdown();
  do {
    engine.tick(system_clocks());
    std::this_thread::sleep_for(milliseconds(5));
  } while (!engine.has_stopped() && steady_clock::now() < deadline);
  port.drain(drain_ms);
  const StoreProgress& store = engine.batcher().progress();
  if (engine.batcher().is_clean() && !store.halted) {
    if (cluster != nullptr) leave_cluster(engine.batcher().store());
    return {};
  }
  return refuse(Error::storage_unavailable,
                "Stopped without saving the last changes, none of them acknowledged: {}",
                store.failure ? store.failure->message : "the disk did not answer in time.");
}

// Anyone can cause these, so they get a line a second.
auto log_failed_handshakes() {
  return [lines = Allowance(1, 10, system_clocks().steady_ms), unsaid = uint64_t{0}](
             const Peer& peer, std::string_view why) mutable {
    if (!lines.take(system_clocks().steady_ms)) return void(++unsaid);
    const uint64_t more = std::exchange(unsaid, 0);
    log(Severity::warning, "a connection from {} failed to open: {}{}", peer.address, why,
        more > 0 ? fmt::format(" (and {} more since the last such line)", more) : "");
  };
}

std::vector<std::string> read_credentials_again(Listener& listener, Authenticator& authenticator) {
  std::vector<std::string> faults;
  if (const Result<> read = listener.read_certificate_again(); !read)
    faults.push_back(read.error().message + " The old certificate stays in use.");
  if (const Result<> read = authenticator.read_keys_again(); !read)
    faults.push_back(read.error().message + " The old keys stay in use.");
  return faults;
}

// One node that lacks its flag must not put the built-in village in place of everybody's game.
std::function<LoadedContent()> content_reader(const std::string& folder, bool runs_other_content) {
  if (!folder.empty() || !runs_other_content)
    return [folder] { return load_content_apart(folder, stop_signalled); };
  return [] {
    return LoadedContent{
        .errors = {{.message = "this node runs the content of the others, and has no --content "
                               "folder to read; reload on a node that has one"}}};
  };
}

Result<> run(Settings& settings) {
  fit_descriptor_limit(settings);
  settings.listen.on_failed_handshake = log_failed_handshakes();
  Result<Pack> pack = load_pack(settings);
  TROUPE_TRY(pack);
  const auto port = GamePort::open(settings.listen, settings.limits.message_bytes);
  TROUPE_TRY(port);
  Listener& listener = (*port)->listener();
  settings.auth.guests = settings.guests.value_or(listener.is_loopback());
  settings.auth.jwks_copy_file = settings.data_folder + "/jwks.copy";
  settings.auth.warn = [](const std::string& text) { write_log(Severity::warning, text); };
  const auto authenticator = make_authenticator(settings.auth);
  TROUPE_TRY(authenticator);
  settings.store.now_ms = system_clocks().wall_ms;
  settings.store.backup = newest_backup(settings.backups);
  settings.store.warn = [](const std::string& text) { write_log(Severity::error, text); };
  const auto store =
      settings.database_url.empty()
          ? open_store(settings.data_folder, settings.store)
          : open_postgres_store(settings.database_url, settings.data_folder, settings.store);
  TROUPE_TRY(store);
  const auto writer = (*store)->open_writer(settings.node.name);
  TROUPE_TRY(writer);
  WorldLoop loop;
  EngineOptions options{settings.limits, settings.crowd, random_seed(), thread_cpu_us};
  options.wake = loop.waker();
  Node& self = settings.node;
  if (self.address.empty()) self.address = to_string(listener.endpoint());
  if (self.admin.empty()) self.admin = to_string(settings.admin);
  const uint64_t own_hash = pack->whole_hash;
  if (!settings.database_url.empty()) {
    const Result<Membership> joined = join_cluster(**writer, (*store)->queries(), self, *pack);
    TROUPE_TRY(joined);
    pack = joined->pack;
    options.make_peers = [self, view = joined->view](Engine& engine) {
      return std::make_unique<cluster::Cluster>(engine, self, view);
    };
  }
  const Result<StartingState> start = (*store)->queries().starting_state();
  TROUPE_TRY(start);
  const Result<std::string> admin_token =
      http::find_or_make_token(settings.admin_token, settings.data_folder);
  TROUPE_TRY(admin_token);

  (*authenticator)->start_threads();
  StoreQueue queue(**writer, (*store)->queries(), loop.waker());
  queue.start_threads();
  Engine engine(*pack, options, *start, system_clocks(), (*port)->transport(), queue,
                **authenticator);
  api::Reloader reloader(content_reader(settings.content_folder, pack->whole_hash != own_hash),
                         [&] { return read_credentials_again(listener, **authenticator); });
  BackupSchedule backups(settings.data_folder, settings.backups, engine.world().now);
  api::Api api(engine, reloader, *admin_token, start->tokens, self);
  api.add({.method = "GET",
           .path = "/metrics",
           .read = [metrics = api::report_metrics(**port, backups.status())](
                       const api::Call&) { return metrics; },
           .despite_trouble = true,
           .kind = TaskQueue::Kind::probe});
  const auto admin = open_admin_port(settings, api);
  TROUPE_TRY(admin);
  if (auto* cluster = cluster::Cluster::of(engine)) {
    if (settings.admin.port == 0 && self.admin == to_string(settings.admin))
      cluster->set_admin(to_string((*admin)->endpoint()));
    tick_until(loop, engine, most_settling, [&] { return cluster->is_settled(); });
  }
  announce(settings, **port, **admin, *pack);
  run_until_signalled_or_halted(loop, engine, reloader, backups);
  begin_stopping(0);
  TROUPE_TRY(stop(loop, engine, **port));
  all_saved = true;
  log(Severity::info, "saved and stopped");
  return {};
}

}  // namespace

int serve(Settings settings) {
  catch_signals();
  start_logging(settings.log);
  // Not on the main thread, whose name is the process's, which `pkill troupe` and `ps` go by.
  const Result<> ran = std::async(std::launch::async, [&] {
                         name_this_thread("world");
                         return run(settings);
                       }).get();
  if (!ran) say_why_stopping(settings.log, "troupe: ", ran.error().message);
  stop_logging();
  return ran ? 0 : 1;
}

}  // namespace troupe
