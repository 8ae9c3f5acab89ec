#include "client_stub/cli/tables.h"

#include "client_stub/cli/table.h"
#include "shared/core/overloaded.h"
#include "shared/derive/activity.h"
#include "shared/derive/appearance.h"
#include "shared/sheet/properties.h"

namespace troupe::cli {
namespace {

std::string place_text(const Vec3& position) {
  return joined({format_milli(position.x), format_milli(position.y), format_milli(position.z)});
}

std::string degrees(int32_t angle) {
  return format_milli(to_millidegrees(angle) % 360'000);
}

std::string pose_text(const Content& content, const Pose& pose) {
  std::vector<std::string> parts = {std::string(name_of(pose.stance))};
  if (const FixtureDef* seat = content.fixture(pose.seat)) parts.push_back("on " + seat->key);
  if (const Riding& riding = pose.riding) {
    parts.push_back(fmt::format("on the {} seat of a {}", riding.def(content).key,
                                content.bodies[riding.body].key));
  }
  if (const FixtureDef* prop = content.fixture(pose.carrying)) {
    parts.push_back("carrying " + prop->key);
  }
  if (pose.swimming) parts.emplace_back("swimming");
  if (pose.guard) parts.emplace_back("on guard");
  parts.push_back(fmt::format("head pitch {} yaw {}", degrees(pose.head), degrees(pose.head_yaw)));
  return joined(parts);
}

std::string region_text(const RegionLook& region) {
  if (region.fill == RegionFill::nothing) return "nothing";
  if (region.fill == RegionFill::bare) return fmt::format("bare {}", region.asset);
  if (region.fill == RegionFill::choice) return std::string(region.asset);
  return fmt::format("{} ({} {})", region.item->key, region.asset, region.palette);
}

void add_appearance(const Content& content, const Appearance& look, std::vector<Row>& rows) {
  std::vector<std::string> body = {look.body->key};
  if (look.state != nullptr) body.push_back(look.state->key);
  for (const ChosenLook& chosen : look.looks) {
    body.push_back(chosen.choice->key + " " + chosen.option->key);
  }
  rows.push_back({"Body", joined(body)});
  rows.push_back({"Look key", fmt::format("{:016x}", look.key)});
  for (const RegionLook& region : look.regions) {
    rows.push_back({"  " + region.region->key, region_text(region)});
  }
  for (const Attachment& piece : look.attachments) {
    std::vector<std::string> parts = {piece.item->key, "fit " + format_milli(piece.fit)};
    if (piece.loose) parts.emplace_back("loose");
    if (piece.problem != FitProblem::none) parts.emplace_back(name_of(piece.problem));
    rows.push_back({"  " + content.slots[piece.slot].key, joined(parts)});
  }
  for (const WornTexture& texture : look.textures) {
    rows.push_back({"  " + content.slots[texture.layer->slot].key, texture.item->key});
  }
  for (const ItemDef* item : look.hidden) rows.push_back({"  (hidden)", item->key});
}

void add_status(const Content& content, const Status& status, std::vector<Row>& rows) {
  std::vector<std::string> parts;
  parts.reserve(status.vitals.size());
  for (size_t index = 0; index < status.vitals.size(); ++index)
    parts.push_back(fmt::format("{} {}%", content.vitals[content.public_vitals[index]].key,
                                status.vitals[index]));
  for (const Ref<EffectDef> effect : status.effects) parts.push_back(content.effects[effect].key);
  for (const Ref<TagDef> tag : status.tags) parts.push_back(content.tags[tag].key);
  if (!parts.empty()) rows.push_back({"Status", joined(parts)});
  Properties own;
  for (const PublicProperty& entry : status.properties)
    own[content.properties[entry.property].key] = entry.value;
  own = readable_properties(content, PropertyOwner::character, Audience::everyone, own);
  if (!own.empty()) rows.push_back({"Properties", properties_text(own)});
}

void add_piece_properties(const Content& content, const PublicState& state,
                          std::vector<Row>& rows) {
  for (const auto& [piece, property, value] : state.status.piece_properties) {
    if (piece >= state.figure.worn.size()) continue;
    rows.push_back({"  " + content.items[state.figure.worn[piece].item].key,
                    properties_text({{content.properties[property].key, value}})});
  }
}

std::string look_text(const Content& content, const PublicState& state, Tick tick) {
  const Activity doing = activity(content, state, tick);
  std::vector<Row> rows = {
      {"Name", state.corpse ? "corpse of " + state.name : state.name},
      {"Tick", std::to_string(tick)},
      {"Position", place_text(state.motion.position) + " facing " + degrees(state.motion.yaw)},
      {"Pose", pose_text(content, state.pose)},
      {"Activity", fmt::format("{}: {} at rate {}, {}", content.states[doing.state].key, doing.clip,
                               format_milli(doing.rate), doing.loop ? "looping" : "once")},
  };
  add_status(content, state.status, rows);
  add_appearance(content, appearance(content, state.figure), rows);
  add_piece_properties(content, state, rows);
  return format_table(rows);
}

std::string who_text(const Who& who) {
  std::string text;
  for (const std::string& name : who.names) text += safe_text(name) + "\n";
  return text;
}

std::string events_text(const std::vector<SeenEvent>& events) {
  if (events.empty()) return "No new events.\n";
  std::vector<Row> rows = {{"TICK", "WHO", "SEQ", "KIND", "KEY", "OTHER"}};
  for (const SeenEvent& seen : events) {
    rows.push_back(
        {std::to_string(seen.event.tick), seen.who, std::to_string(seen.event.seq), seen.kind,
         seen.event.kind == EventKind::hit ? std::to_string(seen.event.amount) : seen.key,
         seen.target});
  }
  return format_table(rows);
}

std::string ground_text(const Ground& ground) {
  if (ground.things.empty() && ground.corpses.empty()) return "Nothing lies in view.\n";
  std::vector<Row> rows = {{"WHAT", "ID", "COUNT", "POSITION"}};
  for (const Thing& thing : ground.things) {
    rows.push_back({thing.key, thing.item ? std::to_string(thing.item.value) : "(prop)",
                    std::to_string(thing.count), place_text(thing.position)});
  }
  for (const PublicState& corpse : ground.corpses) {
    rows.push_back({"corpse of " + corpse.name, "", "", place_text(corpse.motion.position)});
  }
  return format_table(rows);
}

std::string catalog_text(const Content& content) {
  std::vector<Row> rows = {{"KIND", "KEY", "NAME"}};
  const auto add = [&](const char* kind, const auto& table) {
    for (const auto& def : table) rows.push_back({kind, def.key, def.name});
  };
  add("attribute", content.attributes);
  add("currency", content.currencies);
  add("effect", content.effects);
  add("item", content.items);
  add("property", content.properties);
  add("set", content.sets);
  add("tag", content.tags);
  add("verb", content.verbs);
  add("vital", content.vitals);
  return format_table(rows) + "\nWith --json it has every detail.\n";
}

std::string help_text(const std::vector<Usage>& usages) {
  std::vector<Row> rows;
  std::string_view group;
  for (const Usage& usage : usages) {
    rows.push_back({std::string(usage.group == group ? "" : usage.group), std::string(usage.syntax),
                    std::string(usage.summary)});
    group = usage.group;
  }
  return format_table(rows) +
         "\nITEM is an id or a key. Quote a name that has spaces. `;` sends commands together.\n";
}

}  // namespace

std::string outcome_text(const Outcome& outcome) {
  if (const std::optional<Refusal>& why = outcome.refusal) {
    return fmt::format("{}: {}\n", name_of(why->code), safe_text(why->message));
  }
  const Content* content = outcome.content.get();
  return std::visit(
      Overloaded{
          [&](std::monostate) -> std::string {
            if (!outcome.result.empty()) return "ok " + safe_text(outcome.result) + "\n";
            return outcome.item ? fmt::format("ok (item {})\n", outcome.item.value) : "ok\n";
          },
          [&](const Sheet& sheet) { return sheet_text(*content, sheet); },
          [&](const Paperdoll& paperdoll) { return paperdoll_text(*content, paperdoll); },
          [&](const PublicState& state) { return look_text(*content, state, outcome.tick); },
          [&](const TradeView& trade) { return offers_text(*content, trade); },
          [](const Who& who) { return who_text(who); },
          [](const std::vector<SeenEvent>& events) { return events_text(events); },
          [](const Ground& ground) { return ground_text(ground); },
          [](const std::vector<Usage>& usages) { return help_text(usages); },
          [&](const OpenChest& open) { return chest_text(*content, open); },
          [](const ZoneView& zone) {
            return format_table(
                {{zone.instance.empty() ? zone.zone
                                        : fmt::format("{} ({})", zone.zone, zone.instance),
                  properties_text(zone.properties)}});
          },
          [](const Pack& pack) { return catalog_text(*pack.content); },
      },
      outcome.reading);
}

}  // namespace troupe::cli
