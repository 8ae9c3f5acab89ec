#pragma once

#include <functional>
#include <map>
#include <vector>

#include "server/world/world.h"
#include "shared/sheet/edit.h"

namespace troupe {

// So many ids are kept reserved, and so many can one transaction count on.
inline constexpr uint64_t max_new_items = 100'000;

struct Hit {
  int32_t amount = 0;
  EntityId source;       // none unless it is in the same zone
  bool flinches = true;  // which ends what the character is doing
  std::string credited;  // the handle of whoever dealt it
};

// The only way that stored state changes: sheets, items, chests, the ground, zones' properties and
// teleports, whoever asks.
//
// Changes are staged in place, so each step sees those before it and costs only what it touches.
// That is safe because one transaction is open at a time, and nothing else runs while it is.
// commit() is the only way to keep them. It writes their ledger rows, and only then is anything
// announced. A transaction that ends any other way is rolled back, and leaves no trace.
//
// A game's hooks run inside it, when an op ends and before the commit, and stage more.
//
// What merely drifts does not come through here: walking, regeneration and the time of effects and
// cooldowns.
class Transaction {
 public:
  // Refusals speak to `asker` as "you", and name any other character that they concern.
  Transaction(World& world, Cause cause, const Character* asker = nullptr);
  ~Transaction();
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  World& world() const { return world_; }
  size_t changed_items() const { return deed_.items.size(); }
  size_t rows() const { return deed_.size(); }
  uint64_t new_items() const { return world_.ids.next - first_id_.next; }
  Cause& cause() { return deed_.cause; }

  // Without this, the ledger promises that no unit was made or destroyed, and an audit checks it.
  void allow_new_and_lost_units() { deed_.conserves = false; }
  // What it changes of sheets can wait for the periodic save, unless somebody dies.
  void let_drift() { drifts_ = true; }
  // For a caller that looks at `Sharing::lack` afterwards.
  void set_patience(Patience patience) { patience_ = patience; }
  // Gives the refusal for an op. If the caller is patient enough, the commit refuses too, so a
  // script cannot go on without the thing.
  Refused lack(const Lack& what);
  // Only the node that has a borrowed character in its world knows what is around it.
  Result<> require_surroundings(const Character& character);
  // While it is muted, no hook hears of what is staged.
  void mute(bool muted = true) { muted_ = muted; }
  // A resident's items are never stored, so they are numbered apart.
  IdCounter& ids(const Character& character) const;

  // Stages `rule(Edit&, arguments...)` on a character's items, and gives its result. The character
  // need not be in the world. A rule that refuses has changed nothing.
  template <class Rule, class... Arguments>
  auto edit_items(Character& character, Rule rule, const Arguments&... arguments) {
    Edit edit(*world_.content, character.inventory, ids(character), world_.rules().root_container,
              &character.record.sheet);
    auto result = rule(edit, arguments...);
    if (result) {
      record_edits(character, edit.keep());
    } else {
      name_in(result.error(), character);
    }
    return result;
  }
  // The same for a chest. Without its `fixture`, it has room for nothing.
  template <class Rule, class... Arguments>
  auto edit_chest(Chest& chest, const FixtureDef* fixture, Rule rule,
                  const Arguments&... arguments) {
    Edit edit(*world_.content, chest.inventory, world_.ids,
              fixture != nullptr ? *fixture->container : ContainerLimits{}, nullptr, fixture);
    auto result = rule(edit, arguments...);
    if (result) record_edits(chest, edit.keep());
    return result;
  }
  // The same for the rest of a character's sheet. Any change of money in it counts as minted.
  Result<> edit_sheet(Character& character, const std::function<Result<>(Sheet&)>& rule);
  // The same for its properties alone, which is far cheaper.
  Result<> set_property(Character& character, const PropertyDef& def, const PropertyValue& value);
  // Its items and its sheet at once, whatever the limits.
  void replace_sheet(Character& character, Sheet sheet);
  // Gives a character that has just been made its id and its first sheet.
  void create(Character& character, Sheet sheet);
  // Moves money. With one side null, it is made or destroyed.
  Result<> pay(const CurrencyDef& currency, int64_t amount, Character* from, Character* to);
  // Takes from the life vital, down to 0. On commit the character shows the hit, or dies.
  void wound(Character& character, const Hit& hit);
  void set_zone_properties(const std::string& address, Properties properties);
  // For a row that no other call here writes.
  void record(SheetChange change) { deed_.sheets.push_back(std::move(change)); }
  void record(AlarmChange change) { deed_.alarms.push_back(std::move(change)); }

  void drop(Zone& zone, Bundle bundle, const Vec3& position, int64_t dropped_ms);
  Bundle pick_up(Zone& zone, ItemId pile);

  // On commit it stops, gets up and puts down what it carries, and input sent before is dropped.
  // One that is not in the world will enter there.
  void teleport(Character& character, const Place& place);
  // With the teleports staged so far.
  Place place_of(const Character& character) const;
  Zone& zone_of(const Character& character) const { return *place_of(character).zone; }
  // With all that is staged so far, where `Character::stats` waits for the commit.
  std::shared_ptr<const Stats> stats_of(const Character& character);

  bool is_hooked(Happening kind) const { return world_.is_hooked(kind) && !muted_; }
  // For the hooks to hear of once the op or the command is whole.
  void raise(Occurrence occurrence);
  // The same, for each item of a bundle.
  void raise(Happening kind, Character& character, const Bundle& bundle,
             const std::string& fixture = {});
  Result<> run_hooks();
  // For hooks that must be heard first, since they may change what happens.
  Result<> ask(Occurrence& occurrence);
  // Names a script in the ledger.
  void credit(const std::string& script);
  // Scripts reach these characters even if they are not in the world.
  void involve(Character& character);
  const std::map<std::string, Character*>& involved() const { return involved_; }
  // Refuses once the messages that it sends add up to too much.
  Result<> count_sent(size_t bytes);
  size_t sent_bytes() const { return sent_bytes_; }

  // For a notice, an event or whatever else cannot be taken back. These run in order, and a changed
  // character's stats, figure and death follow at the point where it was first touched.
  void on_commit(std::function<void()> announce) { on_commit_.push_back(std::move(announce)); }
  void notify(Character& character, Notice notice);
  // The same, but once everyone is where the transaction puts them.
  void after_teleports(std::function<void()> announce) { last_.push_back(std::move(announce)); }
  // For a change that the caller has just made in place.
  void on_roll_back(std::function<void()> undo) { undo_.push_back(std::move(undo)); }

  // Refuses when ids have been used faster than the disk reserves them.
  Result<> check_ids() const;
  // Refuses for that too, for a lack, and when a hook does.
  Result<> commit();

  struct Savepoint {
    IdCounter ids;
    size_t undo = 0;
    size_t on_commit = 0;
    size_t last = 0;
    size_t teleports = 0;
    size_t raised = 0;
    size_t items = 0;
    size_t sheets = 0;
    size_t alarms = 0;
    size_t script = 0;
    size_t sent_bytes = 0;
    bool conserves = true;
  };
  // Only between two whole changes.
  Savepoint save();
  // Each takes back what is staged, and leaves the transaction open.
  void roll_back_to(const Savepoint& savepoint);
  void roll_back() { roll_back_to({first_id_}); }

 private:
  struct Touched {
    bool was_drained = false;
    bool changed = false;
    bool only_paid = true;         // and nothing follows from money
    std::optional<Hit> hit;        // several in one transaction show as one
    std::shared_ptr<Stats> stats;  // if they have been computed since its last change
  };

  Touched& touch_money(Character& character);
  Touched& touch(Character& character);
  // For a change that they may follow from.
  Touched& touch_stats(Character& character);
  Result<> change_balance_of(Character& character, const CurrencyDef& currency, int64_t change,
                             bool is_minted);
  void settle(Character& character);
  void name_in(Refusal& refusal, const Character& character) const;
  void raise_for_gear(Character& character, const std::vector<ItemEdit>& edits);
  void raise_for_sheet(Character& character, const Sheet& before, bool was_drained);
  void record_edits(Character& character, std::vector<ItemEdit> edits);
  void record_edits(Chest& chest, std::vector<ItemEdit> edits);
  using SharedEdits = std::shared_ptr<const std::vector<ItemEdit>>;
  SharedEdits keep_edits(Inventory& inventory, const std::optional<Holder>& holder,
                         std::vector<ItemEdit> edits);
  void record(const Holder& holder, const SharedItem& before, const SharedItem& after,
              ItemId merged_into = {});

  World& world_;
  const Character* asker_;
  Deed deed_;
  IdCounter first_id_;
  Patience patience_ = Patience::none;
  std::optional<Refusal> lacking_;
  bool drifts_ = false;
  bool muted_ = false;
  size_t sent_bytes_ = 0;
  std::map<ItemId, size_t> last_change_;  // in deed_.items
  std::map<const Character*, Touched> touched_;
  std::vector<std::pair<Character*, Place>> teleports_;
  std::vector<std::function<void()>> undo_;
  std::vector<std::function<void()>> on_commit_;
  std::vector<std::function<void()>> last_;
  std::vector<Occurrence> raised_;
  std::map<std::string, Character*> involved_;  // by folded name
};

// The cause of what nobody asked for, such as decay.
inline Cause server_cause(std::string reason) {
  return {.actor = "server", .reason = std::move(reason)};
}

// Stages and commits such a change. It must store no new item, and raise nothing that a hook can
// refuse.
void transact(World& world, std::string reason, const std::function<void(Transaction&)>& stage);
// The same, for upkeep that no hook hears of.
void transact_muted(World& world, std::string reason,
                    const std::function<void(Transaction&)>& stage);

// Writes one row of the ledger that changes nothing.
void record_event(World& world, Cause cause, SheetChange event);

// Lets the hooks hear of something that cannot be refused, in a transaction of its own.
void announce(World& world, Occurrence occurrence);

}  // namespace troupe
