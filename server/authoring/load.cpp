#include "server/authoring/load.h"

#include "server/authoring/readers.h"
#include "shared/wire/content_codec.h"

namespace troupe {
namespace authoring {
namespace {

Node parse_pack(const std::vector<SourceFile>& files, Report& report) {
  // In order of path, so that the same files always give the same messages.
  std::vector<const SourceFile*> sorted;
  sorted.reserve(files.size());
  for (const SourceFile& file : files) {
    if (!is_lua(file.path)) sorted.push_back(&file);
  }
  std::sort(sorted.begin(), sorted.end(),
            [](const SourceFile* a, const SourceFile* b) { return a->path < b->path; });
  Node root;
  for (const SourceFile* file : sorted) {
    merge(root, parse_toml(file->path, file->text, report), report);
  }
  fill_gaps(root, parse_toml(defaults_path, defaults_toml(), report));
  return root;
}

void declare_tables(Draft& draft) {
  Content& content = draft.content;
  Fields tables(draft.root);
  declare_rows(content.attributes, tables.get("attribute"));
  declare_rows(content.vitals, tables.get("vital"));
  declare_rows(content.effects, tables.get("effect"));
  declare_rows(content.animation_sets, tables.get("animation_set"));
  declare_rows(content.bodies, tables.get("body"));
  declare_rows(content.items, tables.get("item"));
  declare_rows(content.emotes, tables.get("emote"));
  declare_rows(content.verbs, tables.get("verb"));
  declare_rows(content.zones, tables.get("zone"));
  declare_rows(content.templates, tables.get("template"));
  declare_rows(content.residents, tables.get("resident"));
  declare_rows(content.crowd, tables.get("crowd"));
  declare_rows(content.tags, tables.get("tag").since_2());
  declare_rows(content.currencies, tables.get("currency").since_2());
  declare_rows(content.properties, tables.get("property").since_2());
  declare_rows(content.sets, tables.get("set").since_2());
  for (const std::string_view key : {"rules", "state", "alias"}) tables.get(key);
  Fields defaults(tables.get("defaults"));
  for (const std::string_view key :
       {"stat", "skill", "derived", "vital", "body", "container", "verb", "zone"}) {
    defaults.get(key);
  }
}

Content read_content(const Value& root) {
  Draft draft{root};
  declare_tables(draft);
  read_facts(draft);
  read_attributes(draft);
  read_rules(draft);
  read_animation(draft);
  read_bodies(draft);
  read_actions(draft);
  read_items(draft);
  read_zones(draft);
  read_templates(draft);
  read_residents(draft);
  read_aliases(draft);
  check_formulas(draft);
  check_requirement_order(draft);
  check_effects(draft);
  check_verbs(draft);
  return std::move(draft.content);
}

std::optional<Pack> compile(Node document, std::vector<ScriptFile> scripts, Report& report) {
  std::vector<DataEntry> data = take_data(document, report);
  const Value root(&document, report);
  Content content = read_content(root);
  if (report.failed()) return std::nullopt;
  content.data = std::move(data);
  content.scripts = std::move(scripts);
  content.least_protocol = report.least_protocol();
  Result<Pack> pack = decode_server_content(encode_content(content));
  if (!pack) {
    root.error("{}", pack.error().message);
    return std::nullopt;
  }
  try_out(root, *pack->content);
  if (report.failed()) return std::nullopt;
  warn_of_looks(root, *pack->content);
  warn_of_idle_damage(root, *pack->content);
  warn_of_idle_keys(root, *pack->content);
  warn_of_empty_sockets(root, *pack->content);
  warn_of_no_budget(root, *pack->content);
  return std::move(*pack);
}

}  // namespace
}  // namespace authoring

LoadedContent load_content(const std::vector<SourceFile>& files) {
  authoring::Report report;
  authoring::Node document = authoring::parse_pack(files, report);
  std::optional<Pack> pack =
      authoring::compile(std::move(document), authoring::read_scripts(files, report), report);
  return {std::move(pack), report.errors(), report.warnings()};
}

LoadedContent load_builtin_content() {
  return load_content(builtin_files());
}

}  // namespace troupe
