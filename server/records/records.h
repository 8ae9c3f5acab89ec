#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "shared/command/answers.h"
#include "shared/names/names.h"
#include "shared/sheet/inventory.h"

// What is stored, as plain values. Times are milliseconds since 1970.
namespace troupe {

// Wherever a zone is stored, it is by its address: its key, and for an instance a slash and its
// name.
inline std::string zone_address(const std::string& key, const std::string& instance) {
  return instance.empty() ? key : key + '/' + instance;
}
inline std::string key_in(const std::string& address) {
  return address.substr(0, address.find('/'));
}
inline std::string instance_in(const std::string& address) {
  const size_t slash = address.find('/');
  return slash == std::string::npos ? "" : address.substr(slash + 1);
}

struct Whereabouts {
  std::string zone;
  Vec3 position;
  Angle yaw = 0;

  bool operator==(const Whereabouts&) const = default;
};

// How far a client has got, under its nonce.
struct NonceMark {
  uint64_t nonce = 0;
  uint64_t seq = 0;                   // the highest that has run
  uint64_t forgotten_through = 0;     // every durable outcome above this is still kept
  std::optional<std::string> kicked;  // what it is told if it comes back

  bool operator==(const NonceMark&) const = default;
};

// How a request ended, kept so that sending it again gives the same answer.
struct Outcome {
  uint64_t ordinal = 0;  // per character, rising; it replaces the one `remembered_replies` before
  uint64_t nonce = 0;
  uint64_t seq = 0;
  std::optional<Refusal> refusal;
  ItemId item;
  std::string result;  // JSON, or empty

  bool operator==(const Outcome&) const = default;
};

// A script's timer that has been scheduled.
struct Alarm {
  int64_t due_ms = 0;
  uint64_t id = 0;
  std::string timer;
  std::string key;   // if it has one, it replaced any of the same timer and key
  std::string args;  // JSON, or empty

  auto operator<=>(const Alarm&) const = default;
};

struct AlarmChange {
  CharacterId character;  // none for a zone's
  std::string zone;
  Alarm alarm;
  bool is_set = true;  // or else it has fired, or has been replaced

  bool operator==(const AlarmChange&) const = default;
};

struct OnGround {
  std::string zone;
  Vec3 position;
  int64_t dropped_ms = 0;

  bool operator==(const OnGround&) const = default;
};

struct InChest {
  std::string zone;
  std::string chest;
  Vec3 position;
  std::string owner;  // empty for the zone, or as one of the next two gives it

  bool operator==(const InChest&) const = default;
};

inline constexpr std::string_view account_owner_prefix = "account:";
inline std::string chest_owner(CharacterId character) {
  return std::to_string(character.value);
}
inline std::string chest_owner(const std::string& account) {
  return std::string(account_owner_prefix) + account;
}

// Who has an item. Contents have their container's holder.
using Holder = std::variant<CharacterId, OnGround, InChest>;

// None unless the holder is a character.
inline CharacterId character_of(const Holder& holder) {
  const auto* character = std::get_if<CharacterId>(&holder);
  return character != nullptr ? *character : CharacterId{};
}

struct HeldItem {
  Holder holder;
  SharedItem item;  // never null; a copy for each ledger row would be most of a large grant's cost

  bool operator==(const HeldItem& other) const {
    return holder == other.holder && *item == *other.item;
  }
};

struct CharacterRecord {
  CharacterId id;
  Name name;
  std::string account;
  bool npc = false;
  int64_t created_ms = 0;
  Sheet sheet;  // a batch leaves the items out: they are saved by their changes
  Whereabouts whereabouts;
  std::vector<NonceMark> marks;   // in the order of their first logins
  std::vector<Outcome> outcomes;  // by ordinal; a batch has only the new ones
  // When its cooldowns and offline effects had the times that the sheet gives. 0 if it has none.
  int64_t timers_ms = 0;
  std::vector<HeldItem> chest_items;  // its own and its account's, and only as it is loaded
  std::vector<Alarm> alarms;          // only as it is loaded
  bool hidden = false;
  int64_t deleted_ms = 0;  // 0 unless it is deleted or erased
  bool online = false;     // only as it is loaded: its last event was `joined`

  bool operator==(const CharacterRecord&) const = default;
};

// For so long a deleted character keeps its name and its items.
inline constexpr int64_t kept_deleted_ms = int64_t{30} * 24 * 3600 * 1000;

// An erased character's row stays, so that the ledger stays whole. No valid name has brackets.
inline constexpr std::string_view erased_mark = "(erased)";
inline Name erased_name(CharacterId character) {
  const std::string text = fmt::format("(erased {})", character.value);
  return {text, text, text};
}

// The store writes both the item and its ledger row from this, so the two cannot disagree.
struct ItemChange {
  std::optional<HeldItem> before;  // none if it was made or split off
  std::optional<HeldItem> after;   // none if it was destroyed or merged away
  ItemId merged_into;              // the stack that took the units it lost
  bool is_mere_wear = false;       // then the item is written, but no row

  bool operator==(const ItemChange&) const = default;
};

inline const Item& item_of(const ItemChange& change) {
  return *(change.after ? change.after : change.before)->item;
}

// Any row of the ledger but an item's.
struct SheetChange {
  CharacterId character;  // none for a zone's property, and for some events
  // "created", "base", "effect", "body", "death", "looks", "tag", "currency", "property" or
  // "hidden"; or an event: "joined", "left", "teleported", "staff" or "custom"
  std::string field;
  std::string key;  // for "staff" the action, and for "custom" the topic
  // Thousandths for a base, ticks for an effect, 1 for a tag, and a currency's balance.
  std::optional<int64_t> from;
  std::optional<int64_t> to;
  bool minted = false;  // the money was made or destroyed; any other must add up within its deed
  std::optional<PropertyValue> from_property;
  std::optional<PropertyValue> to_property;
  std::string zone;                       // whose property it is; the store writes that from this
  std::optional<Whereabouts> from_place;  // its yaw is not stored
  std::optional<Whereabouts> to_place;
  std::string data;  // JSON, or empty

  bool operator==(const SheetChange&) const = default;
};

struct Cause {
  std::string actor;    // a character's name, a staff token's, or "server"
  std::string reason;   // a command's name, or the reason given over HTTP
  std::string request;  // "NONCE:SEQ", an idempotency key, or empty
  std::string script;   // the files whose ops are part of it, with ", " between
  std::string verb;
  std::string fixture;
  bool by_staff = false;

  bool operator==(const Cause&) const = default;
};

inline Cause staff_cause(std::string token, std::string reason, std::string request = {}) {
  return {std::move(token), std::move(reason), std::move(request), {}, {}, {}, true};
}

// Changes that belong together, in the order they happened. An item may change more than once.
struct Deed {
  int64_t at_ms = 0;
  Cause cause;
  bool conserves = true;  // it makes and destroys no units, which an audit checks
  std::vector<ItemChange> items;
  std::vector<SheetChange> sheets;
  std::vector<AlarmChange> alarms;  // these get no ledger rows

  size_t size() const { return items.size() + sheets.size() + alarms.size(); }
  bool operator==(const Deed&) const = default;
};

struct StoredZones {
  std::vector<HeldItem> ground;       // by id
  std::vector<HeldItem> chest_items;  // of the chests that zones own
  std::map<std::string, Properties> zone_properties;
  std::map<std::string, std::vector<Alarm>> zone_alarms;
};

// The first answer to an HTTP request with an idempotency key.
struct KeptAnswer {
  std::string key;
  std::string request_digest;
  int32_t status = 0;
  std::string body;
  int64_t at_ms = 0;
  std::string location;  // the header, if it had one

  bool operator==(const KeptAnswer&) const = default;
};
inline constexpr int64_t kept_answer_ms = int64_t{7} * 24 * 3600 * 1000;

// Replaces any earlier ban of the account. One that has run out lifts it.
struct Ban {
  std::string account;
  std::string reason;
  int64_t at_ms = 0;
  std::optional<int64_t> until_ms;  // none is for good

  bool operator==(const Ban&) const = default;
};

// Replaces any of the same name. One with no digest ends it.
struct StaffToken {
  std::string name;
  std::string digest;  // SHA-256, in hex
  std::string scopes;  // with commas between
  int64_t created_ms = 0;
  std::string made_by;

  bool operator==(const StaffToken&) const = default;
};

// Kept so that a client can resume under it, and so that an erasure finds it.
struct FormerName {
  CharacterId character;
  Name name;
};

// A rollback has brought back this many of the units that a row of the ledger destroyed.
struct Restoration {
  uint64_t entry = 0;
  int32_t units = 0;
  ItemId item;  // what they came back as
};

// The characters are in the same batch, emptied and under their erased names. This has the store
// forget the rest: their former names, the account, and every mention of either. See sweep().
struct Erasure {
  std::vector<CharacterId> characters;
  std::string account;  // empty if that lives on
};

// What only one writer may hold at a time. See Directory.
struct Claim {
  enum class Kind : uint8_t {
    character,
    idempotency_key,
    account_place,
    account_chests,
    closed_account,
    zone
  };
  Kind kind = Kind::character;
  std::string key;  // for a character or its place, its folded name; for a zone, its address
};

// A claim passes to another node in the commit that has its last changes, so that it always has
// one holder, who has all of them.
struct Handover {
  Claim claim;
  std::string to;        // empty releases it
  bool is_loan = false;  // it comes back when that node releases it, or ends
};

// From one node to another. Those of one sender arrive in order, once their batch is stored.
struct Letter {
  std::string to;  // empty for every other node
  std::string body;
  std::string from;  // this and the id are only as it is read
  uint64_t id = 0;
};

// The content that all nodes run.
struct SharedPack {
  uint64_t hash = 0;
  std::function<std::string()> compile;  // called by the store's thread, since it is dear
};

// What is saved of a stored character whose money alone has changed.
struct Purse {
  CharacterId character;
  std::string folded_name;
  Balances currencies;
};

// All that a tick stores, or the work between two. It commits whole or not at all.
struct Batch {
  uint64_t number = 0;  // from 1 in each writer's life
  int64_t at_ms = 0;  // a time that has surely come, which the next start checks its clock against
  std::vector<CharacterRecord> characters;  // new or changed
  std::vector<Deed> deeds;
  std::vector<KeptAnswer> answers;
  std::vector<Ban> bans;
  std::vector<StaffToken> tokens;
  std::vector<FormerName> former_names;
  std::vector<Restoration> restorations;
  std::vector<Erasure> erasures;
  std::vector<Handover> handovers;
  std::vector<Letter> letters;
  std::vector<uint64_t> read_letters;
  std::vector<SharedPack> packs;
  std::vector<Purse> purses;

  // Of all but the characters and the deeds.
  size_t other_records() const {
    return purses.size() + answers.size() + bans.size() + tokens.size() + former_names.size() +
           restorations.size() + erasures.size() + handovers.size() + letters.size() +
           read_letters.size() + packs.size();
  }
};

}  // namespace troupe
