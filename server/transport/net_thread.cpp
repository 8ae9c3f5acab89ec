#include "server/transport/net_thread.h"

#include <algorithm>
#include <utility>

#include "shared/core/thread_name.h"

namespace troupe {
namespace {

using std::chrono::milliseconds;

// A larger batch is rare, and its memory is given back.
constexpr size_t kept_log_bytes = size_t{1} << 20;

}  // namespace

void NetThread::Log::add(Kind kind, ConnectionId connection, std::span<const uint8_t> bytes) {
  entries_.push_back({connection, static_cast<uint32_t>(bytes.size()), kind});
  bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
}

void NetThread::Log::on_open(ConnectionId connection, const Peer& peer) {
  add(Kind::open, connection);
  peers_.push_back(peer);
}

void NetThread::Log::on_data(ConnectionId connection, std::span<const uint8_t> bytes) {
  add(Kind::data, connection, bytes);
}

void NetThread::Log::on_fault(ConnectionId connection, const Refusal& fault) {
  add(Kind::fault, connection);
  faults_.push_back(fault);
}

void NetThread::Log::clear() {
  entries_.clear();
  bytes_.clear();
  peers_.clear();
  faults_.clear();
  if (bytes_.capacity() > kept_log_bytes) bytes_ = Bytes();
}

void NetThread::Log::move_to(Log& other) {
  if (other.empty()) return std::swap(*this, other);
  TROUPE_ASSERT(peers_.empty() && faults_.empty());
  other.entries_.insert(other.entries_.end(), entries_.begin(), entries_.end());
  other.bytes_.insert(other.bytes_.end(), bytes_.begin(), bytes_.end());
  clear();
}

void NetThread::Log::tell(Handler& handler) {
  const uint8_t* bytes = bytes_.data();
  auto peer = peers_.begin();
  auto fault = faults_.begin();
  for (const auto& [connection, size, kind] : entries_) {
    if (kind == Kind::open) handler.on_open(connection, *peer++);
    if (kind == Kind::data) handler.on_data(connection, {std::exchange(bytes, bytes + size), size});
    if (kind == Kind::close) handler.on_close(connection);
    if (kind == Kind::fault) handler.on_fault(connection, *fault++);
  }
  clear();
}

void NetThread::Log::carry_out(Transport& transport, Backlogs& backlogs) {
  const uint8_t* bytes = bytes_.data();
  for (const auto& [connection, size, kind] : entries_) {
    if (kind == Kind::data) transport.send(connection, {std::exchange(bytes, bytes + size), size});
    if (kind == Kind::close) transport.close(connection);
    if (kind == Kind::offer) transport.offer_datagrams(connection);
    if (transport.unsent_bytes(connection) > 0) backlogs.try_emplace(connection.value);
  }
  transport.flush();
  clear();
}

NetThread::NetThread(Transport& inner)
    : inner_(inner), read_at_(Clock::now()), thread_(std::bind_front(&NetThread::run, this)) {}

void NetThread::send(ConnectionId connection, std::span<const uint8_t> bytes) {
  gathered_.add(Log::Kind::data, connection, bytes);
}

void NetThread::close(ConnectionId connection) {
  gathered_.add(Log::Kind::close, connection);
}

void NetThread::offer_datagrams(ConnectionId connection) {
  gathered_.add(Log::Kind::offer, connection);
}

size_t NetThread::unsent_bytes(ConnectionId connection) const {
  if (polled_backlogs_.empty()) return 0;
  const auto found = polled_backlogs_.find(connection.value);
  return found != polled_backlogs_.end() ? found->second : 0;
}

void NetThread::flush() {
  if (!std::exchange(owes_flush_, false) && gathered_.empty()) return;
  std::unique_lock lock(mutex_);
  gathered_.move_to(flushed_);
  has_flushed_ = true;
  lock.unlock();
  work_came_.notify_one();
}

void NetThread::poll(Handler& handler) {
  const Clock::time_point now = Clock::now();
  std::unique_lock lock(mutex_);
  if (read_at_) {
    read_at_ = now;
    work_came_.notify_one();
  }
  work_done_.wait(lock, [this] { return is_idle() && !read_at_; });
  read_.move_to(polled_);
  polled_backlogs_ = backlogs_;
  const auto lead = std::min<Clock::duration>(last_read_took_ * 5 / 4, milliseconds(tick_ms / 2));
  // The thread learns of this with the flush that follows.
  read_at_ = now + milliseconds(tick_ms) - lead;
  owes_flush_ = true;
  lock.unlock();
  polled_.tell(handler);
}

void NetThread::pause_for(const std::function<void()>& work) {
  std::unique_lock lock(mutex_);
  work_done_.wait(lock, [this] { return is_idle(); });
  work();
}

void NetThread::read() {
  const Clock::time_point began = Clock::now();
  inner_.poll(read_);
  for (auto& [connection, bytes] : backlogs_) bytes = inner_.unsent_bytes({connection});
  std::erase_if(backlogs_, [](const auto& backlog) { return backlog.second == 0; });
  last_read_took_ = Clock::now() - began;
}

void NetThread::run(const std::stop_token& stop) {
  name_this_thread("net");
  const auto is_read_due = [this] { return read_at_ && *read_at_ <= Clock::now(); };
  const auto has_work = [&] { return has_flushed_ || is_read_due(); };
  for (std::unique_lock lock(mutex_); !stop.stop_requested();) {
    if (!(read_at_ ? work_came_.wait_until(lock, stop, Clock::time_point(*read_at_), has_work)
                   : work_came_.wait(lock, stop, has_work)))
      continue;
    const bool sends = std::exchange(has_flushed_, false);
    sends ? flushed_.move_to(sending_) : read_at_.reset();
    is_working_ = true;
    lock.unlock();
    sends ? sending_.carry_out(inner_, backlogs_) : read();
    lock.lock();
    is_working_ = false;
    work_done_.notify_one();
  }
}

}  // namespace troupe
