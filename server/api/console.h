#pragma once

#include "server/api/call.h"

// The console's files, and the routes that were made for it. Any backend may use them too.
namespace troupe::api {

class Api;
void add_console_routes(Api& api);

Result<Job> show_status(const Call& call);
Result<Job> show_scripts(const Call& call);
Result<Job> show_content(const Call& call);
Result<Job> list_zones(const Call& call);
Result<Job> show_zone(const Call& call);
Result<Job> show_zone_stores(const Call& call);
Result<Job> show_details(const Call& call);
Result<Job> show_losses(const Call& call);

}  // namespace troupe::api
