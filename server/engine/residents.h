#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "server/world/placement.h"
#include "server/world/world.h"

namespace troupe {

// The characters that the server plays. They send the same commands as players do.
class Residents {
 public:
  Residents(World& world, size_t crowd);

  // Brings in, keeps or sends away each one, to match the content in force.
  void populate();

  // Gives the next line of its routine to each that has finished the last.
  void step();

  std::vector<Character*> characters() const;
  // With those whose zones are served elsewhere.
  std::vector<Name> names() const;
  // How many lines of routines have been refused.
  uint64_t refusals() const { return refusals_; }

 private:
  struct Resident {
    std::shared_ptr<Character> character;
    const ResidentDef* def = nullptr;
    std::string template_key;
    Spot home;
    size_t next_line = 0;
    Tick resumes = 0;
    bool homeward = false;
  };

  void settle(const ResidentDef& def, const std::string& name, const Spot& home,
              std::multimap<std::string, Resident>& former);
  void follow_routine(Resident& resident);
  void restock(const Resident& resident);

  World& world_;
  size_t crowd_;
  ResidentDef default_pattern_;
  std::vector<Resident> residents_;
  std::vector<Name> absent_;
  uint64_t refusals_ = 0;
};

}  // namespace troupe
