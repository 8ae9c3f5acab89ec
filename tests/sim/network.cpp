#include "tests/sim/network.h"

#include <iterator>

#include "server/session/content_transfer.h"

namespace troupe::sim {

void Pipe::write(std::span<const uint8_t> bytes, int64_t due_ms) {
  if (cut_ || closed_ || bytes.empty()) return;
  pieces_.push_back({Bytes(bytes.begin(), bytes.end()), due_ms});
}

void Pipe::cut(Run& run) {
  cut_ = true;
  if (pieces_.empty()) return;
  pieces_.resize(1 + run.random.below(pieces_.size()));
  Bytes& last = pieces_.back().bytes;
  const size_t kept = run.random.below(last.size() + 1);
  if (kept > 0 && kept < last.size()) run.count("fault: write half delivered");
  last.resize(kept);
}

std::optional<Bytes> Pipe::read(int64_t now_ms) {
  if (pieces_.empty() || now_ms < pieces_.front().due_ms || now_ms < stalled_until_ms_)
    return std::nullopt;
  Bytes bytes = std::move(pieces_.front().bytes);
  pieces_.pop_front();
  return bytes;
}

size_t Pipe::bytes_in_flight() const {
  size_t bytes = 0;
  for (const Piece& piece : pieces_) bytes += piece.bytes.size();
  return bytes;
}

void Link::sever(Run& run, Break kind) {
  broken = true;
  to_server.cut(run);
  to_client.cut(run);
  if (kind == Break::both_hear || kind == Break::server_hears) to_server.close();
  if (kind == Break::both_hear || kind == Break::client_hears) to_client.close();
}

void Link::close(Pipe& outgoing) const {
  if (!broken) outgoing.close();
}

std::shared_ptr<Link> Network::dial() {
  ++last_dialled_.value;
  return links_[last_dialled_] = std::make_shared<Link>();
}

void Network::carry(Run& run, int32_t max_lag_ms, Pipe& pipe, std::span<const uint8_t> bytes) {
  if (bytes.empty()) return;
  run.trace_bytes(bytes);
  const size_t first = run.random.one_in(4) ? run.random.below(bytes.size()) : 0;
  for (const auto piece : {bytes.first(first), bytes.subspan(first)})
    pipe.write(piece, run.now_ms + run.random.between(0, max_lag_ms));
}

Link* Network::any_link() {
  if (links_.empty()) return nullptr;
  return std::next(links_.begin(), run_.random.below(links_.size()))->second.get();
}

void Network::sever_all(Break kind) {
  for (const auto& [connection, link] : links_) link->sever(run_, kind);
}

void Network::poll(Handler& handler) {
  for (auto next = links_.begin(); next != links_.end();) {
    const ConnectionId connection = next->first;
    Pipe& pipe = next->second->to_server;
    if (connection > last_opened_) handler.on_open(connection, {"127.0.0.1", true});
    while (const std::optional<Bytes> bytes = pipe.read(run_.now_ms))
      handler.on_data(connection, *bytes);
    if (pipe.has_ended()) {
      handler.on_close(connection);
      next = links_.erase(next);
    } else {
      ++next;
    }
  }
  last_opened_ = last_dialled_;
}

void Network::send(ConnectionId connection, std::span<const uint8_t> bytes) {
  const auto link = links_.find(connection);
  if (link != links_.end()) carry(run_, max_lag_ms_, link->second->to_client, bytes);
  if (unsent_bytes(connection) >= ContentTransfer::window_bytes)
    links_.at(connection)->has_choked = true;
}

size_t Network::unsent_bytes(ConnectionId connection) const {
  const auto link = links_.find(connection);
  return link == links_.end() ? 0 : link->second->to_client.bytes_in_flight();
}

void Network::close(ConnectionId connection) {
  const auto link = links_.find(connection);
  if (link == links_.end()) return;
  link->second->close(link->second->to_client);
  links_.erase(link);
}

}  // namespace troupe::sim
