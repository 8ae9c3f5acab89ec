#include "server/scripts/bridge.h"

#include <algorithm>

#include "server/json/ids.h"
#include "server/scripts/views.h"
#include "shared/core/geometry.h"
#include "shared/sheet/properties.h"
#include "shared/text/catalog_json.h"
#include "shared/text/json_units.h"

namespace troupe {
namespace {

using lua::Json;

// The server's work, in the instructions that take about as long.
constexpr int64_t steps_per_op = 400;
constexpr int64_t steps_per_spawn = 2000;
constexpr int64_t steps_per_row = 50;
constexpr int64_t steps_per_reading = 200;
constexpr int64_t steps_per_character_passed = 2;

Finder finder_for(Transaction& transaction, lua::Program& program, std::string zone) {
  const auto named = [&transaction](const std::string& name) -> Result<Character*> {
    // Mostly it is the event's own character as the event spelt it, and folding a name is dear.
    const auto& involved = transaction.involved();
    if (!involved.empty() && involved.begin()->second->name() == name)
      return involved.begin()->second;
    if (const auto party = involved.find(fold_name(name)); party != involved.end())
      return party->second;
    if (Character* present = find_by_handle(transaction.world(), name)) return present;
    return refuse(Error::not_found, "Nobody named \"{}\" is in the world.", printable(name));
  };
  const auto holding = [&transaction, &program](ItemId item) -> std::optional<Holding> {
    for (const auto& [name, character] : transaction.involved()) {
      if (const std::optional<Holding> found = find_with(*character, item)) return found;
    }
    for (const auto& [entity, character] : transaction.world().present) {
      program.charge(2 * steps_per_character_passed);
      if (const std::optional<Holding> found = find_with(*character, item)) return found;
    }
    return std::nullopt;
  };
  return {named, holding, std::move(zone)};
}

bool is_leaving(const Character& character) {
  return character.creature && character.creature->despawned;
}

}  // namespace

Bridge::Bridge(Transaction& transaction, lua::Program& program, const std::string& script,
               std::string zone)
    : transaction_(transaction),
      program_(program),
      script_(script),
      stager_(transaction, finder_for(transaction, program, std::move(zone))) {}

Result<lua::Value> Bridge::invoke(std::string_view function, const Json& arguments) {
  fault_.clear();
  const auto argument = [&](size_t index, const char* name) {
    return Field(index < arguments.size() ? &arguments[index] : nullptr, name, fault_);
  };
  if (function == "run") return run(arguments.empty() ? Json::object() : arguments[0]);
  if (function == "character") return character(argument(0, "troupe.character's WHO"));
  if (function == "zone")
    return zone(argument(0, "troupe.zone's ZONE"), argument(1, "troupe.zone's INSTANCE"));
  if (function == "near")
    return near(argument(0, "troupe.near's WHO"), argument(1, "troupe.near's METRES"));
  if (function == "now") return lua::Value{json_units::decimal(transaction_.world().now.wall_ms)};
  if (function == "random")
    return random(argument(0, "troupe.random's A"), argument(1, "troupe.random's B"));
  TROUPE_ASSERT(function == "definition");
  return definition(argument(0, "troupe.definition's KIND"),
                    argument(1, "troupe.definition's KEY"));
}

Result<> Bridge::check() const {
  if (fault_.empty()) return {};
  return Refused(Refusal{Error::script_error, fault_});
}

// A script may catch the refusal and go on, so whatever the op had staged is taken back.
Result<lua::Value> Bridge::run(const Json& op) {
  const Step step = read_step(Field(&op, "op", fault_), needs_);
  if (!fault_.empty())
    return Refused(last_malformed_op_.emplace(Refusal{Error::bad_request, fault_}));
  const Transaction::Savepoint savepoint = transaction_.save();
  const size_t rows_before = transaction_.rows();
  const Result<OpResult> result = stager_.stage(step);
  const auto rows = static_cast<int64_t>(transaction_.rows() - rows_before);
  const auto sent = static_cast<int64_t>(transaction_.sent_bytes() - savepoint.sent_bytes);
  program_.charge((std::holds_alternative<op::Spawn>(step.op) ? steps_per_spawn : steps_per_op) +
                  rows * steps_per_row + sent / 64);
  if (!result) {
    transaction_.roll_back_to(savepoint);
    needs_.labels.erase(step.label);
    return Refused(result.error());
  }
  if (rows > 0) transaction_.credit(script_);
  return lua::Value{result_json(*result)};
}

// A client knows others by their entities. No name starts with a digit.
Result<Character*> Bridge::find(const Field& who) {
  const std::string handle =
      who.is_integer() ? who.value().dump() : short_text(who.required(), max_name_bytes);
  TROUPE_TRY(check());
  const std::optional<uint64_t> entity = parse_id(handle);
  if (!entity) return stager_.find(handle);
  const CharacterList& present = transaction_.world().present;
  const auto found = present.find({*entity});
  if (found != present.end()) return found->second;
  return refuse(Error::not_found, "There is no such character in the world.");
}

Result<lua::Value> Bridge::character(const Field& who) {
  return find(who).map([&](const Character* found) {
    program_.charge(steps_per_reading + static_cast<int64_t>(found->inventory.size()));
    return character_value(transaction_, *found);
  });
}

Result<lua::Value> Bridge::zone(const Field& key, const Field& instance) {
  const op::ZoneRef wanted{short_text(key.required(), max_key_bytes), instance.text()};
  TROUPE_TRY(check());
  const Result<Zone*> found = stager_.find(wanted);
  TROUPE_TRY(found);
  const World& world = transaction_.world();
  const std::string& address = (*found)->address;
  const auto stored = world.zone_properties.find(address);
  Json json = {{"key", key_in(address)}, {"characters", Json::array()}};
  if (const std::string name = instance_in(address); !name.empty()) json["instance"] = name;
  json["properties"] = json_units::properties(
      readable_properties(*world.content, PropertyOwner::zone, Audience::server,
                          stored != world.zone_properties.end() ? stored->second : Properties()));
  Json& characters = json["characters"];
  for (const auto& [entity, character] : (*found)->characters) {
    if (!is_leaving(*character)) characters.push_back(character->handle());
  }
  program_.charge(steps_per_reading);
  return lua::Value{std::move(json)};
}

Result<lua::Value> Bridge::near(const Field& who, const Field& metres) {
  const int64_t radius_mm = metres.required().milli(0, max_amount);
  const Result<Character*> found = find(who);
  TROUPE_TRY(check());
  TROUPE_TRY(found);
  TROUPE_TRY(transaction_.require_surroundings(**found));
  const Place centre = transaction_.place_of(**found);
  std::vector<std::tuple<int64_t, EntityId, const Character*>> nearby;
  for (const auto& [entity, other] : centre.zone->characters) {
    const int64_t squared =
        ground_distance_squared(centre.position, other->presence->state.motion.position);
    if (squared <= radius_mm * radius_mm && other != *found && !other->record.hidden &&
        !is_leaving(*other))
      nearby.emplace_back(squared, entity, other);
  }
  std::sort(nearby.begin(), nearby.end());
  program_.charge(steps_per_reading + steps_per_character_passed *
                                          static_cast<int64_t>(centre.zone->characters.size()));
  Json handles = Json::array();
  for (const auto& [squared, entity, other] : nearby) handles.push_back(other->handle());
  return lua::Value{std::move(handles)};
}

Result<lua::Value> Bridge::random(const Field& low, const Field& high) {
  const int64_t least = low.required().whole(-max_exact, max_exact);
  const int64_t most = high.required().whole(least, max_exact, least);
  TROUPE_TRY(check());
  return lua::Value{least + static_cast<int64_t>(transaction_.world().random.next() %
                                                 static_cast<uint64_t>(most - least + 1))};
}

Result<lua::Value> Bridge::definition(const Field& kind, const Field& key) const {
  constexpr auto kinds =
      std::to_array<std::string_view>({"item", "effect", "tag", "currency", "property"});
  const std::string_view chosen = kinds.at(kind.required().among(kinds));
  const std::string wanted = key.required().text();
  TROUPE_TRY(check());
  program_.charge(steps_per_reading);
  const Content& content = *transaction_.world().content;
  const auto from = [&](const auto& table) {
    const auto* def = table.get(wanted);
    return lua::Value{def != nullptr ? definition_json(content, *def) : Json()};
  };
  if (chosen == "item") return from(content.items);
  if (chosen == "effect") return from(content.effects);
  if (chosen == "tag") return from(content.tags);
  if (chosen == "currency") return from(content.currencies);
  return from(content.properties.find(wanted) ? content.properties : content.server_properties);
}

}  // namespace troupe
