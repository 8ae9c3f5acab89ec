#include <cstring>

#include "shared/wire/message_codec.h"
#include "shared/wire/message_reader.h"

// The overloads are static because argument-dependent lookup skips an anonymous namespace.
namespace troupe::flat {

static Error error_of(const flatbuffers::String* name) {
  return name == nullptr ? Error::unknown : error_named({name->c_str(), name->size()});
}

static void read(Reader& in, const proto::Refusal& from, Refusal& to) {
  to.code = error_of(from.code());
  in.text(TROUPE_FIELD(message));
}

static void read(Reader& in, const proto::Admitted& from, msg::Admitted& to) {
  to.version = from.version();
  in.text(TROUPE_FIELD(account));
}

static void read(Reader& in, const proto::RosterEntry& from, msg::RosterEntry& to) {
  in.text(TROUPE_FIELD(name), max_name_bytes);
  in.key_or_empty(TROUPE_FIELD(body));
}

static void read(Reader& in, const proto::Roster& from, msg::Roster& to) {
  list(in, TROUPE_FIELD(characters));
}

static void read(Reader& in, const proto::JoinRefused& from, msg::JoinRefused& to) {
  child(in, TROUPE_FIELD(refusal));
}

static void read(Reader& in, const proto::ContentChunk& from, msg::ContentChunk& to) {
  to.hash = from.hash();
  in.number(TROUPE_FIELD(total_bytes), 0, max_compiled_content_bytes);
  in.number(TROUPE_FIELD(offset), 0, to.total_bytes);
  const size_t size = size_of(from.bytes());
  if (size == 0 || !in.admit("bytes", size, to.total_bytes - to.offset, 1)) return;
  to.bytes.assign(from.bytes()->data(), from.bytes()->data() + size);
}

static void read(Reader&, const proto::Welcome& from, msg::Welcome& to) {
  to.boot_id = from.boot_id();
  to.content_hash = from.content_hash();
  to.created = from.created();
}

static void read(Reader& in, const proto::Modifier& from, Modifier& to) {
  in.key_or_empty(TROUPE_FIELD(attribute));
  in.number(TROUPE_FIELD(flat), -max_amount, max_amount);
  in.number(TROUPE_FIELD(percent), -max_percent, max_percent);
}

static void read(Reader& in, const proto::Item& from, Item& to) {
  in.id(TROUPE_FIELD(id));
  in.require(to.id.value != 0, "id", "is missing");
  in.key_or_empty(TROUPE_FIELD(key));
  in.number(TROUPE_FIELD(count), 1, max_int);
  in.key_or_empty("slot", from.slot(), to.location.slot);
  in.id("container", from.container(), to.location.container);
  in.require(!to.location.worn() || !to.location.container, "container", "is set on a worn item");
  in.require(to.location.container != to.id, "container", "is the item itself");
  list(in, TROUPE_FIELD(modifiers), max_instance_modifiers);
  in.color(TROUPE_FIELD(dye));
  in.key_or_empty(TROUPE_FIELD(condition));
  in.id(TROUPE_FIELD(split_from));
}

static void read(Reader& in, const proto::Effect& from, Effect& to) {
  in.key_or_empty(TROUPE_FIELD(key));
  in.number(TROUPE_FIELD(ticks_left), 0, max_tick);
}

static void read(Reader& in, const proto::KeyedCount& from, int32_t& to) {
  in.number("value", from.value(), to, -max_amount, max_amount);
}

static void read(Reader& in, const proto::Sheet& from, Sheet& to) {
  in.text(TROUPE_FIELD(name), max_name_bytes);
  child(in, TROUPE_FIELD(looks));
  keyed(in, TROUPE_FIELD(base));
  keyed(in, TROUPE_FIELD(vitals));
  list(in, TROUPE_FIELD(effects), max_table_rows);
  in.sorted("effects", to.effects, [](const Effect& a, const Effect& b) { return a.key < b.key; });
  list(in, TROUPE_FIELD(items));
  in.sorted("items", to.items, [](const Item& a, const Item& b) { return a.id < b.id; });
}

static void read(Reader& in, const proto::SheetUpdate& from, SheetUpdate& to) {
  in.number(TROUPE_FIELD(tick), 0, max_tick);
  to.whole = from.whole();
  child(in, TROUPE_FIELD(sheet));
  to.removed.resize(size_of(from.removed()));
  for (size_t index = 0; index < to.removed.size(); ++index) {
    // The verifier holds a vector to 4-byte alignment, whatever its elements need.
    uint64_t id = 0;
    std::memcpy(&id, from.removed()->Data() + index * sizeof id, sizeof id);
    in.id("removed", flatbuffers::EndianScalar(id), to.removed[index]);
  }
}

static void read(Reader& in, const proto::Reply& from, Reply& to) {
  to.seq = from.seq();
  in.number(TROUPE_FIELD(tick), 0, max_tick);
  child(in, TROUPE_FIELD(refusal));
  in.id(TROUPE_FIELD(item));
}

static void read(Reader& in, const proto::Notice& from, Notice& to) {
  in.key_or_empty(TROUPE_FIELD(kind));
  in.text(TROUPE_FIELD(message));
  if (size_of(from.error()) > 0) to.error = error_of(from.error());
  in.id(TROUPE_FIELD(item));
}

static void read(Reader& in, const proto::TradeView& from, TradeView& to) {
  in.text(TROUPE_FIELD(partner), max_name_bytes);
  to.revision = from.revision();
  list(in, TROUPE_FIELD(mine));
  list(in, TROUPE_FIELD(theirs));
  to.i_accepted = from.i_accepted();
  to.they_accepted = from.they_accepted();
}

static void read(Reader& in, const proto::Pong& from, msg::Pong& to) {
  to.stamp = from.stamp();
  in.number(TROUPE_FIELD(tick), 0, max_tick);
}

static void read(Reader& in, const proto::Closed& from, msg::Closed& to) {
  child(in, TROUPE_FIELD(refusal));
  to.retry = from.retry();
}

// Leaves `to` as it is for a kind from a newer server.
static void read_member(Reader& in, proto::ServerKind kind, const void* table, ServerMessage& to) {
  switch (kind) {
    case proto::ServerKind::NONE:
      in.require(false, "the kind", "is missing");
      return;
    case proto::ServerKind::Admitted:
      return member<proto::Admitted, msg::Admitted>(in, "Admitted", table, to);
    case proto::ServerKind::Roster:
      return member<proto::Roster, msg::Roster>(in, "Roster", table, to);
    case proto::ServerKind::JoinRefused:
      return member<proto::JoinRefused, msg::JoinRefused>(in, "JoinRefused", table, to);
    case proto::ServerKind::ContentChunk:
      return member<proto::ContentChunk, msg::ContentChunk>(in, "ContentChunk", table, to);
    case proto::ServerKind::Welcome:
      return member<proto::Welcome, msg::Welcome>(in, "Welcome", table, to);
    case proto::ServerKind::SheetUpdate:
      return member<proto::SheetUpdate, SheetUpdate>(in, "SheetUpdate", table, to);
    case proto::ServerKind::Reply:
      return member<proto::Reply, Reply>(in, "Reply", table, to);
    case proto::ServerKind::Notice:
      return member<proto::Notice, Notice>(in, "Notice", table, to);
    case proto::ServerKind::TradeView:
      return member<proto::TradeView, TradeView>(in, "TradeView", table, to);
    case proto::ServerKind::Pong:
      return member<proto::Pong, msg::Pong>(in, "Pong", table, to);
    case proto::ServerKind::Closed:
      return member<proto::Closed, msg::Closed>(in, "Closed", table, to);
  }
}

}  // namespace troupe::flat

namespace troupe {

Result<ServerMessage> decode_server_message(std::span<const uint8_t> payload) {
  return flat::decode_message<proto::ServerMessage, ServerMessage>(payload);
}

}  // namespace troupe
