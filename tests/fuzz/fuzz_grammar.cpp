// A typed line. Every command that it gives must reach the server as it was parsed.
#include "shared/core/utf8.h"
#include "shared/text/grammar.h"
#include "shared/wire/message_codec.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/wire/samples.h"

namespace troupe::fuzz {
namespace {

std::vector<Bytes> grammar_seeds() {
  std::vector<Bytes> lines;
  for (const std::string_view line :
       {"sheet; paperdoll; who; events; help; look \"Bob\" at 812", "equip robe robe; unequip head",
        "dress shirt,boots,17", "put log bag 3; drop log 2; take iron_ore; use torch",
        "walk 90.5 sprint facing -45; stop; face 180; jump; head 10 -20", "goto oak; goto 1.5 -2",
        "stance prone; sit bench_1; unsit; lift crate; putdown; emote dance",
        "gather oak; craft torch; cast bless Bob; guard on; block; attack Bob",
        "trade Bob; offer log; accept; cancel", "wait 20; wander 5 walk; quit",
        "open coffer; chest; put log coffer 2; take ruby 1; zone; catalog",
        "offer 50 gold; withdraw gold; cast firebolt Bob"}) {
    lines.emplace_back(line.begin(), line.end());
  }
  return lines;
}

void check_grammar(std::span<const uint8_t> input) {
  const Content& content = *keep().content;
  // The village has the seats and nodes, and the keep has the chests.
  const Ref<ZoneDef> zone =
      content.zones.find(text_of(input).starts_with("open") ? "keep" : "village");
  const Thing things[] = {{.entity = {first_dynamic_entity}, .item = {90}, .key = "iron_ore"}};
  const Item in_chest[] = {{.id = {91}, .key = "ruby", .count = 3}};
  const Scope scope{.content = content,
                    .sheet = default_sheet(),
                    .zone = zone,
                    .things = things,
                    .find_character =
                        [](std::string_view name) {
                          return EntityId{name == "Bob" ? first_dynamic_entity + 1 : 0};
                        },
                    .in_chest = in_chest};
  const auto texts = split_statements(std::string(input.begin(), input.end()));
  if (!texts) return TROUPE_ASSERT(is_valid_utf8(texts.error().message));
  for (const std::string& text : *texts) {
    const Result<Statement> statement = parse_statement(scope, text);
    if (!statement) {
      TROUPE_ASSERT(is_valid_utf8(statement.error().message));
    } else if (const auto* command = std::get_if<Command>(&*statement)) {
      const ClientMessage request = msg::Request{1, *command};
      TROUPE_ASSERT(decode_client_message(test::payload_of(request)).value() == request);
    }
  }
}

const Target grammar_target("grammar", grammar_seeds, check_grammar);

}  // namespace
}  // namespace troupe::fuzz
