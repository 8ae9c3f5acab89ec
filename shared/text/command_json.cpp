#include "shared/text/command_json.h"

#include <array>

#include "shared/text/json_field.h"
#include "shared/text/words.h"

namespace troupe {
namespace {

using json_field::Field;

// A command, then its fields in the order of its words. One with a `?` may be left out.
constexpr auto command_shapes = std::to_array<std::string_view>({"equip item slot?",
                                                                 "unequip slot item?",
                                                                 "dress items",
                                                                 "put item into count?",
                                                                 "drop item count?",
                                                                 "take item count?",
                                                                 "open chest",
                                                                 "use item",
                                                                 "walk heading gait? facing?",
                                                                 "goto fixture gait?",
                                                                 "goto x z gait?",
                                                                 "follow target metres?",
                                                                 "enter door",
                                                                 "stop",
                                                                 "face yaw",
                                                                 "jump",
                                                                 "head pitch yaw",
                                                                 "stance stance",
                                                                 "sit seat",
                                                                 "ride target seat?",
                                                                 "unsit",
                                                                 "lift prop",
                                                                 "putdown",
                                                                 "emote key",
                                                                 "gather node",
                                                                 "craft recipe",
                                                                 "cast spell target?",
                                                                 "guard on",
                                                                 "block",
                                                                 "attack target",
                                                                 "perform verb",
                                                                 "trade target",
                                                                 "offer item",
                                                                 "offer amount currency",
                                                                 "withdraw item",
                                                                 "withdraw currency",
                                                                 "accept revision?",
                                                                 "cancel",
                                                                 "call name args?",
                                                                 "quit"});

// Of a command's shapes, the first whose first field is given, or else its first.
std::vector<std::string> shape_of(const Field& root, const std::string& command) {
  std::vector<std::string> chosen;
  for (const std::string_view shape : command_shapes) {
    if (shape.substr(0, shape.find(' ')) != command) continue;
    std::vector<std::string> words = *split_words(shape);
    if (words.size() > 1 && root[words[1]]) return words;
    if (chosen.empty()) chosen = std::move(words);
  }
  return chosen;
}

std::string word_of(const Field& field) {
  if (!field.required()) return {};
  if (field.is_text()) return field.text();
  if (field.is_flag()) return field.flag() ? "on" : "off";
  if (field.is_integer()) return field.value().dump();
  if (!field.value().is_number()) {
    field.fail("must be a string or a number");
    return {};
  }
  // Some engines have no whole numbers, and write a count as 2.0.
  const auto number = field.value().get<double>();
  return fmt::format("{:.{}f}", number, number == std::floor(number) ? 0 : 4);
}

std::string outfit_word(const Field& items) {
  std::string outfit;
  for (const Field& entry : items.list(0, max_table_rows)) {
    const bool has_fields = entry && entry.value().is_object();
    if (has_fields) entry.allow_only({"item", "slot"});
    outfit += outfit.empty() ? "" : ",";
    outfit += word_of(has_fields ? entry["item"] : entry);
    if (has_fields && entry["slot"]) outfit += '@' + entry["slot"].text();
  }
  return outfit;
}

std::string word_for(const std::string& name, const Field& field) {
  if (name == "args") return field.value().dump();
  return name == "items" ? outfit_word(field) : word_of(field);
}

}  // namespace

Result<Command> parse_command_json(const Scope& scope, const json_field::Json& json) {
  std::string fault;
  const Field root(&json, "command_json", fault);
  std::vector<std::string> words{root["command"].required().text()};
  std::vector<std::string> names = shape_of(root, words.front());
  if (names.empty()) {
    root["command"].fail(
        fmt::format("is \"{}\", which is no command for the server", printable(words.front())));
    return refuse(Error::bad_request, "{}", fault);
  }
  names.front() = "command";
  for (std::string& name : std::span(names).subspan(1)) {
    const bool is_optional = std::erase(name, '?') > 0;
    const Field field = root[name];
    if (!(is_optional ? field : field.required())) continue;
    if (name == "facing") words.push_back(name);
    words.push_back(word_for(name, field));
  }
  root.allow_fields(
      [&](const std::string& name) { return std::count(names.begin(), names.end(), name) > 0; });

  Scope widened = scope;
  if (const Field target = root["target"]; target && !target.is_text()) {
    const auto entity =
        static_cast<uint64_t>(parse_whole(word_of(target), "", 1, max_exact).value_or(0));
    if (entity == 0) target.fail("must be a name or an entity");
    widened.find_character = [entity](std::string_view /*name*/) { return EntityId{entity}; };
  }
  if (!fault.empty()) return refuse(Error::bad_request, "{}", fault);
  return parse_words(widened, words, words.back()).map([](Statement statement) {
    return std::get<Command>(std::move(statement));
  });
}

}  // namespace troupe
