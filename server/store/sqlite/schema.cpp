#include "server/store/sqlite/schema.h"

#include <array>

#include "server/store/sql/readers.h"

namespace troupe::sqlite {
namespace {

constexpr int64_t application_id = 0x54525045;  // "TRPE"

// SQLite keeps the comments inside a statement, so an operator sees them with `.schema`.
constexpr std::string_view format_1 = R"sql(
CREATE TABLE progress (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  last_batch INTEGER NOT NULL,
  next_id INTEGER NOT NULL,  -- no item or character has had an id from here up
  next_ledger_id INTEGER NOT NULL,
  pruned_through INTEGER NOT NULL  -- the checkpoint tables stand for the ledger up to this row
) STRICT;
INSERT INTO progress VALUES (1, 0, 1, 1, 0);

CREATE TABLE characters (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  folded TEXT NOT NULL UNIQUE,
  skeleton TEXT NOT NULL,
  account TEXT NOT NULL,
  npc INTEGER NOT NULL,
  created_ms INTEGER NOT NULL,
  body TEXT NOT NULL,
  state TEXT NOT NULL,
  scale INTEGER NOT NULL,  -- thousandths
  zone TEXT NOT NULL,
  x INTEGER NOT NULL,  -- millimetres
  y INTEGER NOT NULL,
  z INTEGER NOT NULL,
  yaw INTEGER NOT NULL  -- 65536 to a turn
) STRICT;
CREATE INDEX characters_by_skeleton ON characters (skeleton);
CREATE INDEX characters_by_account ON characters (account);
CREATE INDEX npcs ON characters (folded) WHERE npc;

CREATE TABLE bases (
  character INTEGER NOT NULL REFERENCES characters,
  key TEXT NOT NULL,
  value INTEGER NOT NULL,  -- thousandths
  PRIMARY KEY (character, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE vitals (
  character INTEGER NOT NULL REFERENCES characters,
  key TEXT NOT NULL,
  value INTEGER NOT NULL,
  PRIMARY KEY (character, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE effects (
  character INTEGER NOT NULL REFERENCES characters,
  key TEXT NOT NULL,
  value INTEGER NOT NULL,  -- ticks left
  PRIMARY KEY (character, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE choices (
  character INTEGER NOT NULL REFERENCES characters,
  key TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (character, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE colors (
  character INTEGER NOT NULL REFERENCES characters,
  key TEXT NOT NULL,
  value INTEGER NOT NULL,  -- 0xRRGGBB
  PRIMARY KEY (character, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE nonces (
  character INTEGER NOT NULL REFERENCES characters,
  position INTEGER NOT NULL,  -- the most recent is the highest
  nonce INTEGER NOT NULL,  -- this and seq are 64 unsigned bits, so they may show as negative
  seq INTEGER NOT NULL,
  PRIMARY KEY (character, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE outcomes (
  character INTEGER NOT NULL REFERENCES characters,
  ordinal INTEGER NOT NULL,
  nonce INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  item INTEGER,
  error TEXT,  -- NULL for a success
  message TEXT,
  PRIMARY KEY (character, ordinal)
) STRICT, WITHOUT ROWID;

CREATE TABLE items (
  id INTEGER PRIMARY KEY,
  key TEXT NOT NULL,
  count INTEGER NOT NULL CHECK (count > 0),
  character INTEGER REFERENCES characters DEFERRABLE INITIALLY DEFERRED,  -- NULL on the ground
  slot TEXT,
  container INTEGER REFERENCES items DEFERRABLE INITIALLY DEFERRED,
  zone TEXT,  -- this and the next four are for the ground
  x INTEGER,
  y INTEGER,
  z INTEGER,
  dropped_ms INTEGER,
  modifiers TEXT,  -- JSON: [[attribute, flat thousandths, percent], ...]
  dye INTEGER,  -- 0xRRGGBB, each byte a percentage
  condition TEXT,
  split_from INTEGER
) STRICT;
CREATE INDEX items_by_character ON items (character);
CREATE INDEX items_by_container ON items (container) WHERE container IS NOT NULL;

CREATE TABLE ledger (
  id INTEGER PRIMARY KEY,
  deed INTEGER NOT NULL,  -- the id of the first of the rows that happened together
  at_ms INTEGER NOT NULL,
  actor TEXT NOT NULL,
  reason TEXT NOT NULL,
  request TEXT,
  conserves INTEGER NOT NULL,  -- 1 if the deed makes and destroys no units
  -- A change of a sheet.
  character INTEGER, field TEXT, key TEXT, from_value INTEGER, to_value INTEGER,
  -- A change of an item: its row of `items` before and after, all NULL where it did not exist.
  item INTEGER, merged_into INTEGER,
  from_key TEXT, from_count INTEGER, from_character INTEGER, from_slot TEXT,
  from_container INTEGER, from_zone TEXT, from_x INTEGER, from_y INTEGER, from_z INTEGER,
  from_dropped_ms INTEGER, from_modifiers TEXT, from_dye INTEGER, from_condition TEXT,
  from_split_from INTEGER,
  to_key TEXT, to_count INTEGER, to_character INTEGER, to_slot TEXT,
  to_container INTEGER, to_zone TEXT, to_x INTEGER, to_y INTEGER, to_z INTEGER,
  to_dropped_ms INTEGER, to_modifiers TEXT, to_dye INTEGER, to_condition TEXT,
  to_split_from INTEGER
) STRICT;
CREATE INDEX ledger_by_item ON ledger (item) WHERE item IS NOT NULL;
CREATE INDEX ledger_by_merge ON ledger (merged_into) WHERE merged_into IS NOT NULL;
CREATE INDEX ledger_by_loss ON ledger (from_character) WHERE from_character IS NOT NULL
  AND (to_character IS NOT from_character OR to_count < from_count);

CREATE TABLE checkpoint_items (
  -- `items` as it stood after the last pruned row of the ledger.
  id INTEGER PRIMARY KEY, key TEXT NOT NULL, count INTEGER NOT NULL, character INTEGER, slot TEXT,
  container INTEGER, zone TEXT, x INTEGER, y INTEGER, z INTEGER, dropped_ms INTEGER,
  modifiers TEXT, dye INTEGER, condition TEXT, split_from INTEGER
) STRICT;

CREATE TABLE checkpoint_bases (
  character INTEGER NOT NULL,
  key TEXT NOT NULL,
  value INTEGER NOT NULL,
  PRIMARY KEY (character, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE restores (
  -- Each restore skips the ledger ids from `skipped_from` to just below `resumed_at`.
  resumed_at INTEGER PRIMARY KEY,
  skipped_from INTEGER NOT NULL,
  at_ms INTEGER NOT NULL
) STRICT;

CREATE TABLE answers (
  key TEXT NOT NULL PRIMARY KEY,  -- the request's idempotency key
  request_digest TEXT NOT NULL,
  status INTEGER NOT NULL,
  body TEXT NOT NULL,
  at_ms INTEGER NOT NULL
) STRICT;
CREATE INDEX answers_by_age ON answers (at_ms);

CREATE TABLE bans (
  account TEXT NOT NULL PRIMARY KEY,
  reason TEXT NOT NULL,
  at_ms INTEGER NOT NULL,
  until_ms INTEGER  -- NULL is for good
) STRICT, WITHOUT ROWID;
)sql";

constexpr std::string_view format_2 = R"sql(
ALTER TABLE progress DROP COLUMN last_batch;

ALTER TABLE progress ADD COLUMN commits INTEGER NOT NULL DEFAULT 0;
ALTER TABLE progress ADD COLUMN saved_ms INTEGER NOT NULL DEFAULT 0;
ALTER TABLE progress ADD COLUMN skeleton_rules TEXT NOT NULL DEFAULT '';
UPDATE progress SET saved_ms = coalesce((SELECT at_ms FROM ledger ORDER BY id DESC LIMIT 1), 0);

ALTER TABLE answers ADD COLUMN location TEXT;

ALTER TABLE nonces ADD COLUMN forgotten_through INTEGER NOT NULL DEFAULT 0;
ALTER TABLE nonces ADD COLUMN kicked TEXT;
UPDATE nonces SET forgotten_through = coalesce(
  (SELECT min(seq) - 1 FROM outcomes WHERE character = nonces.character AND nonce = nonces.nonce),
  seq);

CREATE TABLE writers (
  name TEXT NOT NULL PRIMARY KEY,
  incarnation INTEGER NOT NULL,  -- random, and new at each start; any other is fenced
  last_batch INTEGER NOT NULL  -- each incarnation counts from 1
) STRICT, WITHOUT ROWID;

CREATE TABLE claims (
  kind TEXT NOT NULL,  -- 'character', 'idempotency key', 'chests', 'closed account',
                       -- 'zone' or 'instance'
  key TEXT NOT NULL,  -- for a character, its folded name
  writer TEXT NOT NULL,
  name TEXT,  -- this and the next two are for a character that was new when it was claimed
  skeleton TEXT,
  account TEXT,
  lender TEXT,  -- the writer that it goes back to
  PRIMARY KEY (kind, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX claims_by_skeleton ON claims (skeleton) WHERE skeleton IS NOT NULL;
CREATE INDEX claims_by_account ON claims (account) WHERE account IS NOT NULL;

CREATE TABLE nodes (
  name TEXT NOT NULL PRIMARY KEY,  -- of its writer
  address TEXT NOT NULL,
  admin TEXT NOT NULL,
  preferred_zones TEXT NOT NULL,  -- with commas between
  players INTEGER NOT NULL,
  instances INTEGER NOT NULL,
  draining INTEGER NOT NULL,
  beat_ms INTEGER NOT NULL,  -- its last beat, by the database's clock
  steady_ms INTEGER NOT NULL  -- since when it has missed none
) STRICT, WITHOUT ROWID;

CREATE TABLE letters (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  recipient TEXT NOT NULL,
  sender TEXT NOT NULL,
  body TEXT NOT NULL
) STRICT;

CREATE TABLE packs (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  hash INTEGER NOT NULL,
  compiled TEXT NOT NULL
) STRICT;

ALTER TABLE items ADD COLUMN chest TEXT /* its key, in `zone` */;
ALTER TABLE items ADD COLUMN chest_owner TEXT /* NULL for the zone, the id of a character, or account:ACCOUNT */;
ALTER TABLE items ADD COLUMN bound INTEGER;
ALTER TABLE items ADD COLUMN looks_like TEXT;
ALTER TABLE items ADD COLUMN properties TEXT /* a JSON object */;
ALTER TABLE items ADD COLUMN durability INTEGER /* NULL while it is whole; outside the audit */;

ALTER TABLE checkpoint_items ADD COLUMN chest TEXT;
ALTER TABLE checkpoint_items ADD COLUMN chest_owner TEXT;
ALTER TABLE checkpoint_items ADD COLUMN bound INTEGER;
ALTER TABLE checkpoint_items ADD COLUMN looks_like TEXT;
ALTER TABLE checkpoint_items ADD COLUMN properties TEXT;
ALTER TABLE checkpoint_items ADD COLUMN durability INTEGER;

ALTER TABLE ledger ADD COLUMN from_chest TEXT;
ALTER TABLE ledger ADD COLUMN from_chest_owner TEXT;
ALTER TABLE ledger ADD COLUMN from_bound INTEGER;
ALTER TABLE ledger ADD COLUMN from_looks_like TEXT;
ALTER TABLE ledger ADD COLUMN from_properties TEXT;
ALTER TABLE ledger ADD COLUMN from_durability INTEGER;

ALTER TABLE ledger ADD COLUMN to_chest TEXT;
ALTER TABLE ledger ADD COLUMN to_chest_owner TEXT;
ALTER TABLE ledger ADD COLUMN to_bound INTEGER;
ALTER TABLE ledger ADD COLUMN to_looks_like TEXT;
ALTER TABLE ledger ADD COLUMN to_properties TEXT;
ALTER TABLE ledger ADD COLUMN to_durability INTEGER;

DROP INDEX items_by_character;
CREATE INDEX items_by_holder ON items (character, chest_owner);

ALTER TABLE characters ADD COLUMN timers_ms INTEGER NOT NULL DEFAULT 0;

ALTER TABLE effects ADD COLUMN stacks INTEGER NOT NULL DEFAULT 1;
ALTER TABLE effects ADD COLUMN ticks_into_period INTEGER NOT NULL DEFAULT 0;
ALTER TABLE effects ADD COLUMN source TEXT;
ALTER TABLE effects ADD COLUMN source_attributes TEXT /* a JSON object of thousandths */;

CREATE TABLE tags (
  character INTEGER NOT NULL REFERENCES characters,
  key TEXT NOT NULL,
  value INTEGER NOT NULL,  -- always 1
  PRIMARY KEY (character, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE balances (
  character INTEGER NOT NULL REFERENCES characters,
  key TEXT NOT NULL,
  value INTEGER NOT NULL CHECK (value BETWEEN 1 AND 9007199254740991),
  PRIMARY KEY (character, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE checkpoint_balances (
  character INTEGER NOT NULL,
  key TEXT NOT NULL,
  value INTEGER NOT NULL,
  PRIMARY KEY (character, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE cooldowns (
  character INTEGER NOT NULL REFERENCES characters,
  key TEXT NOT NULL,
  value INTEGER NOT NULL,  -- ticks left at the character's timers_ms
  PRIMARY KEY (character, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE properties (
  character INTEGER NOT NULL REFERENCES characters,
  key TEXT NOT NULL,
  value TEXT NOT NULL,  -- JSON
  PRIMARY KEY (character, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE zone_properties (
  zone TEXT NOT NULL,
  key TEXT NOT NULL,
  value TEXT NOT NULL,  -- JSON
  PRIMARY KEY (zone, key)
) STRICT, WITHOUT ROWID;

ALTER TABLE characters ADD COLUMN hidden INTEGER NOT NULL DEFAULT 0;
ALTER TABLE outcomes ADD COLUMN result TEXT /* JSON */;
ALTER TABLE ledger ADD COLUMN script TEXT;

CREATE TABLE timers (
  id INTEGER PRIMARY KEY,
  character INTEGER REFERENCES characters,  -- NULL for a zone's
  zone TEXT,
  due_ms INTEGER NOT NULL,
  timer TEXT NOT NULL,
  key TEXT,
  args TEXT  -- JSON
) STRICT;
CREATE INDEX timers_by_owner ON timers (character, zone);

ALTER TABLE progress ADD COLUMN pruned_ms INTEGER NOT NULL DEFAULT 0 /* of the last pruned row */;
UPDATE progress SET pruned_ms = coalesce((SELECT at_ms FROM ledger ORDER BY id LIMIT 1),
  unixepoch() * 1000) WHERE pruned_through > 0;

ALTER TABLE ledger ADD COLUMN verb TEXT;
ALTER TABLE ledger ADD COLUMN fixture TEXT;
ALTER TABLE ledger ADD COLUMN staff INTEGER /* 1 if the actor is a staff token */;
ALTER TABLE ledger ADD COLUMN data TEXT /* JSON, of an event */;
CREATE INDEX ledger_of_staff ON ledger (staff) WHERE staff AND id = deed;
CREATE INDEX ledger_by_staff ON ledger (actor) WHERE staff AND id = deed;
CREATE INDEX ledger_of_links ON ledger
  -- By the account, which is the last field. An untrusted schema may not call JSON functions.
  (substr(data, instr(data, ',"account":'))) WHERE field = 'staff' AND key = 'link';
CREATE INDEX ledger_by_base ON ledger (character) WHERE field = 'base';
CREATE INDEX ledger_from_chests ON ledger (from_chest_owner) WHERE from_chest_owner IS NOT NULL;
CREATE INDEX ledger_to_chests ON ledger (to_chest_owner) WHERE to_chest_owner IS NOT NULL;
CREATE INDEX checkpoint_chests ON checkpoint_items (chest_owner) WHERE chest_owner IS NOT NULL;

ALTER TABLE characters ADD COLUMN deleted_ms INTEGER /* NULL unless it is deleted or erased */;
ALTER TABLE characters ADD COLUMN online INTEGER NOT NULL DEFAULT 0;
ALTER TABLE characters ADD COLUMN seen_ms INTEGER NOT NULL DEFAULT 0 /* made, joined or left */;
UPDATE characters SET seen_ms = unixepoch() * 1000;
CREATE INDEX deleted ON characters (deleted_ms) WHERE deleted_ms <> 0 AND substr(name, 1, 1) <> '(';
CREATE INDEX guests ON characters (seen_ms) WHERE substr(account, 1, 6) = 'guest:';

CREATE TABLE former_names (
  character INTEGER NOT NULL REFERENCES characters,
  name TEXT NOT NULL,
  through_entry INTEGER NOT NULL,  -- in later rows of the ledger, it may be somebody else's
  folded TEXT NOT NULL,
  PRIMARY KEY (character, name, through_entry)
) STRICT, WITHOUT ROWID;
CREATE INDEX former_names_by_name ON former_names (folded);

CREATE TABLE restored (
  entry INTEGER PRIMARY KEY,  -- a row of the ledger that destroyed units
  units INTEGER NOT NULL,  -- of those, how many rollbacks have brought back
  item INTEGER NOT NULL  -- what they came back as
) STRICT;

CREATE TABLE erasures (
  -- What is still to be swept out of the database.
  id INTEGER PRIMARY KEY,
  word TEXT,  -- a name or an account; NULL once no row has it
  folded TEXT,  -- NULL for an account
  after_entry INTEGER NOT NULL,  -- in other rows of the ledger than these, it is somebody else's
  through_entry INTEGER NOT NULL
) STRICT;

CREATE TABLE staff_tokens (
  name TEXT NOT NULL PRIMARY KEY,
  digest TEXT NOT NULL,  -- SHA-256 of the token
  scopes TEXT NOT NULL,
  created_ms INTEGER NOT NULL,
  made_by TEXT NOT NULL
) STRICT, WITHOUT ROWID;
)sql";

// Script N takes a database from format N to N + 1. A released script never changes.
constexpr std::array scripts = {format_1, format_2};
static_assert(scripts.size() == current_format);

// Format 1 left what it had deleted in the free pages, where an erasure could not reach it. Using
// them all and freeing them again has SQLite zero them.
void zero_free_pages(Database& db) {
  db.run_script("CREATE TABLE filler (bytes BLOB)");
  const int64_t page_bytes = db.integer("PRAGMA page_size");
  while (const int64_t pages = db.integer("PRAGMA freelist_count"))
    db.run("INSERT INTO filler VALUES (zeroblob(?))", std::min<int64_t>(pages, 1024) * page_bytes);
  db.run_script("DROP TABLE filler");
}

}  // namespace

size_t format_of(Database& db) {
  const int64_t owner = db.integer("PRAGMA application_id");
  const int64_t format = db.integer("PRAGMA user_version");
  if (owner == 0 && format == 0 && db.integer("SELECT count(*) FROM sqlite_schema") == 0) return 0;
  if (owner != application_id || format < 1) fail("it is not a Troupe database");
  if (static_cast<size_t>(format) > current_format) throw sql::NewerFormat(format);
  return static_cast<size_t>(format);
}

void migrate(Database& db) {
  const size_t format = format_of(db);
  if (format == current_format) return;
  db.run_script("PRAGMA secure_delete = ON");
  Transaction transaction(db, Database::Access::write);
  for (const std::string_view script : std::span(scripts).subspan(format))
    db.run_script(std::string(script));
  if (format == 1) zero_free_pages(db);
  db.run_script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id,
                            current_format));
  transaction.commit();
}

AuditReport audit_file(Database& db) {
  const Transaction snapshot(db, Database::Access::read);
  return sql::audit_rows(
      db, [&] { return format_of(db); },
      {{"the database is corrupt: {}",
        "SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check <> 'ok'"},
       {"the table {} has rows of a character that does not exist",
        R"(SELECT DISTINCT "table" FROM pragma_foreign_key_check WHERE "table" <> 'items')"}});
}

}  // namespace troupe::sqlite
