#include "server/api/call.h"

#include <utility>

#include "shared/core/utf8.h"

namespace troupe::api {
namespace {

constexpr size_t default_page_size = 100;
constexpr size_t max_page_size = 1000;

}  // namespace

std::string Call::parameter(const std::string& name) const {
  const auto found = query.find(name);
  return found == query.end() ? "" : found->second;
}

Result<bool> Call::flag(const std::string& name) const {
  if (!query.contains(name)) return false;
  const std::string text = parameter(name);
  if (text == "true" || text == "false") return text == "true";
  return refuse(Error::bad_request, "{} must be true or false, not \"{}\".", name, printable(text));
}

Result<size_t> Call::limit() const {
  if (!query.contains("limit")) return default_page_size;
  const std::optional<uint64_t> size = parse_id(parameter("limit"));
  if (size && *size >= 1 && *size <= max_page_size) return *size;
  return refuse(Error::bad_request, "limit must be a whole number from 1 to {}, not \"{}\".",
                max_page_size, printable(parameter("limit")));
}

Result<> check_serving(Engine& engine) {
  if (engine.is_stopping()) return refuse(Error::shutting_down, "The server is stopping.");
  if (const std::optional<Refusal>& failure = engine.batcher().progress().failure) {
    return refuse(Error::storage_unavailable, "The server cannot save just now: {}",
                  failure->message);
  }
  return {};
}

Result<> admit_change(Engine& engine) {
  TROUPE_TRY(check_serving(engine));
  TROUPE_TRY(engine.batcher().check_accepting());
  engine.batcher().count_operation();
  return {};
}

void respond_once_stored(Engine& engine, const Respond& respond, Response response) {
  // The response was made from memory, which is ahead of the disk until the batcher is clean.
  // "Try again" reveals nothing.
  if (engine.batcher().is_clean() || is_transient(response)) return respond(std::move(response));
  engine.batcher().after_commit(
      [respond, response = std::move(response)]() mutable { respond(std::move(response)); });
}

void respond_from_store(Engine& engine, const Respond& respond,
                        const std::function<Result<Response>(Queries&)>& read) {
  engine.batcher().store().ask<Response>(read, [respond](Result<Response> response) {
    respond(response ? std::move(*response) : lookup_error_response(response.error()));
  });
}

const Character* find_resident(const World& world, std::string_view name) {
  const Character* found = find_by_handle(world, name);
  return found != nullptr && found->resident ? found : nullptr;
}

void find_stored(Engine& engine, const std::string& name, Intention intention,
                 Registry::Found found) {
  const auto explained = [&engine, name,
                          found = std::move(found)](const Result<CharacterPtr>& stored) {
    if (stored || stored.error().code != Error::not_found) return found(stored);
    if (const Character* resident = find_resident(engine.world(), name)) {
      return found(refuse(Error::not_yours, "{} is {}.", resident->name(),
                          resident->creature ? "a creature, which only ops control"
                                             : "a resident, whom only the content controls"));
    }
    found(refuse(Error::not_found, "There is no character named \"{}\".", printable(name)));
  };
  if (intention == Intention::look) return engine.registry().peek(name, explained);
  engine.registry().find(name, explained,
                         intention == Intention::transact ? Reach::borrow : Reach::none);
}

}  // namespace troupe::api
