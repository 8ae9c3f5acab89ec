#include "proto/messages_generated.h"
#include "shared/wire/flat_writer.h"
#include "shared/wire/framing.h"
#include "shared/wire/message_codec.h"

// The overloads are static because argument-dependent lookup skips an anonymous namespace.
namespace troupe::flat {

// What stands for a kind from a newer peer is sent as one, under a number that is never given out.
constexpr uint8_t unassigned_kind = 255;

template <class Kind>
struct Member {
  Kind kind;
  Offset<void> table;
};

// Writes whichever the variant holds. `Traits` is the generated map from table to union number.
template <class Kind, template <class> class Traits, class Variant>
static Member<Kind> write_member(Writer& out, const Variant& variant) {
  const auto numbered = []<class T>(Offset<T> table) {
    return Member<Kind>{Traits<T>::enum_value, table.Union()};
  };
  return std::visit(
      [&]<class Value>(const Value& value) {
        if constexpr (std::is_same_v<Value, msg::Unknown> ||
                      std::is_same_v<Value, cmd::Unreadable>) {
          return Member<Kind>{Kind{unassigned_kind}, out.table(proto::CreateStop).Union()};
        } else {
          return numbered(write(out, value));
        }
      },
      variant);
}

static auto write(Writer& out, const OutfitEntry& from) {
  return out.table(proto::CreateOutfitEntry, from.item, from.slot);
}

static auto write(Writer& out, const cmd::Equip& from) {
  return out.table(proto::CreateEquip, from.item, from.slot);
}

static auto write(Writer& out, const cmd::Unequip& from) {
  return out.table(proto::CreateUnequip, from.slot, from.item);
}

static auto write(Writer& out, const cmd::Dress& from) {
  return out.table(proto::CreateDress, from.outfit);
}

static auto write(Writer& out, const cmd::Put& from) {
  return out.table(proto::CreatePut, from.item, from.target, from.count);
}

static auto write(Writer& out, const cmd::Drop& from) {
  return out.table(proto::CreateDrop, from.item, from.count);
}

static auto write(Writer& out, const cmd::Take& from) {
  return out.table(proto::CreateTake, from.item);
}

static auto write(Writer& out, const cmd::Use& from) {
  return out.table(proto::CreateUse, from.item);
}

static auto write(Writer& out, const cmd::Walk& from) {
  return out.table(proto::CreateWalk, from.intent.heading, from.intent.facing, from.intent.gait,
                   from.intent.speed_mm_s);
}

static auto write(Writer& out, const cmd::GoTo& from) {
  return out.table(proto::CreateGoTo, from.x_mm, from.z_mm, from.short_mm, from.gait);
}

static auto write(Writer& out, const cmd::Stop&) {
  return out.table(proto::CreateStop);
}

static auto write(Writer& out, const cmd::Face& from) {
  return out.table(proto::CreateFace, from.yaw);
}

static auto write(Writer& out, const cmd::Jump&) {
  return out.table(proto::CreateJump);
}

static auto write(Writer& out, const cmd::Head& from) {
  return out.table(proto::CreateHead, from.pitch, from.yaw);
}

static auto write(Writer& out, const cmd::SetStance& from) {
  return out.table(proto::CreateSetStance, from.stance);
}

static auto write(Writer& out, const cmd::Sit& from) {
  return out.table(proto::CreateSit, from.seat);
}

static auto write(Writer& out, const cmd::Unsit&) {
  return out.table(proto::CreateUnsit);
}

static auto write(Writer& out, const cmd::Lift& from) {
  return out.table(proto::CreateLift, from.prop);
}

static auto write(Writer& out, const cmd::PutDown&) {
  return out.table(proto::CreatePutDown);
}

static auto write(Writer& out, const cmd::Emote& from) {
  return out.table(proto::CreateEmote, from.key);
}

static auto write(Writer& out, const cmd::Gather& from) {
  return out.table(proto::CreateGather, from.node);
}

static auto write(Writer& out, const cmd::Craft& from) {
  return out.table(proto::CreateCraft, from.recipe);
}

static auto write(Writer& out, const cmd::Cast& from) {
  return out.table(proto::CreateCast, from.spell, from.target);
}

static auto write(Writer& out, const cmd::Guard& from) {
  return out.table(proto::CreateGuard, from.on);
}

static auto write(Writer& out, const cmd::Block&) {
  return out.table(proto::CreateBlock);
}

static auto write(Writer& out, const cmd::Attack& from) {
  return out.table(proto::CreateAttack, from.target);
}

static auto write(Writer& out, const cmd::Perform& from) {
  return out.table(proto::CreatePerform, from.verb);
}

static auto write(Writer& out, const cmd::Trade& from) {
  return out.table(proto::CreateTrade, from.partner);
}

static auto write(Writer& out, const cmd::Offer& from) {
  return out.table(proto::CreateOffer, from.item, from.withdraw);
}

static auto write(Writer& out, const cmd::Accept& from) {
  return out.table(proto::CreateAccept, from.revision);
}

static auto write(Writer& out, const cmd::Cancel&) {
  return out.table(proto::CreateCancel);
}

static auto write(Writer& out, const cmd::Quit&) {
  return out.table(proto::CreateQuit);
}

static auto write(Writer& out, const msg::Hello& from) {
  return out.table(proto::CreateHello, from.oldest_version, from.version, from.guest_secret,
                   from.token);
}

static auto write(Writer& out, const msg::ListCharacters&) {
  return out.table(proto::CreateListCharacters);
}

static auto write(Writer& out, const std::pair<const std::string, Milli>& from) {
  return out.table(proto::CreateKeyedAmount, from.first, from.second);
}

static auto write(Writer& out, const Creation& from) {
  return out.table(proto::CreateCreation, from.template_key, from.stats, from.skills, from.choices,
                   from.colors, from.scale, from.seed);
}

static auto write(Writer& out, const msg::Join& from) {
  return out.table(proto::CreateJoin, from.name, from.create, from.nonce, from.sent_through,
                   from.content_hash);
}

static auto write(Writer& out, const msg::Request& from) {
  const auto command = write_member<proto::Command, proto::CommandTraits>(out, from.command);
  return out.table(proto::CreateRequest, from.seq, command.kind, command.table);
}

static auto write(Writer& out, const Report& from) {
  return out.table(proto::CreateReport, from.position, from.velocity_mm_s, from.airborne,
                   from.swimming);
}

static auto write(Writer& out, const Input& from) {
  return out.table(proto::CreateInput, from.tick, from.epoch, from.intent.heading,
                   from.intent.facing, from.intent.gait, from.intent.speed_mm_s, from.head,
                   from.head_yaw, from.report);
}

static auto write(Writer& out, const msg::Ping& from) {
  return out.table(proto::CreatePing, from.stamp);
}

static auto write(Writer& out, const msg::Resync&) {
  return out.table(proto::CreateResync);
}

static auto write(Writer& out, const Refusal& from) {
  return out.table(proto::CreateRefusal, name_of(from.code), from.message);
}

static auto write(Writer& out, const msg::Admitted& from) {
  return out.table(proto::CreateAdmitted, from.version, from.account);
}

static auto write(Writer& out, const msg::RosterEntry& from) {
  return out.table(proto::CreateRosterEntry, from.name, from.body);
}

static auto write(Writer& out, const msg::Roster& from) {
  return out.table(proto::CreateRoster, from.characters);
}

static auto write(Writer& out, const msg::JoinRefused& from) {
  return out.table(proto::CreateJoinRefused, from.refusal);
}

static auto write(Writer& out, const msg::ContentChunk& from) {
  return out.table(proto::CreateContentChunk, from.hash, from.total_bytes, from.offset,
                   out.bytes(from.bytes));
}

static auto write(Writer& out, const msg::Welcome& from) {
  return out.table(proto::CreateWelcome, from.boot_id, from.content_hash, from.created);
}

static auto write(Writer& out, const Modifier& from) {
  return out.table(proto::CreateModifier, from.attribute, from.flat, from.percent);
}

static auto write(Writer& out, const Item& from) {
  return out.table(proto::CreateItem, from.id, from.key, from.count, from.location.slot,
                   from.location.container, from.modifiers, from.dye, from.condition,
                   from.split_from);
}

static auto write(Writer& out, const Effect& from) {
  return out.table(proto::CreateEffect, from.key, from.ticks_left);
}

static auto write(Writer& out, const std::pair<const std::string, int32_t>& from) {
  return out.table(proto::CreateKeyedCount, from.first, from.second);
}

static auto write(Writer& out, const Sheet& from) {
  return out.table(proto::CreateSheet, from.name, from.looks, from.base, from.vitals, from.effects,
                   from.items);
}

static auto write(Writer& out, const SheetUpdate& from) {
  return out.table(proto::CreateSheetUpdate, from.tick, from.whole, from.sheet, from.removed);
}

static auto write(Writer& out, const Reply& from) {
  return out.table(proto::CreateReply, from.seq, from.tick, from.refusal, from.item);
}

static auto write(Writer& out, const Notice& from) {
  return out.table(proto::CreateNotice, from.kind, from.message,
                   from.error ? name_of(*from.error) : std::string_view(), from.item);
}

static auto write(Writer& out, const TradeView& from) {
  return out.table(proto::CreateTradeView, from.partner, from.revision, from.mine, from.theirs,
                   from.i_accepted, from.they_accepted);
}

static auto write(Writer& out, const msg::Pong& from) {
  return out.table(proto::CreatePong, from.stamp, from.tick);
}

static auto write(Writer& out, const msg::Closed& from) {
  return out.table(proto::CreateClosed, from.refusal, from.retry);
}

// Once it has grown to the largest message, encoding allocates nothing.
static Writer& reused_writer() {
  thread_local Writer writer;
  writer.clear();
  return writer;
}

}  // namespace troupe::flat

namespace troupe {

void append_client_message(const ClientMessage& message, Bytes& out) {
  flat::Writer& writer = flat::reused_writer();
  const auto member =
      flat::write_member<proto::ClientKind, proto::ClientKindTraits>(writer, message);
  const auto root = writer.table(proto::CreateClientMessage, member.kind, member.table);
  append_packet(Channel::message, writer.finish(root), out);
}

void append_server_message(const ServerMessage& message, Bytes& out) {
  flat::Writer& writer = flat::reused_writer();
  const auto member =
      flat::write_member<proto::ServerKind, proto::ServerKindTraits>(writer, message);
  const auto root = writer.table(proto::CreateServerMessage, member.kind, member.table);
  append_packet(Channel::message, writer.finish(root), out);
}

}  // namespace troupe
