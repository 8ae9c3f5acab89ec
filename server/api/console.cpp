#include "server/api/console.h"

#include "server/api/api.h"
#include "server/console/files.h"

namespace troupe::api {
namespace {

// Trusted Types make the browser itself refuse innerHTML and its like.
constexpr const char* content_security_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

Response file_response(const ConsoleFile& file) {
  return {.body = std::string(file.text),
          .content_type = std::string(file.content_type),
          .headers = {{"Content-Security-Policy", content_security_policy},
                      {"Referrer-Policy", "no-referrer"}}};
}

}  // namespace

void add_console_routes(Api& api) {
  for (const ConsoleFile& file : console_files())
    api.add({.method = "GET", .path = file.path, .answer = [file] { return file_response(file); }});
  // These answer from memory without waiting for the disk: an operator needs them most when it
  // fails.
  for (Api::Route route : std::initializer_list<Api::Route>{
           {"GET", "/v1/status", Scope::read, {}, show_status},
           {"GET", "/v1/content", Scope::read, {"after", "limit"}, show_content},
           {"GET", "/v1/zones", Scope::read, {}, list_zones},
           {"GET", "/v1/zones/{key}", Scope::read, {"instance", "after", "limit"}, show_zone},
           {"GET", "/v1/scripts", Scope::read, {}, show_scripts}}) {
    route.despite_trouble = true;
    api.add(std::move(route));
  }
  api.add({"GET", "/v1/zones/{key}/stored", Scope::read, {"instance"}, show_zone_stores});
  api.add({"GET", "/v1/characters/{name}/details", Scope::read, {"explain"}, show_details});
  api.add({"GET", "/v1/characters/{name}/losses", Scope::read, {"after", "limit"}, show_losses});
}

}  // namespace troupe::api
