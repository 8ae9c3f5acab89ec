#include <algorithm>

#include "server/tools/look.h"
#include "shared/core/utf8.h"
#include "shared/derive/activity.h"
#include "shared/derive/appearance.h"

namespace troupe {
namespace {

using Row = std::vector<std::string>;

// The first row is the heading; with no other, the table is left out.
std::string columns(const std::vector<Row>& rows) {
  if (rows.size() < 2) return {};
  std::vector<size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (size_t index = 0; index < row.size(); ++index) {
      widths[index] = std::max(widths[index], printable(row[index], 200).size());
    }
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (size_t index = 0; index < row.size(); ++index) {
      line += fmt::format("{:{}}", printable(row[index], 200), widths[index] + 2);
    }
    text += '\n' + line.substr(0, line.find_last_not_of(' ') + 1);
  }
  return text + '\n';
}

void append(std::string& list, std::string_view entry) {
  if (!entry.empty()) list += fmt::format("{}{}", list.empty() ? "" : ", ", entry);
}

// What is out of the ordinary about a worn item.
std::string finish(const Content& content, const Dye& dye, std::string_view condition) {
  std::string text;
  if (dye != undyed) append(text, fmt::format("dye {}/{}/{}", dye[0], dye[1], dye[2]));
  if (condition != content.rules.conditions.front()) append(text, condition);
  return text;
}

std::string body_lines(const Appearance& look) {
  std::string body = look.body->key;
  if (look.state != nullptr) append(body, look.state->key);
  append(body, look.posture);
  if (look.scale != milli_one) append(body, "scale " + format_milli(look.scale));
  append(body, format_milli(look.collider_height_mm) + " m");
  std::string text = fmt::format("Body      {}\nKey       {:016x}\n", body, look.key);
  std::string looks;
  for (const ChosenLook& chosen : look.looks) {
    append(looks,
           chosen.choice->key + " " + chosen.option->key + (chosen.visible ? "" : " (hidden)"));
  }
  if (!looks.empty()) text += fmt::format("Looks     {}\n", looks);
  std::string hidden;
  for (const ItemDef* item : look.hidden) append(hidden, item->key);
  if (!hidden.empty()) text += fmt::format("Hidden    {}\n", hidden);
  return text;
}

std::string activity_lines(const Content& content, const Activity& doing) {
  const std::string stand_in =
      doing.played == doing.state ? "" : ", from " + content.states[doing.played].key;
  return fmt::format("Activity  {}\nClip      {} at rate {}, {}{}\n",
                     content.states[doing.state].key, printable(doing.clip),
                     format_milli(doing.rate), doing.loop ? "looping" : "once", stand_in);
}

std::string region_table(const Content& content, const Appearance& look) {
  std::vector<Row> rows = {{"Region", "Shows", "Draws"}};
  for (const RegionLook& drawn : look.regions) {
    std::string shows = drawn.fill == RegionFill::bare ? "bare" : "nothing";
    std::string draws(drawn.asset);
    if (drawn.fill == RegionFill::choice) {
      const ChosenLook& chosen = look.looks[drawn.region->choice.index];
      shows = chosen.choice->key + " " + chosen.option->key;
    } else if (drawn.fill == RegionFill::item) {
      shows = drawn.item->key;
      append(draws, fmt::format("palette {}", drawn.palette));
      append(draws, finish(content, drawn.dye, drawn.condition));
    }
    rows.push_back({drawn.region->key, shows, draws});
  }
  return columns(rows);
}

std::string attachment_table(const Content& content, const Appearance& look) {
  std::vector<Row> rows = {{"Slot", "Item", "Mesh", "Bone", "Fit", "Problem", "Notes"}};
  for (const Attachment& piece : look.attachments) {
    std::string notes = piece.loose ? "loose" : "";
    append(notes, finish(content, piece.dye, piece.condition));
    rows.push_back({content.slots[piece.slot].key, piece.item->key, piece.look->asset,
                    piece.socket != nullptr ? piece.socket->bone : "-", format_milli(piece.fit, 3),
                    piece.problem == FitProblem::none ? "-" : std::string(name_of(piece.problem)),
                    notes});
  }
  return columns(rows);
}

std::string part_table(const Appearance& look) {
  std::vector<Row> rows = {{"Part", "Colour", "Textures, from the skin outwards"}};
  for (const BodyPart& part : look.body->parts) {
    const Ref<BodyPart> ref = look.body->parts.ref_of(part);
    const Color& color = look.colors[ref.index];
    std::string textures;
    for (const WornTexture& texture : look.textures) {
      if (texture.covers(ref)) append(textures, texture.look->asset);
    }
    rows.push_back(
        {part.key, fmt::format("#{:02x}{:02x}{:02x}", color[0], color[1], color[2]), textures});
  }
  return columns(rows);
}

}  // namespace

std::string look_table(const Content& content, const PublicState& state) {
  const Appearance look = appearance(content, state.figure);
  return body_lines(look) + activity_lines(content, activity(content, state, 0)) +
         region_table(content, look) + attachment_table(content, look) + part_table(look);
}

}  // namespace troupe
