#include "shared/wire/message_codec.h"
#include "shared/wire/message_reader.h"

// The overloads are static because argument-dependent lookup skips an anonymous namespace.
namespace troupe::flat {

constexpr size_t max_secret_bytes = 256;
constexpr size_t max_entries = 256;  // of an outfit, or of one list in a creation
constexpr uint64_t max_seq = std::numeric_limits<int64_t>::max();

template <class From>
static void read_intent(Reader& in, const From& from, Intent& to) {
  to.heading = from.heading();
  to.facing = from.facing();
  in.choice(TROUPE_FIELD(gait));
  in.number(TROUPE_FIELD(speed_mm_s), 0, max_speed_mm_s);
}

static void read(Reader& in, const proto::OutfitEntry& from, OutfitEntry& to) {
  in.id(TROUPE_FIELD(item));
  in.key_or_empty(TROUPE_FIELD(slot));
}

static void read(Reader& in, const proto::Equip& from, cmd::Equip& to) {
  in.id(TROUPE_FIELD(item));
  in.key_or_empty(TROUPE_FIELD(slot));
}

static void read(Reader& in, const proto::Unequip& from, cmd::Unequip& to) {
  in.key_or_empty(TROUPE_FIELD(slot));
  in.id(TROUPE_FIELD(item));
}

static void read(Reader& in, const proto::Dress& from, cmd::Dress& to) {
  list(in, TROUPE_FIELD(outfit), max_entries);
}

static void read(Reader& in, const proto::Put& from, cmd::Put& to) {
  in.id(TROUPE_FIELD(item));
  in.id(TROUPE_FIELD(target));
  to.count = from.count();
}

static void read(Reader& in, const proto::Drop& from, cmd::Drop& to) {
  in.id(TROUPE_FIELD(item));
  to.count = from.count();
}

static void read(Reader& in, const proto::Take& from, cmd::Take& to) {
  in.id(TROUPE_FIELD(item));
}

static void read(Reader& in, const proto::Use& from, cmd::Use& to) {
  in.id(TROUPE_FIELD(item));
}

static void read(Reader& in, const proto::Walk& from, cmd::Walk& to) {
  read_intent(in, from, to.intent);
}

static void read(Reader& in, const proto::GoTo& from, cmd::GoTo& to) {
  in.number(TROUPE_FIELD(x_mm), -max_coordinate_mm, max_coordinate_mm);
  in.number(TROUPE_FIELD(z_mm), -max_coordinate_mm, max_coordinate_mm);
  in.number(TROUPE_FIELD(short_mm), 0, max_coordinate_mm);
  in.choice(TROUPE_FIELD(gait));
}

static void read(Reader&, const proto::Face& from, cmd::Face& to) {
  to.yaw = from.yaw();
}

static void read(Reader&, const proto::Head& from, cmd::Head& to) {
  to.pitch = from.pitch();
  to.yaw = from.yaw();
}

static void read(Reader& in, const proto::SetStance& from, cmd::SetStance& to) {
  in.choice(TROUPE_FIELD(stance));
}

static void read(Reader& in, const proto::Sit& from, cmd::Sit& to) {
  in.key_or_empty(TROUPE_FIELD(seat));
}

static void read(Reader& in, const proto::Lift& from, cmd::Lift& to) {
  in.key_or_empty(TROUPE_FIELD(prop));
}

static void read(Reader& in, const proto::Emote& from, cmd::Emote& to) {
  in.key_or_empty(TROUPE_FIELD(key));
}

static void read(Reader& in, const proto::Gather& from, cmd::Gather& to) {
  in.key_or_empty(TROUPE_FIELD(node));
}

static void read(Reader& in, const proto::Craft& from, cmd::Craft& to) {
  in.key_or_empty(TROUPE_FIELD(recipe));
}

static void read(Reader& in, const proto::Cast& from, cmd::Cast& to) {
  in.key_or_empty(TROUPE_FIELD(spell));
  in.id(TROUPE_FIELD(target));
}

static void read(Reader&, const proto::Guard& from, cmd::Guard& to) {
  to.on = from.on();
}

static void read(Reader& in, const proto::Attack& from, cmd::Attack& to) {
  in.id(TROUPE_FIELD(target));
}

static void read(Reader& in, const proto::Perform& from, cmd::Perform& to) {
  in.key_or_empty(TROUPE_FIELD(verb));
}

static void read(Reader& in, const proto::Trade& from, cmd::Trade& to) {
  in.id(TROUPE_FIELD(partner));
}

static void read(Reader& in, const proto::Offer& from, cmd::Offer& to) {
  in.id(TROUPE_FIELD(item));
  to.withdraw = from.withdraw();
}

static void read(Reader&, const proto::Accept& from, cmd::Accept& to) {
  to.revision = from.revision();
}

// Leaves `to` as it is for a command from a newer client.
static void read_member(Reader& in, proto::Command kind, const void* table, Command& to) {
  switch (kind) {
    case proto::Command::NONE:
      in.require(false, "the command", "is missing");
      return;
    case proto::Command::Equip:
      return member<proto::Equip, cmd::Equip>(in, "Equip", table, to);
    case proto::Command::Unequip:
      return member<proto::Unequip, cmd::Unequip>(in, "Unequip", table, to);
    case proto::Command::Dress:
      return member<proto::Dress, cmd::Dress>(in, "Dress", table, to);
    case proto::Command::Put:
      return member<proto::Put, cmd::Put>(in, "Put", table, to);
    case proto::Command::Drop:
      return member<proto::Drop, cmd::Drop>(in, "Drop", table, to);
    case proto::Command::Take:
      return member<proto::Take, cmd::Take>(in, "Take", table, to);
    case proto::Command::Use:
      return member<proto::Use, cmd::Use>(in, "Use", table, to);
    case proto::Command::Walk:
      return member<proto::Walk, cmd::Walk>(in, "Walk", table, to);
    case proto::Command::GoTo:
      return member<proto::GoTo, cmd::GoTo>(in, "GoTo", table, to);
    case proto::Command::Stop:
      return member<proto::Stop, cmd::Stop>(in, "Stop", table, to);
    case proto::Command::Face:
      return member<proto::Face, cmd::Face>(in, "Face", table, to);
    case proto::Command::Jump:
      return member<proto::Jump, cmd::Jump>(in, "Jump", table, to);
    case proto::Command::Head:
      return member<proto::Head, cmd::Head>(in, "Head", table, to);
    case proto::Command::SetStance:
      return member<proto::SetStance, cmd::SetStance>(in, "SetStance", table, to);
    case proto::Command::Sit:
      return member<proto::Sit, cmd::Sit>(in, "Sit", table, to);
    case proto::Command::Unsit:
      return member<proto::Unsit, cmd::Unsit>(in, "Unsit", table, to);
    case proto::Command::Lift:
      return member<proto::Lift, cmd::Lift>(in, "Lift", table, to);
    case proto::Command::PutDown:
      return member<proto::PutDown, cmd::PutDown>(in, "PutDown", table, to);
    case proto::Command::Emote:
      return member<proto::Emote, cmd::Emote>(in, "Emote", table, to);
    case proto::Command::Gather:
      return member<proto::Gather, cmd::Gather>(in, "Gather", table, to);
    case proto::Command::Craft:
      return member<proto::Craft, cmd::Craft>(in, "Craft", table, to);
    case proto::Command::Cast:
      return member<proto::Cast, cmd::Cast>(in, "Cast", table, to);
    case proto::Command::Guard:
      return member<proto::Guard, cmd::Guard>(in, "Guard", table, to);
    case proto::Command::Block:
      return member<proto::Block, cmd::Block>(in, "Block", table, to);
    case proto::Command::Attack:
      return member<proto::Attack, cmd::Attack>(in, "Attack", table, to);
    case proto::Command::Perform:
      return member<proto::Perform, cmd::Perform>(in, "Perform", table, to);
    case proto::Command::Trade:
      return member<proto::Trade, cmd::Trade>(in, "Trade", table, to);
    case proto::Command::Offer:
      return member<proto::Offer, cmd::Offer>(in, "Offer", table, to);
    case proto::Command::Accept:
      return member<proto::Accept, cmd::Accept>(in, "Accept", table, to);
    case proto::Command::Cancel:
      return member<proto::Cancel, cmd::Cancel>(in, "Cancel", table, to);
    case proto::Command::Quit:
      return member<proto::Quit, cmd::Quit>(in, "Quit", table, to);
  }
}

static void read(Reader& in, const proto::Request& from, msg::Request& to) {
  to.seq = from.seq();
  in.require(to.seq >= 1 && to.seq <= max_seq, "seq", "is outside 1 to 2^63 - 1");
  // A fault in the command gets a Reply, so it is kept apart from faults of the message.
  Reader command = in;
  to.command = cmd::Unreadable{};
  read_member(command, from.command_type(), from.command(), to.command);
  if (!command.ok()) {
    to.command = cmd::Unreadable{fmt::format("In the request, {}.", command.problem())};
  } else if (auto* unknown = std::get_if<cmd::Unreadable>(&to.command)) {
    unknown->why = fmt::format("This server does not know command number {}.",
                               static_cast<int>(from.command_type()));
  }
}

static void read(Reader& in, const proto::Hello& from, msg::Hello& to) {
  to.oldest_version = from.oldest_version();
  to.version = from.version();
  in.text(TROUPE_FIELD(guest_secret), max_secret_bytes);
  in.text(TROUPE_FIELD(token));
}

static void read(Reader& in, const proto::Creation& from, Creation& to) {
  in.key_or_empty(TROUPE_FIELD(template_key));
  keyed(in, TROUPE_FIELD(stats), max_entries);
  keyed(in, TROUPE_FIELD(skills), max_entries);
  keyed(in, TROUPE_FIELD(choices), max_entries);
  keyed(in, TROUPE_FIELD(colors), max_entries);
  to.scale = from.scale();
  in.within("scale", to.scale.value_or(0), -max_amount, max_amount);
  to.seed = from.seed();
}

static void read(Reader& in, const proto::Join& from, msg::Join& to) {
  in.text(TROUPE_FIELD(name), max_name_bytes);
  child(in, TROUPE_FIELD(create));
  to.nonce = from.nonce();
  to.sent_through = from.sent_through();
  in.require(to.sent_through <= max_seq, "sent_through", "is not below 2^63");
  to.content_hash = from.content_hash();
}

static void read(Reader& in, const proto::Report& from, Report& to) {
  in.vec3(TROUPE_FIELD(position));
  in.vec3(TROUPE_FIELD(velocity_mm_s), max_speed_mm_s);
  to.airborne = from.airborne();
  to.swimming = from.swimming();
}

static void read(Reader& in, const proto::Input& from, Input& to) {
  in.number(TROUPE_FIELD(tick), 0, max_tick);
  to.epoch = from.epoch();
  read_intent(in, from, to.intent);
  to.head = from.head();
  to.head_yaw = from.head_yaw();
  child(in, TROUPE_FIELD(report));
}

static void read(Reader&, const proto::Ping& from, msg::Ping& to) {
  to.stamp = from.stamp();
}

// Leaves `to` as it is for a kind from a newer client.
static void read_member(Reader& in, proto::ClientKind kind, const void* table, ClientMessage& to) {
  switch (kind) {
    case proto::ClientKind::NONE:
      in.require(false, "the kind", "is missing");
      return;
    case proto::ClientKind::Hello:
      return member<proto::Hello, msg::Hello>(in, "Hello", table, to);
    case proto::ClientKind::ListCharacters:
      return member<proto::ListCharacters, msg::ListCharacters>(in, "ListCharacters", table, to);
    case proto::ClientKind::Join:
      return member<proto::Join, msg::Join>(in, "Join", table, to);
    case proto::ClientKind::Request:
      return member<proto::Request, msg::Request>(in, "Request", table, to);
    case proto::ClientKind::Input:
      return member<proto::Input, Input>(in, "Input", table, to);
    case proto::ClientKind::Ping:
      return member<proto::Ping, msg::Ping>(in, "Ping", table, to);
    case proto::ClientKind::Resync:
      return member<proto::Resync, msg::Resync>(in, "Resync", table, to);
  }
}

}  // namespace troupe::flat

namespace troupe {

Result<ClientMessage> decode_client_message(std::span<const uint8_t> payload) {
  return flat::decode_message<proto::ClientMessage, ClientMessage>(payload);
}

}  // namespace troupe
