// Messages as other programs write them: from the schema alone, from a newer one, or badly.
#include <flatbuffers/idl.h>

#include "proto/messages_generated.h"
#include "shared/wire/message_codec.h"
#include "tests/support/matchers.h"
#include "tests/support/paths.h"
#include "tests/unit/wire/samples.h"

namespace troupe::test {
namespace {

using testing::HasSubstr;

// Today's schema, as a later version might have grown it.
std::string newer_schema() {
  std::string schema = read_file(source_dir() / "proto/messages.fbs");
  const auto insert = [&](const std::string& before, const std::string& text) {
    schema.insert(schema.find(before), text);
  };
  insert("  Equip = 1,", "Fly = 200,");
  insert("  Hello = 1,", "Fly = 200,");
  insert("  Admitted = 1,", "Fly = 200,");
  insert("table Stop", "table Fly { wings: string; }\n");
  insert("  seat: string", "cushion: Fly (id: 1);\n");
  insert("  boot_id: ulong", "region: string (id: 4);\n");
  return schema;
}

Bytes from_json(const char* root, const std::string& kind, const std::string& fields) {
  static flatbuffers::Parser parser;
  static const bool parsed = [] {
    parser.opts.allow_non_utf8 = true;
    const std::string folder = source_dir() / "proto";
    const char* includes[] = {folder.c_str(), nullptr};
    return parser.Parse(newer_schema().c_str(), includes);
  }();
  const std::string json = fmt::format("{{kind_type: {}, kind: {{{}}}}}", kind, fields);
  if (!parsed || !parser.SetRootType(root) || !parser.ParseJson(json.c_str())) {
    throw std::runtime_error(parser.error_);
  }
  const uint8_t* bytes = parser.builder_.GetBufferPointer();
  return {bytes, bytes + parser.builder_.GetSize()};
}

Result<ClientMessage> client(const std::string& kind, const std::string& fields) {
  return decode_client_message(from_json("troupe.proto.ClientMessage", kind, fields));
}

Result<ServerMessage> server(const std::string& kind, const std::string& fields) {
  return decode_server_message(from_json("troupe.proto.ServerMessage", kind, fields));
}

Command command_of(const Result<ClientMessage>& message) {
  const auto request = std::get<msg::Request>(must(message));
  EXPECT_EQ(request.seq, 5U);
  return request.command;
}

Command command(const std::string& kind, const std::string& fields) {
  return command_of(
      client("Request", fmt::format("seq: 5, command_type: {}, command: {{{}}}", kind, fields)));
}

std::string why(const Command& command) {
  return std::get<cmd::Unreadable>(command).why;
}

std::string quoted(size_t bytes) {
  return '"' + std::string(bytes, 'x') + '"';
}

template <class Root>
std::span<const uint8_t> finish(flatbuffers::FlatBufferBuilder& builder, Root root) {
  builder.Finish(root);
  return {builder.GetBufferPointer(), builder.GetSize()};
}

TEST(Peers, FieldsMeanWhatTheSchemaCallsThem) {
  EXPECT_TRUE(command("Put", "item: 1, target: 2, count: 3") == Command(cmd::Put{{1}, {2}, 3}));
  EXPECT_TRUE(command("Head", "pitch: -1, yaw: 2") == Command(cmd::Head{-1, 2}));
  EXPECT_TRUE(command("SetStance", "stance: Crouch") == Command(cmd::SetStance{Stance::crouch}));
  EXPECT_TRUE(command("Walk", "heading: 1, facing: 2, speed_mm_s: 3") ==
              Command(cmd::Walk{{1, 2, Gait::run, 3}}));
  EXPECT_TRUE(must(client("Join", R"(name: "Ann", create: {}, nonce: 1, content_hash: 3)")) ==
              ClientMessage(msg::Join{"Ann", Creation{}, 1, 0, 3}));
  EXPECT_TRUE(must(server("Reply", R"(seq: 1, tick: 2, refusal: {code: "dead", message: "m"})")) ==
              ServerMessage(Reply{1, 2, Refusal{Error::dead, "m"}}));
}

TEST(Peers, NewerFieldsAreIgnored) {
  EXPECT_TRUE(command("Sit", R"(seat: "bench", cushion: {wings: "two"})") ==
              Command(cmd::Sit{"bench"}));
  EXPECT_TRUE(must(server("Welcome", R"(boot_id: 4, region: "north")")) ==
              ServerMessage(msg::Welcome{4}));
}

TEST(Peers, NewerKindsAreSkipped) {
  EXPECT_TRUE(std::holds_alternative<msg::Unknown>(must(client("Fly", R"(wings: "two")"))));
  EXPECT_TRUE(std::holds_alternative<msg::Unknown>(must(server("Fly", R"(wings: "two")"))));
  EXPECT_THAT(why(command("Fly", "")), HasSubstr("command number 200"));
}

TEST(Peers, ANewerErrorCodeKeepsItsMessage) {
  EXPECT_TRUE(must(server("Closed", R"(refusal: {code: "flooded", message: "Swim."})")) ==
              ServerMessage(msg::Closed{Refusal{Error::unknown, "Swim."}}));
}

TEST(Peers, ACommandOutOfRangeKeepsItsSeq) {
  EXPECT_EQ(why(command("Walk", "speed_mm_s: 100001")),
            "In the request, Walk.speed_mm_s is 100001, outside 0 to 100000.");
  EXPECT_THAT(why(command("Walk", "speed_mm_s: -1")), HasSubstr("speed_mm_s is -1"));
  EXPECT_THAT(why(command("GoTo", "gait: 3")), HasSubstr("gait is 3"));
  EXPECT_THAT(why(command("GoTo", "z_mm: -100000001")), HasSubstr("z_mm"));
  EXPECT_THAT(why(command("SetStance", "stance: 3")), HasSubstr("stance is 3"));
  EXPECT_THAT(why(command("Take", "item: 9223372036854775808")), HasSubstr("2^63"));
  EXPECT_THAT(why(command("Emote", "key: " + quoted(65))), HasSubstr("65 bytes; the limit is 64"));
  EXPECT_THAT(why(command("Emote", R"(key: "\xc0\x80")")), HasSubstr("not UTF-8"));
  EXPECT_THAT(why(command_of(client("Request", "seq: 5"))), HasSubstr("command is missing"));
  const msg::Request wardrobe{5, cmd::Dress{std::vector<OutfitEntry>(257)}};
  EXPECT_THAT(why(command_of(decode_client_message(payload_of(ClientMessage(wardrobe))))),
              HasSubstr("257 entries"));
}

TEST(Peers, OtherClientMessagesOutOfRangeAreRefused) {
  EXPECT_THAT(client("Hello", "guest_secret: " + quoted(256) + ", token: " + quoted(3700)), IsOk());
  const std::array<std::string, 3> cases[] = {
      {"Hello", "guest_secret: " + quoted(257), "Hello.guest_secret has 257 bytes"},
      {"Join", "name: " + quoted(257), "Join.name has 257 bytes"},
      {"Join", R"(name: "\xff")", "not UTF-8"},
      {"Join", "sent_through: 9223372036854775808", "sent_through"},
      {"Join", "create: {scale: 1000000001}", "Join.create.scale"},
      {"Join", R"(create: {stats: [{key: "str"}, {key: "str"}]})", "stats[str].key is repeated"},
      {"Join", R"(create: {colors: [{key: "Head"}]})", "colors[Head].value is missing"},
      {"Request", "command_type: Stop, command: {}", "seq"},
      {"Input", "tick: -1", "tick is -1"},
      {"Input", "tick: 9007199254740993", "tick"},
      {"Input", "gait: 9", "gait is 9"},
      {"Input", "report: {position: {x: 0, y: 100000001, z: 0}}", "report.position"},
      {"Input", "report: {velocity_mm_s: {x: -100001, y: 0, z: 0}}", "report.velocity_mm_s"}};
  for (const auto& [kind, fields, words] : cases) {
    EXPECT_THAT(client(kind, fields), IsRefused(Error::bad_request, words));
  }
}

TEST(Peers, ServerMessagesThatAClientCouldNotUseAreRefused) {
  const auto sheet = [](const std::string& fields) { return "sheet: {looks: {}, " + fields + "}"; };
  const std::array<std::string, 3> cases[] = {
      {"JoinRefused", "", "refusal is missing"},
      {"ContentChunk", "total_bytes: 16777217", "total_bytes"},
      {"ContentChunk", "total_bytes: 4, offset: 5", "offset is 5"},
      {"ContentChunk", "total_bytes: 4, offset: 3, bytes: [1, 2]", "bytes has 2"},
      {"Pong", "tick: -1", "tick"},
      {"SheetUpdate", "", "sheet is missing"},
      {"SheetUpdate", sheet("items: [{id: 2}, {id: 1}]"), "items is out of order"},
      {"SheetUpdate", sheet("items: [{id: 1, count: 0}]"), "count is 0"},
      {"SheetUpdate", sheet("items: [{id: 1, container: 1}]"), "the item itself"},
      {"SheetUpdate", sheet(R"(items: [{id: 1, container: 2, slot: "head"}])"), "worn item"},
      {"SheetUpdate", sheet("items: [{id: 1, modifiers: [{percent: 10001}]}]"), "percent"},
      {"SheetUpdate", sheet(R"(effects: [{key: "a"}, {key: "a"}])"), "effects"},
      {"SheetUpdate", sheet(R"(base: [{key: "str", value: 1000000001}])"), "base[str].value"},
      {"TradeView", "theirs: [{}]", "id is missing"}};
  for (const auto& [kind, fields, words] : cases) {
    EXPECT_THAT(server(kind, fields), IsRefused(Error::bad_request, words));
  }
}

TEST(Peers, AUnionWithoutItsTableIsRefused) {
  for (const auto kind :
       {proto::ClientKind::NONE, proto::ClientKind::Join, proto::ClientKind::Resync}) {
    flatbuffers::FlatBufferBuilder builder;
    EXPECT_THAT(decode_client_message(finish(builder, proto::CreateClientMessage(builder, kind))),
                IsRefused(Error::bad_request, "is missing"));
  }
}

TEST(Peers, SharedOffsetsCannotInflateAMessage) {
  const auto roster_of = [](size_t copies) {
    flatbuffers::FlatBufferBuilder builder;
    const auto entry =
        proto::CreateRosterEntry(builder, builder.CreateString(std::string(256, 'x')));
    const auto roster =
        proto::CreateRoster(builder, builder.CreateVector(std::vector(copies, entry)));
    return decode_server_message(finish(
        builder, proto::CreateServerMessage(builder, proto::ServerKind::Roster, roster.Union())));
  };
  EXPECT_THAT(roster_of(8), IsOk());
  EXPECT_THAT(roster_of(10'000), IsRefused(Error::bad_request, "far more than was sent"));
}

}  // namespace
}  // namespace troupe::test
