#include "server/engine/residents.h"

#include <utility>

#include "server/engine/log.h"
#include "server/world/births.h"
#include "server/world/statements.h"
#include "server/world/tick.h"
#include "server/world/transaction.h"

namespace troupe {
namespace {

constexpr Tick pause_after_refusal_ticks = ticks_per_second;

}  // namespace

Residents::Residents(World& world, size_t crowd) : world_(world), crowd_(crowd) {}

void Residents::populate() {
  const Content& content = *world_.content;
  absent_.clear();
  // A resident may have the name of one of the crowd.
  std::multimap<std::string, Resident> former;
  for (Resident& resident : std::exchange(residents_, {})) {
    const std::string name = resident.character->name();
    former.emplace(name, std::move(resident));
  }
  for (const ResidentDef& def : content.residents)
    settle(def, def.name, {def.zone, def.position, def.yaw}, former);

  // A pack without patterns of its own gets a crowd that strolls about in the default template.
  const TemplateDef& standard = content.templates[content.rules.default_template];
  default_pattern_ = {.name = "Extra",
                      .sheet_template = content.rules.default_template,
                      .zone = standard.zone,
                      .position = content.zones[standard.zone].spawn,
                      .routine = {"wander 10", "wait 40"}};
  for (size_t number = 1; number <= crowd_; ++number) {
    const ResidentDef& def = content.crowd.size() == 0
                                 ? default_pattern_
                                 : content.crowd.rows[(number - 1) % content.crowd.size()];
    const ZoneDef& zone = content.zones[def.zone];
    Random random(number);
    const Spot home{def.zone, scatter(random, zone, def.position, zone.view_radius_mm / 3),
                    static_cast<Angle>(random.next())};
    settle(def, fmt::format("{} {}", def.name, number), home, former);
  }
  for (auto& [name, resident] : former) leave_world(world_, *resident.character);
}

void Residents::settle(const ResidentDef& def, const std::string& name, const Spot& home,
                       std::multimap<std::string, Resident>& former) {
  if (!world_.zone_for(home.zone).is_served) {
    if (const Result<Name> parsed = parse_name(name)) absent_.push_back(*parsed);
    return;
  }
  const std::string& template_key = world_.content->templates[def.sheet_template].key;
  Resident resident{.def = &def, .template_key = template_key, .home = home};
  const auto known = former.find(name);
  if (known != former.end() && known->second.template_key == template_key &&
      known->second.character->presence->zone == &world_.zone_for(home.zone)) {
    resident.character = std::move(known->second.character);
    resident.homeward = true;
    former.erase(known);
  } else {
    const auto made = parse_name(name).and_then([&](const Name& parsed) {
      return make_character(
          world_, {.name = parsed, .creation = {.template_key = template_key}, .resident = true},
          server_cause("create"));
    });
    if (!made) {
      log(Severity::warning, "the resident {} stays away: {}", name, made.error().message);
      return;
    }
    resident.character = *made;
    transact(world_, "create", [&](Transaction& arrival) {
      arrival.teleport(*resident.character, place_at(world_, home));
    });
    enter_world(world_, *resident.character);
  }
  residents_.push_back(std::move(resident));
}

void Residents::step() {
  for (Resident& resident : residents_) {
    const Presence& presence = *resident.character->presence;
    if (presence.state.pose.dead()) {
      resident.homeward = true;
      resident.next_line = 0;
    } else if (world_.tick >= resident.resumes && !is_busy(*resident.character)) {
      follow_routine(resident);
    }
  }
}

void Residents::follow_routine(Resident& resident) {
  Character& character = *resident.character;
  const Vec3& home = resident.home.position;
  if (std::exchange(resident.homeward, false)) {
    // One that cannot walk, such as from a seat, starts again where it is.
    if (!execute(world_, character, cmd::GoTo{.x_mm = home.x, .z_mm = home.z, .gait = Gait::walk}))
      resident.resumes = world_.tick + pause_after_refusal_ticks;
    return;
  }
  const std::vector<std::string>& routine = resident.def->routine;
  if (routine.empty()) return;
  if (resident.next_line == 0) restock(resident);
  const std::string& line = routine[resident.next_line];
  resident.next_line = (resident.next_line + 1) % routine.size();

  const Result<Tick> done = carry_out(world_, character, line, home);
  if (done) {
    resident.resumes = world_.tick + *done;
    return;
  }
  ++refusals_;
  log(Severity::debug, "{} could not \"{}\": {}", character.name(), line, done.error().message);
  resident.resumes = world_.tick + pause_after_refusal_ticks;
}

// Resets the sheet each round: a resident never drops anything, so its pack would fill. Wounds,
// effects and cooldowns are left as they are.
void Residents::restock(const Resident& resident) {
  Character& character = *resident.character;
  Result<Sheet> fresh = create_sheet(*world_.content, character.name(),
                                     {.template_key = resident.template_key}, world_.resident_ids);
  if (!fresh) return;
  fresh->effects = character.record.sheet.effects;
  fresh->cooldowns = character.record.sheet.cooldowns;
  if (const Ref<VitalDef> life = world_.rules().life_vital) {
    const std::string& key = world_.content->vitals[life].key;
    fresh->vitals[key] = character.record.sheet.vitals.at(key);
  }
  transact_muted(world_, "restock",
                 [&](Transaction& reset) { reset.replace_sheet(character, std::move(*fresh)); });
}

std::vector<Character*> Residents::characters() const {
  std::vector<Character*> characters;
  characters.reserve(residents_.size());
  for (const Resident& resident : residents_) characters.push_back(resident.character.get());
  return characters;
}

std::vector<Name> Residents::names() const {
  std::vector<Name> names = absent_;
  for (const Resident& resident : residents_) names.push_back(resident.character->record.name);
  return names;
}

}  // namespace troupe
