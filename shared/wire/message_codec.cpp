// The field lists do most of the work. Here are the unions, and what must hold between the fields
// of a message.
// The overloads are static because argument-dependent lookup skips an anonymous namespace.
#include "shared/wire/message_codec.h"

#include "proto/messages_generated.h"
#include "shared/wire/flat_reader.h"
#include "shared/wire/flat_writer.h"
#include "shared/wire/framing.h"

namespace troupe::shape {

// shared/core knows nothing of field lists.
template <>
struct Of<Refusal> {
  TROUPE_FIELDS(self.code, field(self.message, as::text));
};

}  // namespace troupe::shape

namespace troupe::flat {

// These have no list of their own: the structs that hold them name their parts.
static_assert(member_count<Intent>() == 4, "List it in Walk and Input.");
static_assert(member_count<Location>() == 2, "List it in Item.");

// ---- Checks ----

constexpr uint64_t max_seq = std::numeric_limits<int64_t>::max();

static void read_field(Reader& /*in*/, Spec /*spec*/, const flatbuffers::String* from, Error& to) {
  to = from == nullptr ? Error::unknown : error_named({from->c_str(), from->size()});
}

static void read_field(Reader& in, Spec spec, const flatbuffers::String* from,
                       std::optional<Error>& to) {
  if (from != nullptr && from->size() > 0) read_field(in, spec, from, to.emplace());
}

static void check(Reader& in, const msg::Join& join) {
  in.require(join.sent_through <= max_seq, "sent_through", "is not below 2^63");
}

static void check(Reader& in, const msg::ContentChunk& chunk) {
  in.within("offset", chunk.offset, 0, chunk.total_bytes);
  in.admit("bytes", chunk.bytes.size(), chunk.total_bytes - chunk.offset, 0);
}

static void check(Reader& in, const Item& item) {
  const Location& place = item.location;
  in.require(!place.worn() || !place.container, "container", "is set on a worn item");
  in.require(place.container != item.id, "container", "is the item itself");
}

static void check(Reader& in, const Sheet& sheet) {
  in.require_sorted("effects", sheet.effects, [](auto& a, auto& b) { return a.key < b.key; });
  in.require_sorted("items", sheet.items, [](auto& a, auto& b) { return a.id < b.id; });
  in.require_sorted("tags", sheet.tags, std::less());
}

// ---- Unions ----

// Pairs each alternative of a variant with its table, or with void if it stands for a kind from a
// newer peer. `Numbers` is the generated map from a table to its number in the union.
template <template <class> class Numbers, class... Tables>
struct Union {
  using Kind = std::remove_const_t<decltype(Numbers<void>::enum_value)>;
  static_assert(sizeof...(Tables) == static_cast<size_t>(Kind::MAX) + 1,
                "The variant must have an alternative for each member of the schema's union.");

  struct Member {
    Kind kind;
    Offset<void> table;
  };

  template <class... Values>
  static Member write_member(Writer& out, const std::variant<Values...>& from) {
    Member member{};
    (write_if_held<Tables>(out, std::get_if<Values>(&from), member), ...);
    return member;
  }

  // Leaves `to` as it is for a kind from a newer peer.
  template <class... Values>
  static void read_member(Reader& in, Kind kind, const void* table, std::variant<Values...>& to) {
    (read_if_sent<Tables, Values>(in, kind, table, to), ...);
  }

 private:
  template <class From, class Value>
  static void write_if_held(Writer& out, const Value* value, Member& member) {
    if (value == nullptr) return;
    if constexpr (std::is_void_v<From>) {
      // It is sent as an unknown kind in its turn, under a number that is never given out.
      member = {Kind{255}, out.table(proto::CreateStop).Union()};
    } else {
      member = {Numbers<From>::enum_value, write(out, As<From>{}, *value).Union()};
    }
  }

  template <class From, class Value, class Variant>
  static void read_if_sent(Reader& in, Kind kind, const void* table, Variant& to) {
    if constexpr (!std::is_void_v<From>) {
      if (kind != Numbers<From>::enum_value) return;
      read_field(in, {From::Traits::name}, static_cast<const From*>(table),
                 to.template emplace<Value>());
    }
  }
};

template <class... Commands>
auto union_of(const std::variant<Commands...>& /*command*/, const proto::Request& request)
    -> Union<proto::CommandTraits,
             std::remove_const_t<std::remove_pointer_t<decltype(Commands::table_in(request))>>...>;

using Commands = decltype(union_of(Command(), std::declval<proto::Request>()));
using ClientKinds =
    Union<proto::ClientKindTraits, void, proto::Hello, proto::ListCharacters, proto::Join,
          proto::Request, proto::Input, proto::Ping, proto::Resync, proto::DeleteCharacter>;
using ServerKinds =
    Union<proto::ServerKindTraits, void, proto::Admitted, proto::Roster, proto::JoinRefused,
          proto::ContentChunk, proto::Welcome, proto::SheetUpdate, proto::Reply, proto::Notice,
          proto::TradeView, proto::Pong, proto::Closed, proto::ChestUpdate, proto::ZoneView,
          proto::DeleteAnswer, proto::OtherNodes, proto::DatagramKey>;

static Offset<proto::Request> write(Writer& out, As<proto::Request> /*type*/,
                                    const msg::Request& request) {
  const auto& [seq, command] = request;
  const auto [kind, table] = Commands::write_member(out, command);
  return out.table(proto::CreateRequest, seq, kind, table);
}

static void read(Reader& in, const proto::Request& from, msg::Request& to) {
  to.seq = from.seq();
  if (!in.require(to.seq >= 1 && to.seq <= max_seq, "seq", "is outside 1 to 2^63 - 1")) return;
  // A fault in the command gets a Reply, so it is kept apart from faults of the message.
  Reader command = in;
  to.command = cmd::Unreadable{};
  command.require(from.command_type() != proto::Command::NONE, "the command", "is missing");
  Commands::read_member(command, from.command_type(), from.command(), to.command);
  if (!command.ok()) {
    to.command = cmd::Unreadable{fmt::format("In the request, {}.", command.problem())};
  } else if (auto* unknown = std::get_if<cmd::Unreadable>(&to.command)) {
    unknown->why = fmt::format("This server does not know command number {}.",
                               static_cast<int>(from.command_type()));
  }
}

template <class Root, class Kinds, class Message>
static void append_message(const Message& message, Bytes& out) {
  // Once it has grown to the largest message, encoding allocates nothing.
  thread_local Writer writer;
  writer.clear();
  const auto [kind, table] = Kinds::write_member(writer, message);
  append_packet(Channel::message, writer.finish(writer.table(Root::Traits::Create, kind, table)),
                out);
}

template <class Root, class Kinds, class Message>
static Result<Message> decode_message(std::span<const uint8_t> payload) {
  // The verifier checks alignment from the start of the buffer, and a packet may start anywhere.
  thread_local Bytes aligned;
  aligned.assign(payload.begin(), payload.end());
  // Filled in place and returned once, since the code that moves a variant is slow to compile.
  Result<Message> message;
  if (const Root* root = verified_root<Root>(aligned)) {
    Reader in(payload.size());
    in.require(root->kind_type() != Kinds::Kind::NONE, "the kind", "is missing");
    Kinds::read_member(in, root->kind_type(), root->kind(), *message);
    if (!in.ok()) message = refuse(Error::bad_request, "In the message, {}.", in.problem());
  } else {
    message = refuse(Error::bad_request, "These {} bytes are not a message.", payload.size());
  }
  return message;
}

}  // namespace troupe::flat

namespace troupe {

void append_client_message(const ClientMessage& message, Bytes& out) {
  flat::append_message<proto::ClientMessage, flat::ClientKinds>(message, out);
}

void append_server_message(const ServerMessage& message, Bytes& out) {
  flat::append_message<proto::ServerMessage, flat::ServerKinds>(message, out);
}

Result<ClientMessage> decode_client_message(std::span<const uint8_t> payload) {
  return flat::decode_message<proto::ClientMessage, flat::ClientKinds, ClientMessage>(payload);
}

Result<ServerMessage> decode_server_message(std::span<const uint8_t> payload) {
  return flat::decode_message<proto::ServerMessage, flat::ServerKinds, ServerMessage>(payload);
}

}  // namespace troupe
