#include <array>
#include <utility>

#include "client_stub/c/json.h"
#include "client_stub/c/views.h"
#include "shared/text/answers_json.h"
#include "shared/text/json_units.h"
#include "shared/text/look_json.h"
#include "shared/text/sheet_json.h"

namespace troupe::c_api {
namespace {

constexpr std::array status_names = {"offline", "greeting", "lobby",
                                     "joining", "playing",  "closed"};
constexpr std::array change_names = {"entered",       "left",       "redrawn",
                                     "thing_entered", "thing_left", "thing_changed"};

Json text_or_null(std::string_view text) {
  return text.empty() ? Json() : Json(text);
}

void add_refusal(const std::optional<Refusal>& why, Json& json) {
  json["error"] = why ? Json(name_of(why->code)) : Json();
  json["message"] = why ? Json(why->message) : Json();
}

Json roster_json(const Client& client) {
  if (!client.roster()) return nullptr;
  Json rows = Json::array();
  for (const msg::RosterEntry& entry : *client.roster()) {
    rows.push_back({{"name", entry.name}, {"body", entry.body}});
  }
  return rows;
}

Json status_json(Session& session) {
  const Client& client = session.client();
  const Replica& replica = client.replica();
  const bool joined = session.require_world().has_value();
  const std::optional<int64_t> retry_at_ms = client.retry_at_ms();
  Json json = {{"status", status_names.at(static_cast<size_t>(client.status()))}};
  add_refusal(session.error(), json);
  json["retry_in_ms"] =
      retry_at_ms ? Json(std::max<int64_t>(*retry_at_ms - session.now_ms(), 0)) : Json();
  if (!client.node().empty()) json["node"] = client.node();
  json["account"] = text_or_null(client.account());
  json["characters"] = roster_json(client);
  json["name"] = joined ? Json(client.sheet().name) : Json();
  json["created"] = client.created();
  json["entity"] = joined ? Json(replica.self().value) : Json();
  json["zone"] = joined ? Json(replica.content()->zones[replica.zone()].key) : Json();
  json["tick"] = joined ? Json(replica.tick()) : Json();
  json["speed_percent"] = joined ? json_units::decimal(replica.speed_percent()) : Json();
  json["rtt_ms"] = client.rtt_ms();
  json["jitter_ms"] = client.jitter_ms();
  if (client.is_on_datagrams()) json["datagrams"] = true;
  json["counters"] = {
      {"bytes_received", client.counters().bytes_received},
      {"bytes_sent", client.counters().bytes_sent},
      {"joins", client.counters().joins},
      {"corrections", session.scene.corrections()},
      {"hashes_checked", replica.counters().hashes_checked},
      {"mismatches", replica.counters().mismatches},
      {"dropped", client.counters().notices_dropped + replica.counters().events_dropped +
                      replica.counters().changes_dropped}};
  return json;
}

Json sheet_view(Session& session) {
  return sheet_json(*session.client().replica().content(), session.client().current_sheet());
}

Json who_view(Session& session) {
  std::vector<std::string> names;
  for (const PublicState* state : session.client().replica().characters()) {
    if (!state->corpse) names.push_back(state->name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

Json things_view(Session& session) {
  Json rows = Json::array();
  for (const Thing* thing : session.client().replica().things()) {
    rows.emplace_back(thing_json(*thing))["entity"] = thing->entity.value;
  }
  return rows;
}

Json offers_view(Session& session) {
  const Client& client = session.client();
  session.told.read_trade_revision = client.trade().revision;
  return offers_json(*client.replica().content(), client.trade());
}

Json chest_view(Session& session) {
  const Client& client = session.client();
  return chest_json(*client.replica().content(), client.replica().zone(), client.chest());
}

Json zone_properties_view(Session& session) {
  return json_units::properties(session.client().zone_properties());
}

Json help_view(Session& /*session*/) {
  return help_json(statement_usages());
}

Json character_json(const troupe_character& row) {
  const auto is = [&](uint32_t flag) { return (row.flags & flag) != 0; };
  const auto entity = [](uint64_t value) { return value != 0 ? Json(value) : Json(); };
  const auto seconds = [](double value) { return value >= 0 ? Json(value) : Json(); };
  Json upper;
  if (*row.upper_state != '\0') {
    upper = {{"state", row.upper_state},
             {"clip", text_or_null(row.upper_clip)},
             {"loop", is(TROUPE_IS_UPPER_LOOPING)},
             {"elapsed", seconds(row.upper_elapsed)},
             {"length", seconds(row.upper_length)},
             {"fade", row.upper_fade}};
  }
  Json vitals = Json::object();
  for (uint32_t index = 0; index < row.vital_count; ++index)
    vitals[row.vital_keys[index]] = row.vital_percents[index];
  return {{"entity", row.entity},
          {"name", row.name},
          {"body", row.body},
          {"appearance_key", fmt::format("{:016x}", row.appearance_key)},
          {"position", {row.position[0], row.position[1], row.position[2]}},
          {"yaw", row.yaw},
          {"heading", row.heading},
          {"speed", row.speed},
          {"head_pitch", row.head_pitch},
          {"head_yaw", row.head_yaw},
          {"scale", row.scale},
          {"stance", row.stance},
          {"posture", row.posture},
          {"seat", entity(row.seat)},
          {"mount", entity(row.mount)},
          {"carrying", entity(row.carrying)},
          {"state", row.state},
          {"clip", text_or_null(row.clip)},
          {"rate", row.rate},
          {"loop", is(TROUPE_IS_LOOPING)},
          {"elapsed", seconds(row.elapsed)},
          {"crossfade", row.crossfade},
          {"length", seconds(row.length)},
          {"fade", row.fade},
          {"upper", std::move(upper)},
          {"stowed", is(TROUPE_IS_STOWED)},
          {"facing", row.facing},
          {"self", is(TROUPE_IS_SELF)},
          {"snapped", is(TROUPE_IS_SNAPPED)},
          {"corpse", is(TROUPE_IS_CORPSE)},
          {"dead", is(TROUPE_IS_DEAD)},
          {"airborne", is(TROUPE_IS_AIRBORNE)},
          {"swimming", is(TROUPE_IS_SWIMMING)},
          {"guard", is(TROUPE_IS_GUARDING)},
          {"facts_key", fmt::format("{:016x}", row.facts_key)},
          {"vitals", std::move(vitals)}};
}

Json scene_view(Session& session) {
  Json rows = Json::array();
  for (const troupe_character& row : session.scene.characters(session.client())) {
    rows.push_back(character_json(row));
  }
  return rows;
}

Result<Json> look_view(const Client& client, const Field& arguments, const std::string& fault) {
  const Replica& replica = client.replica();
  arguments.allow_only({"name", "entity", "tick"});
  if (arguments["name"] && arguments["entity"]) arguments.fail(R"(has both "name" and "entity")");
  const std::string name = arguments["name"] ? arguments["name"].text() : client.sheet().name;
  const auto entity = static_cast<uint64_t>(arguments["entity"].whole(1, json_field::max_whole));
  const Tick tick = arguments["tick"].whole(0, json_field::max_whole, replica.tick());
  if (!fault.empty()) return refuse(Error::bad_request, "{}", fault);
  if (tick < replica.oldest_tick() || tick > replica.tick()) {
    return refuse(Error::not_found, "Tick {} is not among those this client has, {} to {}.", tick,
                  replica.oldest_tick(), replica.tick());
  }
  // A game looks at each newcomer, so this must not copy the crowd.
  const EntityId wanted = entity != 0 ? EntityId{entity} : find_named(replica, name);
  if (const std::optional<PublicState> state = replica.state_at(wanted, tick))
    return look_json(*replica.content(), *state, tick);
  if (entity == 0 && tick != replica.tick()) {
    for (const PublicState& state : replica.characters_at(tick)) {
      if (is_named(state, name)) return look_json(*replica.content(), state, tick);
    }
  }
  return refuse(Error::not_found, "{} is not in view at tick {}.",
                entity != 0 ? fmt::format("Entity {}", entity) : '"' + printable(name) + '"', tick);
}

// A view that takes no arguments.
struct PlainView {
  std::string_view name;
  Json (*read)(Session&);
  bool needs_world = true;
};

constexpr std::array plain_views = {
    PlainView{"status", status_json, false}, PlainView{"help", help_view, false},
    PlainView{"sheet", sheet_view},          PlainView{"who", who_view},
    PlainView{"things", things_view},        PlainView{"offers", offers_view},
    PlainView{"chest", chest_view},          PlainView{"zone_properties", zone_properties_view},
    PlainView{"scene", scene_view},
};

// Adds a message to a poll's list, with its type first.
void tell(std::string_view type, const Json& fields, Json& list) {
  Json& message = list.emplace_back();
  message["type"] = type;
  message.update(fields);
}

void tell_what_to_read_again(Session& session, Json& list) {
  const Client& client = session.client();
  const Replica& replica = client.replica();
  Told& told = session.told;
  const bool roster = client.roster().has_value();
  if (told.status != client.status() || told.error != session.error() || told.roster != roster) {
    told.status = client.status();
    told.error = session.error();
    told.roster = roster;
    tell("status", status_json(session), list);
  }
  if (!session.require_world()) return;
  if (told.content != replica.content() || told.zone != replica.zone()) {
    const bool new_content = std::exchange(told.content, replica.content()) != replica.content();
    told.zone = replica.zone();
    tell("zone", {{"key", told.content->zones[told.zone].key}, {"new_content", new_content}}, list);
  }
  if (std::exchange(told.sheet_revision, client.sheet_revision()) != client.sheet_revision()) {
    tell("sheet", Json::object(), list);
  }
  if (told.trade != client.trade()) {
    told.trade = client.trade();
    tell("offers", Json::object(), list);
  }
  if (std::exchange(told.chest_revision, client.chest_revision()) != client.chest_revision()) {
    tell("chest", Json::object(), list);
  }
  if (Properties properties = client.zone_properties(); told.zone_properties != properties) {
    told.zone_properties = std::move(properties);
    tell("zone_properties", Json::object(), list);
  }
  if (std::string instance = client.instance(); told.instance != instance) {
    told.instance = std::move(instance);
    tell("instance", {{"name", told.instance.empty() ? Json() : Json(told.instance)}}, list);
  }
  // Not a "status", which a game may take to mean that it has joined again.
  if (std::exchange(told.speed_percent, replica.speed_percent()) != replica.speed_percent()) {
    tell("speed", {{"percent", json_units::decimal(told.speed_percent)}}, list);
  }
}

Json seen_event_json(const SeenEvent& seen) {
  Json json = {{"who", seen.who},       {"entity", seen.entity.value},
               {"kind", seen.kind},     {"key", text_or_null(seen.key)},
               {"seq", seen.event.seq}, {"tick", seen.event.tick}};
  add_event_details(seen.event, seen.target, json);
  if (seen.event.target) json["target_entity"] = seen.event.target.value;
  return json;
}

Json reply_json(const Reply& reply) {
  Json json = {{"request", request_number(reply.seq)}, {"ok", !reply.refusal}};
  if (reply.refusal) add_refusal(reply.refusal, json);
  json["tick"] = reply.tick;
  if (reply.item) json["id"] = std::to_string(reply.item.value);
  if (!reply.result.empty()) json["result"] = payload_or_null(reply.result);
  return json;
}

}  // namespace

std::string poll(Session& session) {
  Client& client = session.client();
  Json list = Json::array();
  tell_what_to_read_again(session, list);
  // Again for each attempt, in case the game could not get one.
  const bool needs_token = client.needs_token() && client.status() == ClientStatus::offline;
  if (needs_token && !session.told.needs_token) tell("token_expired", Json::object(), list);
  session.told.needs_token = needs_token;
  for (const auto& [kind, name, refusal] : client.take_account_answers()) {
    Json json = {{"ok", !refusal}};
    if (refusal) add_refusal(refusal, json);
    if (kind == AccountAnswer::Kind::deleted) json["name"] = name;
    tell(kind == AccountAnswer::Kind::deleted ? "deleted" : "linked", json, list);
  }
  // Until then, what they speak of could not be read.
  if (!session.require_world()) return to_text(list);
  for (const ViewChange& change : client.replica().take_changes()) {
    tell("change",
         {{"kind", change_names.at(static_cast<size_t>(change.kind))},
          {"entity", change.entity.value},
          {"tick", change.tick},
          {"regions", change.regions},
          {"slots", change.slots}},
         list);
  }
  for (const SeenEvent& seen : client.replica().take_events()) {
    tell("event", seen_event_json(seen), list);
  }
  for (const Notice& notice : client.take_notices()) tell("notice", notice_json(notice), list);
  for (const Reply& reply : client.take_replies()) tell("reply", reply_json(reply), list);
  return to_text(list);
}

Result<std::string> read_view(Session& session, std::string_view view, const char* arguments_json) {
  const Client& client = session.client();
  if (view == "catalog" || view == "zone") {
    TROUPE_TRY(session.require_world());
    return read_view(*client.pack(), view, arguments_json, client.replica().zone());
  }
  const Result<Json> parsed = parse_object(arguments_json, "arguments_json");
  TROUPE_TRY(parsed);
  std::string fault;
  const Field arguments(&*parsed, "arguments", fault);
  if (view == "look") {
    TROUPE_TRY(session.require_world());
    return look_view(client, arguments, fault).map(to_text);
  }
  std::string names;
  for (const PlainView& plain : plain_views) {
    if (plain.name == view) {
      if (plain.needs_world) TROUPE_TRY(session.require_world());
      arguments.allow_only({});
      if (!fault.empty()) return refuse(Error::bad_request, "{}", fault);
      return to_text(plain.read(session));
    }
    names += fmt::format("{}, ", plain.name);
  }
  return refuse(Error::bad_request, "\"{}\" is not one of the views {}look, zone and catalog.",
                printable(view), names);
}

}  // namespace troupe::c_api
