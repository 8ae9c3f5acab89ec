// One node's part in a world that several serve.
//
// The database is the only coordinator. Whatever a node changes, it has claimed: a zone, a
// character or an account's chests. Every write checks the node's fence, and a node that has
// stopped beating is fenced before its claims are freed. So however long a node is paused, nothing
// has two writers.
#pragma once

#include "server/cluster/chest_keeper.h"
#include "server/cluster/porter.h"

namespace troupe::cluster {

class Cluster final : public Peers {
 public:
  // `view` is from the node's first beat, which must come before its starting state is read, or it
  // could miss a letter about a change to that.
  Cluster(Engine& engine, Node self, ClusterView view);

  // Null for a lone server.
  static Cluster* of(Engine& engine) { return dynamic_cast<Cluster*>(&engine.peers()); }
  // Whether a node that starts with this view runs the stored content, and not its own.
  static bool follows_stored_pack(const std::string& name, const ClusterView& view);

  const Roster& roster() const { return roster_; }
  // For a port that was not known at the start.
  void set_admin(std::string address) { self_.admin = std::move(address); }
  Mailbox& mailbox() { return mailbox_; }
  std::optional<std::string> holder_of_zone(const std::string& address) {
    return zones_.holder_of(address);
  }

  // Calls back once every node has acted on all that this one has told it, or has had time enough.
  void after_others(const std::function<void()>& done);
  // For when the staff's tokens may have changed.
  void on_tokens(std::function<void(const std::vector<StaffToken>&)> changed) {
    on_tokens_ = std::move(changed);
  }
  void after_ticks(Tick ticks, std::function<void()> due) {
    later_.emplace(world_.tick + ticks, std::move(due));
  }

  // From now on, all that it has or gets goes to other nodes. Refuses if there is none.
  Result<> drain();
  bool is_draining() const { return self_.is_draining; }
  bool is_drained() const;
  // Whether it serves all that it is to.
  bool is_settled() const { return world_.tick > 0 && zones_.is_settled(); }

  void begin_tick() override;
  void end_tick() override;
  bool fetch(const std::string& folded_name, const Claimed<CharacterRecord>& claim, Reach reach,
             const std::function<void()>& asked) override {
    return porter_.fetch(folded_name, claim, reach, asked);
  }
  void on_loaded(const CharacterPtr& character) override { porter_.on_loaded(character); }
  void pin(const std::shared_ptr<Chests>& chests, const Pinned& done) override {
    chests_.pin(chests, done);
  }
  void greet(Session& admitted) override;
  Venue venue_of_zone(const std::string& address) override {
    return porter_.venue_of_zone(address);
  }
  Venue venue_of(const CharacterPtr& character) override { return porter_.venue_of(character); }
  Venue venue_of_absent(const std::string& folded_name) override {
    return porter_.venue_of_absent(folded_name);
  }
  void tell(Hint hint, const std::vector<std::string>& words) override;
  bool prepare_for(const Content& next) override;
  void share(const Pack& pack) override;
  bool has_loans() const override { return porter_.has_loans(); }

 private:
  void listen();
  void beat();
  void take_view(ClusterView view);
  void count_load();
  void tell_clients();
  // Reads once this node's own changes are stored, and again after a failure.
  template <class T>
  void reread(const std::function<Result<T>(Queries&)>& query, const std::function<void(T)>& adopt);
  void reread_ban(const std::string& key);
  void reread_tokens();
  void reread_pack();
  void after_rereading(const std::function<void()>& done);

  Engine& engine_;
  World& world_;
  Node self_;
  Roster roster_;
  Mailbox mailbox_;
  ZoneKeeper zones_{engine_, roster_, mailbox_};
  Porter porter_{engine_, roster_, mailbox_, zones_};
  ChestKeeper chests_{engine_, roster_, mailbox_};
  std::multimap<Tick, std::function<void()>> later_;
  std::function<void(const std::vector<StaffToken>&)> on_tokens_;
  std::vector<std::string> told_nodes_;
  std::optional<int64_t> ticked_ms_;
  int64_t beat_due_ms_ = 0;
  bool is_beating_ = false;
  bool has_news_for_others_ = true;  // which they are told once the next beat is stored
  size_t rereading_ = 0;
  uint64_t changes_told_ = 0;
  uint64_t unreadable_pack_ = 0;
};

}  // namespace troupe::cluster
