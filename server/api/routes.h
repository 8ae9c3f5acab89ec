#pragma once

#include "server/api/call.h"

// Each refuses a call that is malformed.
namespace troupe::api {

Result<Job> search_characters(const Call& call);
Result<Job> show_character(const Call& call);
Result<Job> create_character(const Call& call);
Result<Job> command_npc(const Call& call);

Result<Job> run_transaction(const Call& call);

Result<Job> kick_character(const Call& call);
Result<Job> list_bans(const Call& call);
Result<Job> add_ban(const Call& call);
Result<Job> lift_ban(const Call& call);

Result<Job> show_item(const Call& call);
Result<Job> show_ledger(const Call& call);

class Reloader;
Result<Job> reload_content(Reloader& reloader, const Call& call);

}  // namespace troupe::api
