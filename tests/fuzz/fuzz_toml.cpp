// A pack as its author wrote it, with a form feed between two files. It gives either errors that
// point into the files, or content that is safe to play.
#include <algorithm>

#include "server/authoring/load.h"
#include "shared/core/utf8.h"
#include "tests/fuzz/fuzz.h"

namespace troupe::fuzz {
namespace {

// toml++ follows a dotted key by recursion, so a long enough one would overflow the stack.
constexpr size_t max_toml_bytes = 4096;

void check_diagnostic(const Diagnostic& diagnostic, const std::vector<SourceFile>& files) {
  const std::string& message = diagnostic.message;
  TROUPE_ASSERT(!message.empty() && is_valid_utf8(message) &&
                message.find_first_of("\r\n") == std::string::npos);
  for (const auto& [path, text] : files) {
    const auto breaks = std::count_if(text.begin(), text.end(),
                                      [](char letter) { return letter == '\n' || letter == '\r'; });
    if (path == diagnostic.file)
      TROUPE_ASSERT(diagnostic.line >= 0 && diagnostic.line <= breaks + 1);
  }
}

void check_toml(std::span<const uint8_t> input) {
  if (input.size() > max_toml_bytes) return;
  const std::string text(text_of(input));
  const size_t feed = text.find('\f');
  std::vector<SourceFile> files = {{"a.toml", text.substr(0, feed)}};
  if (feed != std::string::npos) files.push_back({"b.toml", text.substr(feed + 1)});
  const LoadedContent loaded = load_content(files);
  TROUPE_ASSERT(loaded.pack.has_value() == loaded.errors.empty());
  for (const Diagnostic& error : loaded.errors) check_diagnostic(error, files);
  for (const Diagnostic& warning : loaded.warnings) check_diagnostic(warning, files);
  if (loaded.pack) play_with(*loaded.pack->content);
}

// Each adds some kinds of table to the smallest pack. The built-in one is too slow to load.
constexpr std::string_view smallest_pack = R"(
[animation_set.b]
clips = { idle = "Rest", walk_fwd = "Walk" }
[zone.z]
bounds = { from = [-5, -5], to = [5, 5] }
[template.t]
body = "b"
)";

constexpr std::string_view additions[] = {"[body.b]",
                                          R"([body.b]
slots = ["hand"]
[rules]
carry_attribute = "max"
life_vital = "hits"
conditions = ["new", "worn"]
speeds = { walk = 1.5 }
[attribute]
str = { kind = "stat", base = 10 }
axe = { kind = "skill", title = "Hewer", decimals = 1 }
max = { kind = "derived", base = 5, formula = { str = 0.5 } }
[vital.hits]
maximum = "max"
regen_period = 2
[effect.might]
duration = 9
modifiers = [{ attribute = "str", flat = 1, percent = -5 }]
[item]
axe = { slot = "hand", weight = 4, requires = { str = 5 }, tools = "axe", damage = 3 }
log = { max_stack = 9 }
bag = { container = { max_items = 2, max_weight = 9 } }
[template.t]
base = { str = 20 }
worn = [{ item = "axe", condition = "worn", dye = [1, 2, 3] }]
carried = [{ item = "bag", contents = [{ item = "log", count = 3 }] }]
[alias.item]
hatchet = "axe")",
                                          R"([body.b]
slots = { hat = 2, coat = 1, paint = 1 }
scale = { min = 0.5, max = 2 }
joints = ["head"]
clips = [{ name = "Rest_Loop", seconds = 1 }, { name = "Walk", seconds = 1 }]
region.top = { slots = ["coat"], bare = "Top", choice = "hair" }
socket.hat = { bone = "head", measure = 0.2, rotation = [1, 0, 0, 0], nudges = { cap = [0, 1, 0] } }
choice.hair.options = ["bald", { key = "long", mesh = "Hair" }]
state.old = { loose = ["hat"] }
part.nose = { bone = "head", color = "#ff8000", colorable = true }
texture_layers = [{ slot = "paint", parts = ["nose"] }]
[item]
coat = { slot = "coat", look.b = { part = "Coat", palette = 3 } }
cap = { slot = "hat", look.b = { piece = "Cap", kind = "cap", tests = { hat = "clips" } } }
paint = { slot = "paint", idle_state = "pose", look.b.texture = "Paint" }
[template.t]
worn = ["coat", "cap", "paint"]
choices = { hair = "long" }
seeded_looks = true)",
                                          R"([body.b]
[item.log]
max_stack = 9
use = "burn"
[emote]
yes = { duration = 1 }
lie = { enter = 1, exit = 1 }
[verb]
chop = { kind = "gather", state = "chop", gives = { log = 1 } }
burn = { kind = "use", at_once = true }
carve = { kind = "craft", station = "fire", consumes = { log = 2 }, gives = { log = 1 } }
parry = { kind = "block", absorb_percent = 50 }
[state.chop]
fallback = "walk"
[animation_set.b]
fallbacks = { run = "walk" }
native_speeds = { walk = 1 }
[zone.z]
areas = [{ terrain = "wall", from = [3, 3], to = [4, 4] }]
fixture.oak = { kind = "node", verb = "chop", position = [1, 1] }
fixture.fire = { kind = "station", position = [-1, 0, 1], yaw = 90 }
fixture.cart = { kind = "seat", role = "driver", position = [2, 0] }
[resident.r]
name = "Rob"
template = "t"
routine = ["goto oak walk", "gather oak; emote yes", "wander 5", "wait 40"]
[crowd.c]
name = "Cat"
template = "t")",
                                          R"toml([body.b]
slots = ["hand", "head"]
[rules]
speed_attribute = "pace"
life_vital = "hits"
[attribute]
str = { kind = "stat", base = 10, at_creation = false }
pace = { kind = "derived", formula = "min(150, 100 + floor(str / 3))" }
[vital.hits]
maximum = "pace"
public = true
regen_amount = "1 + str / 4"
regen_period = 1
[tag]
mage = { name = "Mage", public = true }
held = { prevents = ["move", "verbs", "items"] }
[effect]
rot = { duration = 6, period = 2, damage = "target.str - roll(1, 4)", max_stacks = 2, public = true }
hold = { duration = 2, group = "g", rank = 1, tags = ["held"], barred_by = ["mage"], offline = true }
mend = { period = 1, restores = { hits = "str * 2" } }
[item]
gem = { tags = ["gem"], bound = "pickup", modifiers = [{ attribute = "str", flat = 3 }] }
cap = { slot = "head", needs = ["mage"], effects = ["mend"], durability = 6, wear = { blow = 1 } }
axe = { slot = "hand", container = { max_items = 2, accepts = ["gem"], counts_as_worn = true } }
[set.s]
items = ["cap", "axe"]
bonuses = [{ pieces = 2, modifiers = [{ attribute = "str", percent = 5 }], tags = ["mage"] }]
[template.t]
tags = ["mage"]
worn = ["cap", { item = "axe", contents = ["gem"] }])toml",
                                          R"toml([body.b]
[attribute.str]
kind = "stat"
[tag.mute]
[currency.gold]
max = 100
data = { icon = "coin.png", sizes = [1, 2.5], shop = { open = true } }
[property]
guild = { on = "character", type = "text", audience = "public", default = "none" }
serial = { on = "item", type = "int", audience = "server" }
dark = { on = "zone", type = "bool", audience = "public", default = false }
[item.gem]
[verb]
buy = { kind = "perform", pays = { gold = 3 }, earns = { gold = 1 }, gives = { gem = 1 } }
zap = { kind = "cast", cooldown = 2, cooldown_group = "g", while_moving = true, barred_by = ["mute"] }
[zone.z]
fixture.bank = { kind = "chest", owner = "account", position = [1, 1], container = { max_items = 5 } }
[template.t]
currencies = { gold = 9 }
properties = { guild = "Reeds" }
carried = [{ item = "gem", properties = { serial = 7 } }])toml"};

std::vector<Bytes> toml_seeds() {
  std::vector<Bytes> packs;
  for (const std::string_view addition : additions) {
    const std::vector<SourceFile> files = {{"a.toml", std::string(smallest_pack)},
                                           {"b.toml", std::string(addition)}};
    // A seed with an error would never reach the later checks.
    for (const Diagnostic& error : load_content(files).errors)
      assertion_failed(describe(error).c_str(), __FILE__, __LINE__);
    packs.push_back(bytes_of(files[0].text + '\f' + files[1].text));
  }
  return packs;
}

const Target toml_target("toml", toml_seeds, check_toml);

}  // namespace
}  // namespace troupe::fuzz
