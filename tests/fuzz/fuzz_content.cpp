// Compiled content. Whatever decodes must be safe to make characters from, move and draw.
#include "shared/command/figure_of.h"
#include "shared/presence/movement.h"
#include "shared/sheet/creation.h"
#include "shared/sheet/standing.h"
#include "shared/wire/content_codec.h"
#include "tests/fuzz/fuzz.h"

namespace troupe::fuzz {
namespace {

void play(const Content& content, const ZoneDef& zone, const Sheet& sheet) {
  const bool overloaded = evaluate(content, sheet).overloaded;
  PublicState state{.figure = figure_of(content, sheet), .motion = {.position = zone.spawn}};
  derive(content, state, 0);
  for (const Gait gait : {Gait::walk, Gait::run, Gait::sprint}) {
    steer(content.rules, zone, {9000, 20'000, gait, full_speed}, overloaded, state.motion,
          state.pose);
    derive(content, state, 1);
  }
}

void act(const Content& content, PublicState state) {
  for (size_t emote = 0; emote < content.emotes.size(); ++emote) {
    for (const Phase phase : {Phase::enter, Phase::main, Phase::exit}) {
      state.pose.action = {ActionKind::emote, static_cast<uint16_t>(emote), phase, 0, 10};
      derive(content, state, 5);
    }
  }
  for (size_t verb = 0; verb < content.verbs.size(); ++verb) {
    state.pose.action = {ActionKind::verb, static_cast<uint16_t>(verb), Phase::main, 0, 10};
    derive(content, state, 5);
  }
}

}  // namespace

std::vector<Bytes> seeds() {
  return {*village().compiled};
}

void check(std::span<const uint8_t> input) {
  const Result<Pack> pack = decode_content(Bytes(input.begin(), input.end()));
  if (!pack) return;
  const Content& content = *pack->content;
  // As after a reload: a sheet that other content made.
  play(content, content.zones[content.zone_or_default("")], default_sheet());
  act(content, {.figure = figure_of(content, default_sheet())});
  for (const TemplateDef& def : content.templates) {
    IdCounter ids;
    const Result<Sheet> sheet = create_sheet(content, "Ann", {.template_key = def.key}, ids);
    if (sheet) play(content, content.zones[def.zone], *sheet);
  }
}

}  // namespace troupe::fuzz
