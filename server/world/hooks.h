#pragma once

#include <memory>
#include <string>

#include "server/records/records.h"
#include "shared/content/happenings.h"

// How the world calls a game's scripts, of which it knows nothing more.
namespace troupe {

struct Character;
struct Zone;
class Transaction;

struct Offering {
  std::vector<Bundle> bundles;
  Balances money;
};

// Something that has been staged, or is about to be. Each kind fills in only some of this.
struct Occurrence {
  Happening kind = Happening::equip;
  Character* character = nullptr;
  Character* target = nullptr;
  std::string source;  // a handle, since the source of a poison may have left
  SharedItem item;
  std::string key;  // of the verb, the effect or the seat
  std::string fixture;
  std::string zone;
  // A hook can replace these two.
  std::string instance;
  int32_t amount = 0;
  std::vector<Offering> offers;  // the character's, then the target's
};

// Whose timer it is. One of the two is set.
struct AlarmOwner {
  Character* character = nullptr;
  std::string zone;  // an address
};

class Hooks {
 public:
  virtual ~Hooks() = default;

  // Each stages what the scripts ask for. After a refusal the transaction must not commit.
  virtual Result<> run(Transaction& transaction, Occurrence& occurrence) = 0;
  // Gives the command's result as JSON, or nothing.
  virtual Result<std::string> call(Transaction& transaction, Character& character,
                                   const std::string& name, const std::string& args) = 0;
  // One that fails stages nothing.
  virtual void fire(Transaction& transaction, const AlarmOwner& owner, const Alarm& alarm) = 0;

  virtual bool has_timer(const std::string& name) const = 0;
  // False once this tick's budget is spent. Whatever can wait for the next then does.
  virtual bool has_time() const = 0;
};

}  // namespace troupe
