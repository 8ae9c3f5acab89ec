#include "server/store/postgres/schema.h"

#include <array>

namespace troupe::postgres {
namespace {

// The tables of sqlite/schema.cpp, which explains their columns, and two more: `troupe` has what
// SQLite keeps in its header, and `write_counts` what it keeps in a file beside it.
constexpr std::string_view format_2 = R"sql(
-- Text that sorts by its bytes, as SQLite's does, whatever the database's locale.
CREATE DOMAIN utf8 AS text COLLATE "C";

CREATE FUNCTION instr(text, text) RETURNS integer IMMUTABLE RETURN strpos($1, $2);
CREATE FUNCTION quote(text) RETURNS text IMMUTABLE RETURN quote_nullable($1);
CREATE FUNCTION quote(bigint) RETURNS text IMMUTABLE RETURN coalesce($1::text, 'NULL');
CREATE FUNCTION quote(boolean) RETURNS text IMMUTABLE RETURN coalesce($1::int::text, 'NULL');

CREATE TABLE troupe (format bigint NOT NULL, lineage utf8);
INSERT INTO troupe VALUES (0, NULL);

CREATE TABLE progress (
  id bigint PRIMARY KEY CHECK (id = 1), next_id bigint NOT NULL, next_ledger_id bigint NOT NULL,
  pruned_through bigint NOT NULL, pruned_ms bigint NOT NULL, commits bigint NOT NULL,
  saved_ms bigint NOT NULL, skeleton_rules utf8 NOT NULL);
INSERT INTO progress VALUES (1, 1, 1, 0, 0, 0, 0, '');

CREATE TABLE writers (
  name utf8 PRIMARY KEY, incarnation bigint NOT NULL, last_batch bigint NOT NULL);
CREATE TABLE write_counts (writer utf8 PRIMARY KEY, writes bigint NOT NULL);

CREATE TABLE claims (
  kind utf8, key utf8, writer utf8 NOT NULL, name utf8, skeleton utf8, account utf8, lender utf8,
  PRIMARY KEY (kind, key));
CREATE INDEX claims_by_skeleton ON claims (skeleton) WHERE skeleton IS NOT NULL;
CREATE INDEX claims_by_account ON claims (account) WHERE account IS NOT NULL;

CREATE TABLE nodes (
  name utf8 PRIMARY KEY, address utf8 NOT NULL, admin utf8 NOT NULL, preferred_zones utf8 NOT NULL,
  players bigint NOT NULL, instances bigint NOT NULL, draining boolean NOT NULL,
  beat_ms bigint NOT NULL, steady_ms bigint NOT NULL);
CREATE TABLE letters (
  id bigint GENERATED ALWAYS AS IDENTITY, recipient utf8, sender utf8 NOT NULL, body utf8 NOT NULL,
  PRIMARY KEY (recipient, id));
CREATE TABLE packs (
  id bigint PRIMARY KEY CHECK (id = 1), hash bigint NOT NULL, compiled utf8 NOT NULL);

-- The room in each page lets a save stay in it, and so leave the indexes alone.
CREATE TABLE characters (
  id bigint PRIMARY KEY, name utf8 NOT NULL, folded utf8 NOT NULL UNIQUE, skeleton utf8 NOT NULL,
  account utf8 NOT NULL, npc boolean NOT NULL, created_ms bigint NOT NULL, body utf8 NOT NULL,
  state utf8 NOT NULL, scale bigint NOT NULL, zone utf8 NOT NULL, x bigint NOT NULL,
  y bigint NOT NULL, z bigint NOT NULL, yaw bigint NOT NULL, timers_ms bigint NOT NULL,
  hidden boolean NOT NULL, deleted_ms bigint, online boolean NOT NULL DEFAULT false,
  seen_ms bigint NOT NULL) WITH (fillfactor = 80);
CREATE INDEX characters_by_skeleton ON characters (skeleton);
CREATE INDEX characters_by_account ON characters (account);
CREATE INDEX npcs ON characters (folded) WHERE npc;
CREATE INDEX deleted ON characters (deleted_ms) WHERE deleted_ms <> 0 AND substr(name, 1, 1) <> '(';
CREATE INDEX guests ON characters (seen_ms) WHERE substr(account, 1, 6) = 'guest:';

CREATE TABLE bases (
  character bigint REFERENCES characters, key utf8, value bigint NOT NULL,
  PRIMARY KEY (character, key));
CREATE TABLE vitals (
  character bigint REFERENCES characters, key utf8, value bigint NOT NULL,
  PRIMARY KEY (character, key));
CREATE TABLE colors (
  character bigint REFERENCES characters, key utf8, value bigint NOT NULL,
  PRIMARY KEY (character, key));
CREATE TABLE tags (
  character bigint REFERENCES characters, key utf8, value bigint NOT NULL,
  PRIMARY KEY (character, key));
CREATE TABLE cooldowns (
  character bigint REFERENCES characters, key utf8, value bigint NOT NULL,
  PRIMARY KEY (character, key));
CREATE TABLE choices (
  character bigint REFERENCES characters, key utf8, value utf8 NOT NULL,
  PRIMARY KEY (character, key));
CREATE TABLE properties (
  character bigint REFERENCES characters, key utf8, value utf8 NOT NULL,
  PRIMARY KEY (character, key));
CREATE TABLE balances (
  character bigint REFERENCES characters, key utf8,
  value bigint NOT NULL CHECK (value BETWEEN 1 AND 9007199254740991),
  PRIMARY KEY (character, key));
CREATE TABLE effects (
  character bigint REFERENCES characters, key utf8, value bigint NOT NULL, stacks bigint NOT NULL,
  ticks_into_period bigint NOT NULL, source utf8, source_attributes utf8,
  PRIMARY KEY (character, key));

CREATE TABLE nonces (
  character bigint REFERENCES characters, position bigint, nonce bigint NOT NULL,
  seq bigint NOT NULL, forgotten_through bigint NOT NULL, kicked utf8,
  PRIMARY KEY (character, position));
CREATE TABLE outcomes (
  character bigint REFERENCES characters, ordinal bigint, nonce bigint NOT NULL,
  seq bigint NOT NULL, item bigint, error utf8, message utf8, result utf8,
  PRIMARY KEY (character, ordinal));
CREATE TABLE former_names (
  character bigint REFERENCES characters, name utf8, through_entry bigint, folded utf8 NOT NULL,
  PRIMARY KEY (character, name, through_entry));
CREATE INDEX former_names_by_name ON former_names (folded);

CREATE TABLE timers (
  id bigint PRIMARY KEY, character bigint REFERENCES characters, zone utf8, due_ms bigint NOT NULL,
  timer utf8 NOT NULL, key utf8, args utf8);
CREATE INDEX timers_by_owner ON timers (character, zone);
CREATE TABLE zone_properties (zone utf8, key utf8, value utf8 NOT NULL, PRIMARY KEY (zone, key));

CREATE TABLE items (
  id bigint PRIMARY KEY,
  key utf8, count bigint, character bigint, slot utf8, container bigint, zone utf8, x bigint,
  y bigint, z bigint, dropped_ms bigint, modifiers utf8, dye bigint, condition utf8,
  split_from bigint, chest utf8, chest_owner utf8, bound boolean, looks_like utf8,
  properties utf8, durability bigint,
  CHECK (key IS NOT NULL AND count IS NOT NULL AND count > 0),
  FOREIGN KEY (character) REFERENCES characters DEFERRABLE INITIALLY DEFERRED,
  FOREIGN KEY (container) REFERENCES items DEFERRABLE INITIALLY DEFERRED);
CREATE INDEX items_by_holder ON items (character, chest_owner);
CREATE INDEX items_by_zone ON items (zone) WHERE character IS NULL AND chest_owner IS NULL;
CREATE INDEX items_by_container ON items (container) WHERE container IS NOT NULL;

CREATE TABLE checkpoint_items (LIKE items, PRIMARY KEY (id));
CREATE INDEX checkpoint_chests ON checkpoint_items (chest_owner) WHERE chest_owner IS NOT NULL;
CREATE TABLE checkpoint_bases (LIKE bases, PRIMARY KEY (character, key));
CREATE TABLE checkpoint_balances (LIKE balances, PRIMARY KEY (character, key));

CREATE TABLE ledger (
  id bigint PRIMARY KEY, deed bigint NOT NULL, at_ms bigint NOT NULL, actor utf8 NOT NULL,
  reason utf8 NOT NULL, request utf8, script utf8, verb utf8, fixture utf8, staff boolean,
  conserves boolean NOT NULL, character bigint, field utf8, key utf8, from_value bigint,
  to_value bigint, data utf8, item bigint, merged_into bigint,
  from_key utf8, from_count bigint, from_character bigint, from_slot utf8,
  from_container bigint, from_zone utf8, from_x bigint, from_y bigint, from_z bigint,
  from_dropped_ms bigint, from_modifiers utf8, from_dye bigint, from_condition utf8,
  from_split_from bigint, from_chest utf8, from_chest_owner utf8, from_bound boolean,
  from_looks_like utf8, from_properties utf8, from_durability bigint,
  to_key utf8, to_count bigint, to_character bigint, to_slot utf8, to_container bigint,
  to_zone utf8, to_x bigint, to_y bigint, to_z bigint, to_dropped_ms bigint, to_modifiers utf8,
  to_dye bigint, to_condition utf8, to_split_from bigint, to_chest utf8, to_chest_owner utf8,
  to_bound boolean, to_looks_like utf8, to_properties utf8, to_durability bigint);
CREATE INDEX ledger_by_item ON ledger (item, id) WHERE item IS NOT NULL;
CREATE INDEX ledger_by_merge ON ledger (merged_into, id) WHERE merged_into IS NOT NULL;
CREATE INDEX ledger_by_loss ON ledger (from_character, id) WHERE from_character IS NOT NULL
  AND (to_character IS DISTINCT FROM from_character OR to_count < from_count);
CREATE INDEX ledger_of_staff ON ledger (id) WHERE staff AND id = deed;
CREATE INDEX ledger_by_staff ON ledger (actor, id) WHERE staff AND id = deed;
CREATE INDEX ledger_of_links ON ledger (substr(data, instr(data, ',"account":')))
  WHERE field = 'staff' AND key = 'link';
CREATE INDEX ledger_by_base ON ledger (character, id) WHERE field = 'base';
CREATE INDEX ledger_from_chests ON ledger (from_chest_owner) WHERE from_chest_owner IS NOT NULL;
CREATE INDEX ledger_to_chests ON ledger (to_chest_owner) WHERE to_chest_owner IS NOT NULL;

CREATE TABLE restores (
  resumed_at bigint PRIMARY KEY, skipped_from bigint NOT NULL, at_ms bigint NOT NULL);
CREATE TABLE restored (entry bigint PRIMARY KEY, units bigint NOT NULL, item bigint NOT NULL);
CREATE TABLE erasures (
  id bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY, word utf8, folded utf8,
  after_entry bigint NOT NULL, through_entry bigint NOT NULL);

CREATE TABLE answers (
  key utf8 PRIMARY KEY, request_digest utf8 NOT NULL, status bigint NOT NULL, body utf8 NOT NULL,
  at_ms bigint NOT NULL, location utf8);
CREATE INDEX answers_by_age ON answers (at_ms);
CREATE TABLE bans (
  account utf8 PRIMARY KEY, reason utf8 NOT NULL, at_ms bigint NOT NULL, until_ms bigint);
CREATE TABLE staff_tokens (
  name utf8 PRIMARY KEY, digest utf8 NOT NULL, scopes utf8 NOT NULL, created_ms bigint NOT NULL,
  made_by utf8 NOT NULL);
)sql";

// Script N takes a database from format N to N + 1. A released script never changes. Format 1 was
// never in PostgreSQL.
constexpr auto scripts = std::to_array<std::string_view>({"", format_2});
static_assert(scripts.size() == sql::current_format);

constexpr std::string_view lineage = R"(concat_ws('/',
  (SELECT system_identifier FROM pg_control_system()), 'troupe'::regclass::oid,
  substr(pg_walfile_name(pg_current_wal_lsn()), 1, 8)))";

}  // namespace

size_t format_of(sql::Database& db) {
  bool is_ours = false;
  {
    sql::Query tables = db.query(
        "SELECT count(*), bool_or(tablename = 'troupe'), current_setting('server_encoding')"
        " FROM pg_tables WHERE schemaname = current_schema()");
    tables.next_row();
    const bool is_empty = tables.integer() == 0;
    is_ours = tables.integer() != 0;
    if (const std::string encoding = tables.text(); encoding != "UTF8")
      sql::fail("its encoding is {}; make one with `createdb -E UTF8 -T template0`", encoding);
    if (is_empty) return 0;
  }
  const int64_t format = is_ours ? db.integer("SELECT format FROM troupe") : 0;
  if (format < 2) sql::fail("it has tables, and is not a Troupe database; use an empty one");
  if (static_cast<size_t>(format) > sql::current_format) throw sql::NewerFormat(format);
  return static_cast<size_t>(format);
}

size_t migrate(sql::Database& db) {
  db.lock("schema");
  const size_t format = format_of(db);
  if (format == sql::current_format) return format;
  for (const std::string_view script : std::span(scripts).subspan(format)) {
    if (!script.empty()) db.run_script(std::string(script));
  }
  db.run(fmt::format("UPDATE troupe SET format = ?, lineage = coalesce(lineage, {})", lineage),
         sql::current_format);
  return format;
}

bool go_on_from_copy(sql::Database& db, int64_t now_ms) {
  if (db.integer(fmt::format("SELECT lineage = {} FROM troupe", lineage)) != 0) return false;
  sql::begin_epoch(db, 0, now_ms);
  db.run(fmt::format("UPDATE troupe SET lineage = {}", lineage));
  return true;
}

void mark_as_copy(sql::Database& db) {
  db.run("UPDATE troupe SET lineage = ''");
}

}  // namespace troupe::postgres
