#include <nlohmann/json.hpp>

#include <array>
#include <cmath>

#include "server/authoring/readers.h"

namespace troupe::authoring {
namespace {

constexpr auto definition_tables = std::to_array<std::string_view>(
    {"animation_set", "attribute", "body", "crowd", "currency", "effect", "emote", "item",
     "property", "resident", "set", "state", "tag", "template", "verb", "vital", "zone"});

// As deep as the parser lets values nest.
// NOLINTNEXTLINE(misc-no-recursion)
nlohmann::json json_of(const Node& node, Report& report) {
  if (node.kind == NodeKind::flag) return node.flag;
  if (node.kind == NodeKind::text || node.kind == NodeKind::date) return node.text;
  if (node.kind == NodeKind::number) {
    if (!node.text.empty()) return std::stoll(node.text);
    if (!std::isfinite(node.number)) Value(&node, report).error("JSON has no such number.");
    const bool is_whole = std::trunc(node.number) == node.number &&
                          std::abs(node.number) <= static_cast<double>(max_exact);
    return is_whole ? nlohmann::json(static_cast<int64_t>(node.number))
                    : nlohmann::json(node.number);
  }
  const bool is_list = node.kind == NodeKind::list;
  nlohmann::json json = is_list ? nlohmann::json::array() : nlohmann::json::object();
  for (const Node& child : node.children)
    (is_list ? json.emplace_back() : json[child.key]) = json_of(child, report);
  return json;
}

void take_own_data(Node& definition, const std::string& path, Report& report,
                   std::vector<DataEntry>& taken) {
  const Node* data = definition.find("data");
  if (data == nullptr) return;
  const Value source = Value(data, report).since_2();
  std::string json = json_of(*data, report).dump();
  if (data->kind != NodeKind::table) {
    source.error("Expected a table, such as {{ icon = \"sword.png\" }}.");
  } else if (json.size() > max_data_bytes) {
    source.error("It takes {} bytes as JSON; the limit is {}.", json.size(), max_data_bytes);
  } else {
    taken.push_back({path, std::move(json)});
  }
  definition.children.erase(definition.children.begin() + (data - definition.children.data()));
}

}  // namespace

std::vector<DataEntry> take_data(Node& root, Report& report) {
  std::vector<DataEntry> taken;
  for (Node& table : root.children) {
    if (!std::binary_search(definition_tables.begin(), definition_tables.end(), table.key))
      continue;
    for (Node& definition : table.children) {
      take_own_data(definition, fmt::format("{}.{}", table.key, definition.key), report, taken);
      for (Node& inner : definition.children) {
        if (table.key != "zone" || inner.key != "fixture") continue;
        // No key holds a space, so no two fixtures share a path.
        for (Node& fixture : inner.children)
          take_own_data(fixture, fmt::format("fixture.{} {}", definition.key, fixture.key), report,
                        taken);
      }
    }
  }
  std::sort(taken.begin(), taken.end(),
            [](const DataEntry& a, const DataEntry& b) { return a.path < b.path; });
  return taken;
}

}  // namespace troupe::authoring
