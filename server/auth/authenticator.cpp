// One thread checks signatures, and another fetches keys, so a key server that hangs holds up only
// the logins that need a key which the server lacks.
#include "server/auth/authenticator.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "server/auth/digest.h"
#include "server/auth/key_source.h"
#include "server/auth/token.h"
#include "shared/core/thread_name.h"

namespace troupe {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t min_guest_secret_bytes = 16;
constexpr size_t max_guest_secret_bytes = 256;
// A connection has one, but may close and leave it behind. Those that wait for a key are counted
// apart, so that made-up key ids cannot crowd out the rest.
constexpr size_t max_waiting_checks = 10'000;
// Anyone can name an unknown key, so that causes a fetch only so often.
constexpr std::chrono::seconds between_fetches{5};

Result<std::vector<JwtKey>> read_key_files(const AuthOptions& options) {
  std::vector<JwtKey> all;
  for (const std::string& file : options.jwt_secret_files) {
    const Result<JwtKey> key = read_jwt_secret(file);
    TROUPE_TRY(key);
    all.push_back(*key);
  }
  for (const std::string& file : options.jwt_public_key_files) {
    const Result<std::vector<JwtKey>> keys = read_jwt_public_keys(file);
    TROUPE_TRY(keys);
    all.insert(all.end(), keys->begin(), keys->end());
  }
  return all;
}

class KeyAuthenticator final : public Authenticator {
 public:
  KeyAuthenticator(AuthOptions options, std::vector<JwtKey> of_files, std::vector<JwtKey> of_set)
      : options_(std::move(options)), of_files_(std::move(of_files)), of_set_(std::move(of_set)) {
    publish_keys();
  }

  Result<std::string> guest_account(std::string_view secret) const override {
    if (options_.guests) return account_of_guest(secret);
    return refuse(Error::unauthorized, "Guests are not allowed; --guests admits them.");
  }

  void check_token(std::string token, int64_t now_ms, Checked checked) override {
    const std::lock_guard lock(mutex_);
    Check check{std::move(token), now_ms, std::move(checked)};
    if (!options_.has_keys()) {
      return settle(std::move(check), refuse(Error::unauthorized,
                                             "Tokens need --jwt-secret-file, --jwt-public-key or "
                                             "--jwt-jwks, and the server has none."));
    }
    enqueue(unchecked_, std::move(check));
  }

  void poll() override {
    std::unique_lock lock(mutex_);
    while (!checking_thread_.joinable() && !unchecked_.empty()) check_next(lock);
    const std::vector<std::function<void()>> settled = std::exchange(settled_, {});
    lock.unlock();
    for (const auto& tell : settled) tell();
  }

  void start_threads() override {
    if (!options_.has_keys()) return;
    is_fetching_ = !options_.jwt_jwks.empty();
    checking_thread_ = std::jthread([this](const std::stop_token& stop) {
      name_this_thread("logins");

      std::unique_lock lock(mutex_);
      while (wakeup_.wait(lock, stop, [this] { return !unchecked_.empty(); }) &&
             !stop.stop_requested())
        check_next(lock);
    });
    if (is_fetching_)
      fetching_thread_ = std::jthread([this](const std::stop_token& stop) {
        name_this_thread("keys");
        keep_fetching(stop);
      });
  }

  Result<> read_keys_again() override {
    Result<std::vector<JwtKey>> keys = read_key_files(options_);
    const std::lock_guard lock(mutex_);
    fetch_due_ = Clock::now();
    ++reloads_;
    wakeup_.notify_all();
    TROUPE_TRY(keys);
    of_files_ = std::move(*keys);
    publish_keys();
    return {};
  }

 private:
  struct Check {
    std::string token;
    int64_t now_ms = 0;
    Checked checked;
    bool has_fresh_keys = false;  // they were fetched after it came
  };

  // These and the next are called with the mutex held.
  void publish_keys() {
    TokenPolicy policy{of_files_, options_.jwt_issuer, options_.jwt_audience,
                       options_.jwt_account_claim};
    policy.keys.insert(policy.keys.end(), of_set_.begin(), of_set_.end());
    policy_ = std::make_shared<const TokenPolicy>(std::move(policy));
  }

  void settle(Check check, Result<std::string> account) {
    settled_.emplace_back(std::bind_front(std::move(check.checked), std::move(account)));
  }

  void enqueue(std::deque<Check>& line, Check check) {
    if (line.size() >= max_waiting_checks) {
      return settle(
          std::move(check),
          refuse(Error::rate_limited, "The limit of {} tokens are waiting.", max_waiting_checks));
    }
    line.push_back(std::move(check));
    wakeup_.notify_all();
  }

  void check_next(std::unique_lock<std::mutex>& lock) {
    Check check = std::move(unchecked_.front());
    unchecked_.pop_front();
    const std::shared_ptr<const TokenPolicy> policy = policy_;
    lock.unlock();
    Result<std::string> account = verify_token(check.token, *policy, check.now_ms);
    const bool waits =
        !account && is_fetching_ && !check.has_fresh_keys && lacks_key_for(check.token, *policy);
    lock.lock();
    if (!waits) return settle(std::move(check), std::move(account));
    enqueue(policy == policy_ ? keyless_ : unchecked_, std::move(check));
  }

  void keep_fetching(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    Clock::time_point next_demand;
    while (!stop.stop_requested()) {
      const bool is_demanded = !keyless_.empty();
      const Clock::time_point due = is_demanded ? std::min(fetch_due_, next_demand) : fetch_due_;
      if (Clock::now() < due) {
        wakeup_.wait_until(lock, stop, due, [&, seen = reloads_] {
          return reloads_ != seen || keyless_.empty() == is_demanded;
        });
        continue;
      }
      if (is_demanded) next_demand = Clock::now() + between_fetches;
      fetch(lock, stop);
    }
  }

  void fetch(std::unique_lock<std::mutex>& lock, const std::stop_token& stop) {
    const size_t earlier = keyless_.size();
    const uint64_t reloads = reloads_;
    const bool has_none = of_set_.empty();
    lock.unlock();
    Result<KeySet> set = fetch_key_set(options_.jwt_jwks, options_.jwks_copy_file, stop);
    Result<KeySet> kept = KeySet{};
    if (!set && has_none) kept = read_key_set_copy(options_.jwt_jwks, options_.jwks_copy_file);
    // Once an outage, since it is tried every few seconds.
    if (!set && !was_failing_ && !stop.stop_requested() && options_.warn)
      options_.warn(set.error().message + " The last good keys stay in use.");
    was_failing_ = !set;
    lock.lock();
    if (reloads == reloads_) fetch_due_ = Clock::now() + (set ? set->fresh_for : between_fetches);
    const bool has_news = set || (kept && !kept->keys.empty());
    if (has_news) {
      of_set_ = std::move(set ? set->keys : kept->keys);
      publish_keys();
    }
    for (size_t index = 0; Check & check : std::exchange(keyless_, {})) {
      check.has_fresh_keys = set && index++ < earlier;
      has_news ? enqueue(unchecked_, std::move(check))
               : settle(std::move(check),
                        Refused(Refusal{Error::storage_unavailable, set.error().message}));
    }
  }

  const AuthOptions options_;
  bool is_fetching_ = false;
  bool was_failing_ = false;  // the fetching thread's alone

  std::mutex mutex_;
  std::condition_variable_any wakeup_;
  std::vector<JwtKey> of_files_;
  std::vector<JwtKey> of_set_;
  std::shared_ptr<const TokenPolicy> policy_;
  std::deque<Check> unchecked_;
  std::deque<Check> keyless_;
  std::vector<std::function<void()>> settled_;
  Clock::time_point fetch_due_;
  uint64_t reloads_ = 0;

  // Last, so that they end before all that they use.
  std::jthread checking_thread_;
  std::jthread fetching_thread_;
};

}  // namespace

Result<std::string> account_of_guest(std::string_view secret) {
  if (secret.size() < min_guest_secret_bytes || secret.size() > max_guest_secret_bytes) {
    return refuse(Error::unauthorized, "The guest's secret has {} bytes; it must have {} to {}.",
                  secret.size(), min_guest_secret_bytes, max_guest_secret_bytes);
  }
  // A secret is random, not a password, so a fast hash without salt is enough.
  return std::string(guest_prefix) + sha256_hex(secret);
}

Result<std::unique_ptr<Authenticator>> make_authenticator(const AuthOptions& options) {
  if (!options.jwt_jwks.empty() && options.jwt_audience.empty()) {
    return refuse(Error::bad_request,
                  "--jwt-jwks needs --jwt-audience, since a provider signs other people's tokens "
                  "with the same keys.");
  }
  Result<std::vector<JwtKey>> of_files = read_key_files(options);
  TROUPE_TRY(of_files);
  // A key server may be away for now, but a file that cannot be read is a mistake.
  Result<KeySet> set;
  if (!options.jwt_jwks.empty() && !is_url(options.jwt_jwks))
    set = fetch_key_set(options.jwt_jwks, "", {});
  TROUPE_TRY(set);
  return std::make_unique<KeyAuthenticator>(options, std::move(*of_files), std::move(set->keys));
}

}  // namespace troupe
