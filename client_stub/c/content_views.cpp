#include <array>

#include "client_stub/c/json.h"
#include "client_stub/c/views.h"
#include "shared/text/catalog_json.h"
#include "shared/text/json_units.h"
#include "shared/text/look_json.h"
#include "shared/text/state_json.h"

namespace troupe::c_api {
namespace {

using json_units::decimal;
using json_units::metres;

constexpr std::array terrain_names = {"ground", "wall", "water"};

template <class Names, class Enum>
std::string_view named(const Names& names, Enum value) {
  return names.at(static_cast<size_t>(value));
}

template <class Rows, class Make>
Json list_of(const Rows& rows, const Make& make) {
  Json list = Json::array();
  for (const auto& row : rows) list.push_back(make(row));
  return list;
}

Json rect_json(const TileRect& rect) {
  return {{"from", {rect.min_x, rect.min_z}}, {"to", {rect.max_x, rect.max_z}}};
}

Json fixtures_json(const Content& content, Ref<ZoneDef> zone) {
  Json rows = Json::array();
  for (const FixtureDef& fixture : content.fixtures) {
    if (fixture.zone != zone) continue;
    rows.push_back({{"entity", content.find_fixture(zone, fixture.key).value},
                    {"key", fixture.key},
                    {"kind", named(fixture_kind_names, fixture.kind)},
                    {"position", metres(fixture.position)},
                    {"yaw", decimal(to_millidegrees(fixture.yaw) % 360'000)},
                    {"role", fixture.role.empty() ? Json() : Json(fixture.role)}});
    add_fixture_details(content, fixture, rows.back());
  }
  return rows;
}

Json zone_json(const Content& content, Ref<ZoneDef> ref) {
  const ZoneDef& zone = content.zones[ref];
  const auto area_json = [](const TerrainArea& area) {
    Json json = rect_json(area.tiles);
    json["terrain"] = named(terrain_names, area.terrain);
    return json;
  };
  return {{"key", zone.key},
          {"name", zone.name},
          {"movement", zone.movement == MovementMode::reported ? "reported" : "simulated"},
          {"bounds", rect_json(zone.bounds)},
          {"areas", list_of(zone.areas, area_json)},
          {"spawn", metres(zone.spawn)},
          {"view_radius", decimal(zone.view_radius_mm)},
          {"pvp", zone.pvp},
          {"fixtures", fixtures_json(content, ref)}};
}

}  // namespace

Result<std::string> read_view(const Pack& pack, std::string_view view, const char* arguments_json,
                              Ref<ZoneDef> zone) {
  const Content& content = *pack.content;
  const Result<Json> parsed = parse_object(arguments_json, "arguments_json");
  TROUPE_TRY(parsed);
  std::string fault;
  const Field arguments(&*parsed, "arguments", fault);
  if (view == "catalog") {
    arguments.allow_only({});
    if (fault.empty()) return to_text(catalog_json(pack));
  } else if (view == "zone") {
    arguments.allow_only({"key"});
    if (arguments["key"] || !zone) zone = arguments["key"].row_of(content.zones);
    if (fault.empty()) return to_text(zone_json(content, zone));
  } else if (view == "look") {
    arguments.allow_only({"state", "tick"});
    arguments["state"].required();
    const Tick tick = arguments["tick"].whole(0, json_field::max_whole);
    if (fault.empty()) {
      const Result<PublicState> state = state_from_json(content, (*parsed)["state"]);
      TROUPE_TRY(state);
      return to_text(look_json(content, *state, tick));
    }
  } else {
    return refuse(Error::bad_request, "\"{}\" is not one of the views catalog, zone and look.",
                  printable(view));
  }
  return refuse(Error::bad_request, "{}", fault);
}

}  // namespace troupe::c_api
