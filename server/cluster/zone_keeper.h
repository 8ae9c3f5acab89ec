// Claims zones and loads them, and hands them on. A zone is served only between its claim and the
// batch that gives that up, so at most one node ever changes what it has stored.
#pragma once

#include "server/cluster/mailbox.h"
#include "server/cluster/roster.h"
#include "server/engine/engine.h"

namespace troupe::cluster {

class ZoneKeeper {
 public:
  ZoneKeeper(Engine& engine, Roster& roster, Mailbox& mailbox);

  // The node that has the zone, which may be this one. Empty if none has, and nothing while it is
  // being looked for.
  std::optional<std::string> holder_of(const std::string& address);

  void on_view();
  void want(const Lack& lack);
  void end_tick(bool is_draining);
  // Gives up the zones that the next content ends or renames. Their heirs' nodes pick up what they
  // stored.
  void prepare_for(const Content& next);

  size_t held() const { return held_.size(); }
  bool is_settled() const {
    return busy_.empty() && wishes_.empty() && !is_sweeping_ && !wants_sweep_;
  }

 private:
  // A later one includes the earlier.
  enum class Purpose : uint8_t {
    tidy,   // what a zone that no longer runs has left behind
    place,  // an instance, on the node with the least load
    serve,
  };

  void wish(const std::string& address, Purpose purpose);
  void claim(const std::string& address, Purpose purpose);
  void take_up(const std::string& address, Purpose purpose, const Claimed<StoredZones>& claimed);
  void tidy(const std::string& address, const StoredZones& stored);
  // To nobody if `node` is empty.
  void give(const std::string& address, const std::string& node);
  void note_holder(const std::string& address, const std::string& node);
  void expect(const std::string& address, const Words& absentees);
  Zone* zone_or_shell(const std::string& address);
  void review_shells();
  void review_held(bool is_draining);
  void sweep();
  void bring_in(const CharacterSummary& npc);

  Engine& engine_;
  World& world_;
  Roster& roster_;
  Mailbox& mailbox_;
  std::set<std::string> held_;
  // A call about it is under way, or its handover is not yet stored. A claim would then be granted
  // to this node again, and load what is out of date.
  std::set<std::string> busy_;
  std::map<std::string, Purpose> wishes_;
  std::set<std::string> looking_;
  std::map<std::string, int64_t> learnt_ms_;  // for each of Sharing::instance_nodes
  std::set<std::string> tidied_;              // under the content in force
  int64_t swept_ms_ = 0;
  bool wants_sweep_ = true;
  bool is_sweeping_ = false;
  bool has_new_view_ = true;
  bool residents_are_stale_ = false;
};

}  // namespace troupe::cluster
