#include "server/api/idempotency.h"

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <utility>

namespace troupe::api {
namespace {

constexpr size_t max_idempotency_key_bytes = 255;

}  // namespace

Result<std::string> read_idempotency_key(std::string_view header) {
  std::string key;
  std::istringstream(std::string(header)) >> std::quoted(key);
  // Only what is a quoted string from end to end loses its quotes.
  if (key.empty() || (std::ostringstream() << std::quoted(key)).str() != header) key = header;
  const auto is_plain = [](char character) { return character >= ' ' && character <= '~'; };
  if (!key.empty() && key.size() <= max_idempotency_key_bytes &&
      std::all_of(key.begin(), key.end(), is_plain)) {
    return key;
  }
  return refuse(Error::bad_request,
                "This request needs an Idempotency-Key header of 1 to {} ASCII characters.",
                max_idempotency_key_bytes);
}

void Idempotency::run(const std::string& key, std::string digest, Job job, Respond respond) {
  std::deque<Waiting>& line = in_flight_[key];
  line.push_back({std::move(digest), std::move(job), std::move(respond)});
  if (line.size() == 1) claim(key);
}

void Idempotency::claim(const std::string& key) {
  engine_.batcher().store().call<Claimed<KeptAnswer>>(
      [key, digest = in_flight_.at(key).front().digest, now_ms = engine_.world().now.expiry_ms()](
          Directory& directory) { return directory.claim_key(key, digest, now_ms); },
      [this, key](const Result<Claimed<KeptAnswer>>& claimed) {
        if (!claimed) return put_off(key, error_response(claimed.error()));
        if (claimed->rival) {
          return put_off(key, error_response({Error::storage_unavailable,
                                              "Another server is running it. Try again."}));
        }
        if (claimed->stored) return answer_all(*claimed->stored, std::nullopt);
        const Job job = std::move(in_flight_.at(key).front().job);
        job(engine_, [this, key](Response response) {
          response.finish();
          keep(key, response);
        });
      });
}

void Idempotency::keep(const std::string& key, const Response& response) {
  if (is_transient(response)) return put_off(key, response);
  KeptAnswer answer{key, in_flight_.at(key).front().digest, response.status,
                    response.kept_body.value_or(response.body), engine_.world().now.wall_ms};
  if (const auto location = response.headers.find("Location"); location != response.headers.end())
    answer.location = location->second;
  engine_.batcher().keep(answer);
  engine_.batcher().after_commit(
      [this, answer, fresh = response.body] { answer_all(answer, fresh); });
}

void Idempotency::answer_all(const KeptAnswer& answer, std::optional<std::string> fresh_body) {
  const auto line = in_flight_.extract(answer.key);
  TROUPE_ASSERT(!line.empty());
  for (const Waiting& waiting : line.mapped()) {
    Response response{.status = answer.status, .body = answer.body};
    if (!answer.location.empty()) response.headers["Location"] = answer.location;
    if (waiting.digest != answer.request_digest) {
      response = error_response(409, {Error::idempotency_conflict,
                                      "This Idempotency-Key was first used with another body."});
    } else if (fresh_body) {
      response.body = *std::exchange(fresh_body, std::nullopt);
    } else {
      response.headers["Idempotent-Replayed"] = "true";
    }
    waiting.respond(std::move(response));
  }
}

// Nothing has happened and nothing is kept, so the key can be used again. Its release is queued
// before any later claim of it, and so cannot undo that one.
void Idempotency::put_off(const std::string& key, const Response& response) {
  engine_.batcher().store().release({{Claim::Kind::idempotency_key, key}});
  const auto line = in_flight_.extract(key);
  TROUPE_ASSERT(!line.empty());
  for (const Waiting& waiting : line.mapped()) waiting.respond(response);
}

}  // namespace troupe::api
