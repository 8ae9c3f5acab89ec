#include "tests/support/proxy/lane.h"

#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

namespace troupe::test {
namespace {

constexpr int64_t max_read_bytes = int64_t{64} * 1024;
constexpr int64_t capped_reads_per_second = 50;
constexpr size_t max_queued_bytes = size_t{256} * 1024;
constexpr size_t max_recorded_bytes = size_t{16} << 20;

}  // namespace

Lane::Lane(int from, int to, const ProxyOptions& options, uint64_t seed, bool passes_end)
    : from_(from), to_(to), options_(options), random_(seed), passes_end_(passes_end) {}

void Lane::pump(std::vector<uint8_t>& recording) {
  if (Clock::now() >= line_free_at_) pacing_ = false;
  if (wants_read()) read();
  deliver(recording);
}

void Lane::sever() {
  severed_ = true;
  blocked_ = false;
  parcels_.clear();
  queued_bytes_ = 0;
}

bool Lane::wants_read() const {
  return !source_ended_ && !pacing_ && queued_bytes_ < max_queued_bytes;
}

std::optional<Lane::Clock::time_point> Lane::next_due() const {
  std::optional<Clock::time_point> due;
  if (!parcels_.empty() && !blocked_) due = parcels_.front().due;
  if (pacing_) due = std::min(due.value_or(line_free_at_), line_free_at_);
  return due;
}

void Lane::read() {
  const int64_t cap = options_.bytes_per_second;
  std::vector<uint8_t> buffer(
      cap == 0 ? max_read_bytes
               : std::clamp<int64_t>(cap / capped_reads_per_second, 1, max_read_bytes));
  const ssize_t result = recv(from_, buffer.data(), buffer.size(), 0);
  if (result < 0 && errno == EAGAIN) return;
  source_ended_ = result <= 0;
  if (severed_ || (source_ended_ && !passes_end_)) return;

  const ssize_t size = std::max<ssize_t>(result, 0);
  pacing_ = cap != 0;
  line_free_at_ = Clock::now() + std::chrono::microseconds(pacing_ ? size * 1'000'000 / cap : 0);
  const std::chrono::milliseconds delay(options_.delay_ms + random_() % (options_.jitter_ms + 1));
  parcels_.push_back({line_free_at_ + delay, {buffer.begin(), buffer.begin() + size}});
  queued_bytes_ += size;
}

// A parcel waits for those before it, however early it is due.
void Lane::deliver(std::vector<uint8_t>& recording) {
  for (; !parcels_.empty() && parcels_.front().due <= Clock::now(); parcels_.pop_front()) {
    std::vector<uint8_t>& bytes = parcels_.front().bytes;
    if (bytes.empty()) {
      shutdown(to_, SHUT_WR);
      continue;
    }
    const ssize_t result = send(to_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (result < 0 && errno != EAGAIN) return sever();
    const ssize_t sent = std::max<ssize_t>(result, 0);
    const ssize_t kept =
        std::min<ssize_t>(sent, ssize_t{max_recorded_bytes} - std::ssize(recording));
    recording.insert(recording.end(), bytes.begin(), bytes.begin() + kept);
    bytes.erase(bytes.begin(), bytes.begin() + sent);
    queued_bytes_ -= sent;
    blocked_ = !bytes.empty();
    if (blocked_) return;
  }
}

}  // namespace troupe::test
