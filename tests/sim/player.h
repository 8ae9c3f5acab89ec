#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "shared/wire/framing.h"
#include "tests/sim/fleet.h"
#include "tests/sim/model.h"

namespace troupe::sim {

// One run of a game program: a real Client, its connection, and the checks of what it is shown.
class Player {
 public:
  // Those with the same `owner` are on one account.
  Player(Run& run, Model& model, std::string name, const std::string& owner,
         std::optional<Pack> cached);

  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;

  bool wants_to_dial() const { return client_.should_connect(now_ms()); }
  void dial(Fleet& fleet);

  void receive();
  void play();
  void reach_for(ItemId item);
  void quit();
  void send(int32_t max_lag_ms);
  // As if the program were killed.
  void vanish();

  // In the world, with nothing unanswered, and up to date.
  bool is_at_rest() const;
  void check_view();
  // `open` is the key of the chest that the server has open for it, if any.
  void check_open_chest(const std::string& open);
  void check_zone(StartingState stored);
  void check_sheet(const Sheet& whole);
  void count_totals();

  const std::string& name() const { return name_; }
  const Client& client() const { return client_; }
  int64_t born_ms() const { return born_ms_; }
  bool is_closed() const { return client_.status() == ClientStatus::closed; }

 private:
  struct Connection {
    std::shared_ptr<Link> link;
    std::shared_ptr<Airway> airway;
    std::shared_ptr<Chronicle> chronicle;
    Witness witness;
    uint64_t hand_offs_at_dial = 0;
    bool has_played = false;
    bool has_early_reply = false;
    PacketReader reader{max_server_packet_bytes};
  };

  ClientOptions options_for(const std::string& owner, std::optional<Pack> cached);
  int64_t now_ms() const { return clock_start_ms_ + run_.now_ms; }
  void ask(const Command& command);
  void feed(Connection& connection, std::span<const uint8_t> bytes);
  void check_last_frame();
  void take_replies();
  void check_items(size_t least_version);
  void check_chest();
  void check_secret(std::string_view key);
  bool can_ask() const;
  void hang_up();
  void check_refusal();
  void check_redirect(const Connection& connection);

  Run& run_;
  Model& model_;
  std::string name_;
  uint64_t nonce_;
  int64_t born_ms_;
  int64_t clock_start_ms_;
  Client client_;
  std::optional<Connection> connection_;
  std::set<uint64_t> unanswered_;
  size_t version_ = 0;  // of its items: it may never be shown an earlier one
  size_t version_at_dial_ = 0;
  uint64_t sheet_revision_ = 0;
  std::map<std::string, size_t> chest_versions_;
  uint64_t chest_revision_ = 0;
  uint64_t checked_frames_ = 0;
  bool was_on_datagrams_ = false;
  uint64_t last_asked_ = 0;
  bool quitting_ = false;
};

}  // namespace troupe::sim
