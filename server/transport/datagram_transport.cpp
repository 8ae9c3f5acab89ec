#include "server/transport/datagram_transport.h"

#include "shared/cipher/system_cipher.h"
#include "shared/datagram/little_endian.h"
#include "shared/frames/frame.h"
#include "shared/wire/message_codec.h"

namespace troupe {
namespace {

// A client sends at most one in 10 ms, and a late tick finds more waiting.
constexpr uint32_t max_datagrams_per_poll = 16;
constexpr int64_t least_ms_between_challenges = 100;
constexpr size_t kept_stream_bytes = size_t{256} << 10;

}  // namespace

class DatagramTransport::StreamReader final : public Handler {
 public:
  StreamReader(DatagramTransport& transport, Handler& handler)
      : transport_(transport), handler_(handler) {}

  void on_open(ConnectionId connection, const Peer& peer) override {
    transport_.clients_.emplace(
        connection.value, Client{.connection = connection,
                                 .reader = PacketReader(transport_.options_.max_message_bytes)});
    handler_.on_open(connection, peer);
  }

  void on_data(ConnectionId connection, std::span<const uint8_t> bytes) override {
    Client* client = transport_.find(connection);
    if (client->is_faulty) return;
    transport_.received_.clear();
    const Result<> read = transport_.read_stream(*client, bytes);
    if (!transport_.received_.empty()) handler_.on_data(connection, transport_.received_);
    client->is_faulty = !read;
    if (!read) handler_.on_fault(connection, read.error());
  }

  void on_close(ConnectionId connection) override {
    transport_.forget(connection);
    handler_.on_close(connection);
  }

 private:
  DatagramTransport& transport_;
  Handler& handler_;
};

DatagramTransport::DatagramTransport(Transport& streams, DatagramPort& port, Options options)
    : streams_(streams), port_(port), options_(std::move(options)) {}

DatagramTransport::Client* DatagramTransport::find(ConnectionId connection) {
  const auto found = clients_.find(connection.value);
  return found != clients_.end() ? &found->second : nullptr;
}

int64_t DatagramTransport::now_ms() {
  if (!now_ms_) now_ms_ = options_.now_ms();
  return *now_ms_;
}

void DatagramTransport::offer_datagrams(ConnectionId connection) {
  Client* client = find(connection);
  if (client == nullptr) return;
  TROUPE_ASSERT(!client->lane);
  datagram::Key key;
  datagram::put(options_.random(), datagram::put(options_.random(), key.data()));
  uint32_t& session = client->session;
  while (session == 0 || !by_session_.emplace(session, client).second)
    session = static_cast<uint32_t>(options_.random());
  client->lane.emplace(datagram::End::server, session, system_cipher()(key));
  client->slot = timers_.size();
  timers_.push_back({client->lane->due_ms(), client});
  stream_.clear();
  append_server_message(msg::DatagramKey{session, {key.begin(), key.end()}}, stream_);
  streams_.send(connection, stream_);
}

void DatagramTransport::forget(ConnectionId connection) {
  const auto client = clients_.extract(connection.value);
  if (client.empty() || !client.mapped().lane) return;
  const size_t slot = client.mapped().slot;
  timers_.back().client->slot = slot;
  timers_[slot] = timers_.back();
  timers_.pop_back();
  by_session_.erase(client.mapped().session);
}

void DatagramTransport::close(ConnectionId connection) {
  forget(connection);
  streams_.close(connection);
}

// The streams come first, so that an input overtakes no command that is here too.
void DatagramTransport::poll(Handler& handler) {
  ++polls_;
  has_polled_ = true;
  StreamReader reader(*this, handler);
  streams_.poll(reader);
  port_.receive([&](const DatagramPath& from, std::span<uint8_t> bytes) {
    ++(read_datagram(from, bytes, handler) ? counts_.received : counts_.dropped);
  });
  port_.flush();
  now_ms_.reset();
}

void DatagramTransport::keep_input(std::span<const uint8_t> input) {
  append_packet(Channel::message, input, received_);
}

Result<> DatagramTransport::read_stream(Client& client, std::span<const uint8_t> bytes) {
  for (;;) {
    const Result<std::optional<Packet>> packet = client.reader.next(bytes);
    TROUPE_TRY(packet);
    if (!*packet) return {};
    if ((*packet)->channel == Channel::message || !client.lane) {
      append_packet((*packet)->channel, (*packet)->payload, received_);
    } else {
      TROUPE_TRY(client.lane->take_from_stream((*packet)->payload,
                                               [this](const auto input) { keep_input(input); }));
    }
  }
}

bool DatagramTransport::read_datagram(const DatagramPath& from, std::span<uint8_t> bytes,
                                      Handler& handler) {
  const auto found = by_session_.find(datagram::session_of(bytes).value_or(0));
  if (found == by_session_.end()) return false;
  Client& client = *found->second;
  if (std::exchange(client.poll, polls_) != polls_) client.in_poll = 0;
  if (client.is_faulty || client.in_poll == max_datagrams_per_poll) return false;
  const std::optional<datagram::Contents> contents = client.lane->open(bytes, now_ms());
  if (!contents) return false;
  ++client.in_poll;
  received_.clear();
  client.lane->take_items(*contents, now_ms(), [this](const auto input) { keep_input(input); });
  if (!received_.empty()) handler.on_data(client.connection, received_);
  if (from != client.path) check_path(client, from, contents->token);
  timers_[client.slot].due_ms = client.lane->due_ms();
  return true;
}

// Anyone can write any source address. So an address gets nothing but a challenge, no larger than
// what it sent, until it has shown that it can read.
void DatagramTransport::check_path(Client& client, const DatagramPath& from,
                                   std::optional<uint64_t> echo) {
  std::optional<Challenge>& challenge = client.challenge;
  const bool is_challenged = challenge && challenge->path == from;
  if (is_challenged && echo == challenge->token) {
    client.path = from;
    client.lane->unmute();
    return challenge.reset();
  }
  if (challenge && now_ms() - challenge->sent_ms < least_ms_between_challenges) return;
  challenge = {from, is_challenged ? challenge->token : options_.random(), now_ms()};
  datagram_.clear();
  if (!client.lane->write_challenge(challenge->token, datagram_)) return;
  port_.send(from, datagram_);
  ++counts_.sent;
}

void DatagramTransport::send(ConnectionId connection, std::span<const uint8_t> bytes) {
  Client* client = find(connection);
  if (client == nullptr || !client->lane) return streams_.send(connection, bytes);
  stream_.clear();
  for (PacketReader reader(SIZE_MAX); !bytes.empty();) {
    const Packet packet = reader.next(bytes).value().value();
    if (packet.channel == Channel::frame) {
      // A snapshot may be the first of new content, which only the stream brings.
      client->lane->add(packet.payload, is_snapshot(packet.payload), now_ms(), stream_);
    } else {
      client->lane->before_message(stream_);
      append_packet(packet.channel, packet.payload, stream_);
    }
  }
  write(*client);
}

void DatagramTransport::write(Client& client) {
  client.lane->review(now_ms(), stream_);
  if (!stream_.empty()) streams_.send(client.connection, stream_);
  datagram_.clear();
  if (client.lane->write(now_ms(), datagram_)) {
    port_.send(client.path, datagram_);
    ++counts_.sent;
  }
  timers_[client.slot].due_ms = client.lane->due_ms();
}

void DatagramTransport::flush() {
  if (std::exchange(has_polled_, false)) {
    for (const Timer& timer : timers_) {
      if (timer.due_ms > now_ms()) continue;
      stream_.clear();
      write(*timer.client);
    }
  }
  port_.flush();
  streams_.flush();
  now_ms_.reset();
  if (stream_.capacity() > kept_stream_bytes) stream_ = Bytes();
}

DatagramCounts DatagramTransport::counts() const {
  DatagramCounts counts = counts_;
  for (const Timer& timer : timers_) counts.open += timer.client->lane->is_open() ? 1 : 0;
  return counts;
}

}  // namespace troupe
