#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "server/engine/session.h"
#include "server/engine/statistics.h"

namespace troupe {

// Every connection, and which character each one plays. A character whose connection drops stays in
// the world for a while, so that its player can resume.
class Sessions final : public Transport::Handler {
 public:
  Sessions(World& world, Batcher& batcher, Fairness& fairness, Transport& transport,
           const Limits& limits, Statistics& statistics);

  void on_open(ConnectionId connection, const Peer& peer) override;
  void on_data(ConnectionId connection, std::span<const uint8_t> bytes) override;
  void on_close(ConnectionId connection) override;
  void on_fault(ConnectionId connection, const Refusal& fault) override;

  // Null if it has gone or is closing.
  Session* find(ConnectionId connection);
  // Null if nobody is playing it.
  Session* player_of(const Character& character);
  std::map<ConnectionId, Session>& all() { return sessions_; }
  // The same, for what runs every tick: this is far quicker to walk than the map.
  std::span<Session* const> in_order() { return in_order_; }
  size_t players() const { return players_.size(); }

  // Puts the character in the world if it is not there. Whoever was playing it is told `replaced`.
  Play& attach(Session& session, const CharacterPtr& character, const msg::Join& join);
  // The nonce of the client that plays it, or that did last, while its absence is kept.
  std::optional<uint64_t> holder_of(const Character& character);

  // Each sends Closed after the replies that are owed. After `close` the character lingers.
  void close(Session& session, Refusal why, bool retry);
  // Takes a player's character out of the world now, whether it is played or lingering.
  void expel(Character& character, const Refusal& why, bool retry);

  // Sends a client to another node, once all that has happened so far is on disk.
  void redirect(Session& session, const std::string& address);
  // For a player's character that comes from another node: it lingers until its client follows.
  void receive(const CharacterPtr& character);
  // For one that goes. It leaves the world, and its client follows it.
  void send_off(Character& character, const std::string& address);
  // For one that has just been loaded, and so may have been played elsewhere since it was here.
  void review_absence(const Character& character);

  // At the start of a tick, so that observers have seen all they did in the last one.
  void remove_leavers();
  // After its commands: closes the gone, the faulty, the silent and the slow.
  void drop_failed();
  // Before the tick's news is forgotten, for those whose players may come back.
  void keep_notices_of_lingerers();
  // At its end: the one write to each connection, and the closes that are due.
  void flush();
  // Between ticks: the same for those whose news has reached the disk since.
  void send_stored();

 private:
  // Kept for a client that has lost its connection, for as long as it may try to resume.
  struct Absence {
    std::shared_ptr<Dialogue> dialogue;
    int64_t until_ms = 0;
    std::vector<NonceMark> marks;  // as it left them
  };

  std::shared_ptr<Dialogue> resume_dialogue(Character& character, const msg::Join& join);
  void settle_replies(Session& session);
  void detach(Session& session);
  void keep_notices(Character& character);
  void forget_absences();
  void write(const Session& session);
  void leave(Character& character);
  // Gives whether the session is over.
  bool flush(Session& session);

  World& world_;
  Batcher& batcher_;
  Fairness& fairness_;
  Transport& transport_;
  const Limits& limits_;
  Statistics& statistics_;
  std::map<ConnectionId, Session> sessions_;
  std::vector<Session*> in_order_;
  std::map<CharacterId, ConnectionId> players_;
  std::map<CharacterId, std::pair<CharacterPtr, int64_t>> lingering_until_ms_;
  std::map<CharacterId, Absence> absences_;
  std::vector<Session*> waiting_for_disk_;  // as of the last flush
  uint64_t sent_through_batch_ = 0;
  Bytes write_;
};

}  // namespace troupe
