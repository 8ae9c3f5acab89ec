#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "server/api/staff.h"
#include "server/api/streams.h"
#include "server/engine/engine.h"
#include "server/json/ids.h"

// What the routes have in common. A route reads its call on the caller's thread, and gives a job
// for the world's.
namespace troupe::api {

struct Call {
  const Request& request;
  std::string subject;  // what the path names: a character, an item or an account
  std::map<std::string, std::string> query;
  StaffToken caller;  // empty outside /v1
  std::shared_ptr<Staff> staff;
  Streams& streams;
  // Those whom it concerns, which decides the node that runs it. A route may add to them.
  mutable std::set<std::string> characters;

  // Empty if it is absent.
  std::string parameter(const std::string& name) const;
  Result<bool> flag(const std::string& name) const;
  // The size of a page.
  Result<size_t> limit() const;
};

// Responds exactly once, in this tick or a later one.
using Job = std::function<void(Engine&, const Respond&)>;

// Refuses while the server stops, and while the disk fails.
Result<> check_serving(Engine& engine);
// Also while the disk is behind. What passes counts towards that limit.
Result<> admit_change(Engine& engine);

// So that no response reveals what a crash could undo.
void respond_once_stored(Engine& engine, const Respond& respond, Response response);

// `read` runs on the queries' thread, which keeps a long page off the tick.
void respond_from_store(Engine& engine, const Respond& respond,
                        const std::function<Result<Response>(Queries&)>& read);

// Null if no resident or creature has that handle.
const Character* find_resident(const World& world, std::string_view name);

// Only a transaction can do with a character that is on loan.
enum class Intention : uint8_t { look, change, transact };
// As Registry::peek or Registry::find, but a resident gives `not_yours`.
void find_stored(Engine& engine, const std::string& name, Intention intention,
                 Registry::Found found);

}  // namespace troupe::api
