#pragma once

#include "server/api/call.h"

// Each refuses a call that is malformed.
namespace troupe::api {

Result<Job> search_characters(const Call& call);
Result<Job> show_character(const Call& call);
Result<Job> create_character(const Call& call);
Result<Job> command_npc(const Call& call);

Result<Job> change_character(const Call& call);
Result<Job> delete_character(const Call& call);
Result<Job> undelete_character(const Call& call);
Result<Job> roll_back_character(const Call& call);

Result<Job> show_account(const Call& call);
Result<Job> export_account(const Call& call);
Result<Job> erase_account(const Call& call);

Result<Job> show_caller(const Call& call);
Result<Job> list_tokens(const Call& call);
Result<Job> make_token(const Call& call);
Result<Job> end_token(const Call& call);

Result<Job> run_transaction(const Call& call);

Result<Job> kick_character(const Call& call);
Result<Job> list_bans(const Call& call);
Result<Job> add_ban(const Call& call);
Result<Job> lift_ban(const Call& call);
Result<Job> announce_text(const Call& call);

Result<Job> show_item(const Call& call);
Result<Job> show_ledger(const Call& call);
Result<Job> list_actions(const Call& call);
Result<Job> stream_events(const Call& call);

Result<Job> list_nodes(const Node& self, const Call& call);
Result<Job> drain_node(const Node& self, const Call& call);

class Reloader;
Result<Job> reload_content(Reloader& reloader, const Call& call);

}  // namespace troupe::api
