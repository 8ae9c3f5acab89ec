#include "server/api/http.h"

#include "server/api/json.h"

namespace troupe::api {

Response error_response(int32_t status, const Refusal& refusal) {
  Response response =
      json_response({{"error", name_of(refusal.code)}, {"message", refusal.message}}, status);
  if (is_transient(response)) response.headers["Retry-After"] = "1";
  if (status == 401) response.headers["WWW-Authenticate"] = "Bearer";
  return response;
}

Response error_response(const Refusal& refusal) {
  if (refusal.code == Error::forbidden) return error_response(403, refusal);
  if (refusal.code == Error::unauthorized) return error_response(401, refusal);
  if (!is_transient(refusal)) return error_response(422, refusal);
  return error_response(refusal.code == Error::rate_limited ? 429 : 503, refusal);
}

Response lookup_error_response(const Refusal& refusal) {
  return refusal.code == Error::not_found ? error_response(404, refusal) : error_response(refusal);
}

bool is_transient(const Response& response) {
  return response.status == 429 || response.status == 503;
}

bool is_transient(const Refusal& refusal) {
  return refusal.code == Error::rate_limited || refusal.code == Error::storage_unavailable ||
         refusal.code == Error::shutting_down;
}

}  // namespace troupe::api
