#include "tests/sim/marsh_packs.h"

#include <stdexcept>

#include "server/authoring/load.h"

namespace troupe::sim::marsh {
namespace {

// It leaves every kind of trace that a script can, each marked with its token, and then may fail.
constexpr const char* whim_script = R"(
troupe.command("whim", function(who, args)
  troupe.run { op = "set", character = who, property = "whim", value = args.token }
  troupe.run { op = "pay", currency = "gold", to = who, amount = 3 }
  troupe.run { op = "grant", character = who, item = "log", count = 5 }
  troupe.run { op = "message", to = "all", topic = "whim", data = args.token }
  -- A script reaches only the zones of its own node.
  local for_town = args.token % 2 == 1 and troupe.character(who).zone == "town"
  troupe.run { op = "schedule", timer = for_town and "town_echo" or "echo", seconds = args.token % 3,
    args = args.token, character = not for_town and who or nil, zone = for_town and "town" or nil }
  troupe.run { op = "spawn", template = "horse", zone = troupe.character(who).zone, name = "Whim " .. args.token, as = "it" }
  troupe.run { op = "schedule", character = "$it", timer = "fade", seconds = 1 }
  if args.ending == 1 then troupe.refuse("No.") end
  if args.ending == 2 then error("on purpose") end
  if args.ending == 3 then troupe.run { op = "pay", currency = "gold", from = who, amount = 1000000 } end
  return args.token
end)
troupe.timer("echo", function(who, token)
  troupe.run { op = "set", character = who, property = "echo", value = token }
end)
troupe.timer("town_echo", function(_, token)
  troupe.run { op = "set", zone = "town", property = "town_echo", value = token }
end)
troupe.timer("fade", function(who) troupe.run { op = "despawn", character = who } end)
)";

constexpr const char* whim_content = R"(
[property]
whim = { on = "character", type = "int" }
echo = { on = "character", type = "int" }
town_echo = { on = "zone", type = "int" }
)";

using Edits = std::vector<std::pair<std::string, std::string>>;

Pack edited(const Edits& more, bool has_scripts = true) {
  Edits edits = {{"[rules]\n", "[rules]\nreach = 12\ndurations = { revive = 1, corpse = 1 }\n"},
                 {"metres or 3", "30"},
                 {"sword_price, forging_seconds = 40, 10", "sword_price, forging_seconds = 2, 1"},
                 {"{ 8, 0, 6 }", "{ 1, 0, 1 }"},
                 {"base = { str = 15 }", "base = { str = 0 }"},
                 {"instanced = true", "close_after = 0.5\ninstanced = true"},
                 {"tags = [\"warrior\"]", "tags = [\"warrior\", \"game_master\"]"}};
  edits.insert(edits.end(), more.begin(), more.end());
  std::vector<SourceFile> files = example_files("saltmarsh");
  std::erase_if(files, [&](const SourceFile& file) {
    return !file.path.ends_with(".toml") && !file.path.starts_with("scripts/");
  });
  for (const auto& [from, to] : edits) {
    const auto has_it = [&, &text = from](const SourceFile& file) {
      return file.text.find(text) != std::string::npos;
    };
    const auto file = std::find_if(files.begin(), files.end(), has_it);
    if (file == files.end()) throw std::runtime_error("Saltmarsh no longer has: " + from);
    file->text.replace(file->text.find(from), from.size(), to);
  }
  files.push_back({"whim.toml", whim_content});
  files.push_back({"scripts/whim.lua", whim_script});
  if (!has_scripts) std::erase_if(files, [](const SourceFile& file) { return is_lua(file.path); });
  const LoadedContent loaded = load_content(files);
  if (!loaded.pack) throw std::runtime_error(describe(loaded.errors.front()));
  return *loaded.pack;
}

}  // namespace

const std::vector<Pack>& packs() {
  static const std::vector<Pack> all = {
      edited({}), edited({{"I need.", "that I need."}}),
      edited({{"seat.left =", "seat.aft ="}, {"offset = [0, 1.2, 0]", "offset = [0, 1, -0.5]"}}),
      edited({{"close_after = 0.5\ninstanced = true\nexit = \"wilds\"", ""}}), edited({}, false)};
  return all;
}

}  // namespace troupe::sim::marsh
