#include <cstdio>

#include "client_stub/cli/printer.h"
#include "shared/core/overloaded.h"
#include "shared/text/answers_json.h"
#include "shared/text/catalog_json.h"
#include "shared/text/json_units.h"
#include "shared/text/look_json.h"
#include "shared/text/sheet_json.h"

namespace troupe::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string id_text(ItemId id) {
  return std::to_string(id.value);
}

Json refusal_json(const Refusal& why) {
  return {{"ok", false}, {"error", name_of(why.code)}, {"message", why.message}};
}

Json events_json(const std::vector<SeenEvent>& events) {
  Json rows = Json::array();
  for (const SeenEvent& seen : events) {
    rows.push_back({{"who", seen.who},
                    {"kind", seen.kind},
                    {"key", seen.key.empty() ? Json() : Json(seen.key)},
                    {"seq", seen.event.seq},
                    {"tick", seen.event.tick}});
    add_event_details(seen.event, seen.target, rows.back());
  }
  return rows;
}

Json ground_json(const Ground& ground) {
  Json rows = Json::array();
  for (const Thing& thing : ground.things) rows.push_back(thing_json(thing));
  for (const PublicState& corpse : ground.corpses) {
    rows.push_back({{"kind", "corpse"},
                    {"id", nullptr},
                    {"key", "corpse"},
                    {"name", corpse.name},
                    {"position", json_units::metres(corpse.motion.position)}});
  }
  return rows;
}

Json outcome_json(const Outcome& outcome) {
  Json json = outcome.refusal ? refusal_json(*outcome.refusal) : Json{{"ok", true}};
  json["tick"] = outcome.tick;
  if (outcome.item) json["id"] = id_text(outcome.item);
  if (!outcome.result.empty()) json["result"] = payload_or_null(outcome.result);
  const Content* content = outcome.content.get();
  std::visit(
      Overloaded{
          [](std::monostate) {},
          [&](const Sheet& sheet) { json["sheet"] = sheet_json(*content, sheet); },
          [&](const Paperdoll& doll) { json["paperdoll"] = paperdoll_json(*content, doll); },
          [&](const Who& who) { json["who"] = who.names; },
          [&](const PublicState& seen) { json["look"] = look_json(*content, seen, outcome.tick); },
          [&](const std::vector<SeenEvent>& events) { json["events"] = events_json(events); },
          [&](const Ground& ground) { json["ground"] = ground_json(ground); },
          [&](const TradeView& trade) { json["offers"] = offers_json(*content, trade); },
          [&](const std::vector<Usage>& usages) { json["help"] = help_json(usages); },
          [&](const OpenChest& open) {
            json["chest"] = chest_json(*content, open.zone, open.view);
          },
          [&](const ZoneView& zone) {
            json["zone"] = {{"key", zone.zone},
                            {"properties", json_units::properties(zone.properties)}};
            if (!zone.instance.empty()) json["zone"]["instance"] = zone.instance;
          },
          [&](const Pack& pack) { json["catalog"] = catalog_json(pack); },
      },
      outcome.reading);
  return json;
}

// The first refusal also stands for the whole line.
Json line_json(std::span<const Outcome> outcomes) {
  if (outcomes.size() == 1) return outcome_json(outcomes.front());
  Json json = {{"ok", true}};
  Json results = Json::array();
  Tick tick = 0;
  for (const Outcome& outcome : outcomes) {
    if (outcome.refusal && json["ok"] == true) json = refusal_json(*outcome.refusal);
    tick = std::max(tick, outcome.tick);
    results.push_back(outcome_json(outcome));
  }
  json["tick"] = tick;
  json["results"] = std::move(results);
  return json;
}

void print_json(const Json& json) {
  const std::string line = json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
  std::fwrite(line.data(), 1, line.size(), stdout);
  std::fflush(stdout);
}

class JsonPrinter : public Printer {
 public:
  void joined(const Client& client) override {
    const Replica& replica = client.replica();
    print_json({{"ok", true},
                {"tick", replica.tick()},
                {"name", client.sheet().name},
                {"created", client.created()},
                {"account", client.account()},
                {"zone", replica.content()->zones[replica.zone()].key}});
  }

  void roster(const Client& client) override {
    Json characters = Json::array();
    for (const msg::RosterEntry& entry : *client.roster()) {
      characters.push_back({{"name", entry.name}, {"body", entry.body}});
    }
    print_json({{"ok", true}, {"account", client.account()}, {"characters", characters}});
  }

  void idle(Client& /*client*/) override {}

  void answered(std::span<const Outcome> outcomes, Client& client) override {
    Json json = line_json(outcomes);
    for (const Notice& notice : client.take_notices()) {
      json["notices"].push_back(notice_json(notice));
    }
    print_json(json);
  }

  void failed(const Refusal& why) override { print_json(refusal_json(why)); }
};

}  // namespace

std::unique_ptr<Printer> make_json_printer() {
  return std::make_unique<JsonPrinter>();
}

}  // namespace troupe::cli
