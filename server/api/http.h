#pragma once

#include "server/http/message.h"

// The API's words for what goes wrong, and for itself.
namespace troupe::api {

using http::percent_encoded, http::Request, http::Respond, http::Response;

// {"error", "message"}
Response error_response(int32_t status, const Refusal& refusal);
// 422 for a rule's refusal; 429 or 503 for one that is worth trying again.
Response error_response(const Refusal& refusal);
// The same, but 404 for `not_found`: for what the path names.
Response lookup_error_response(const Refusal& refusal);
// Whether it says only that the server cannot do this just now.
bool is_transient(const Refusal& refusal);
bool is_transient(const Response& response);

std::string_view openapi_document();

}  // namespace troupe::api
