#include <toml++/toml.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "server/app/settings.h"
#include "server/authoring/report.h"
#include "shared/core/utf8.h"

namespace troupe {
namespace {

constexpr std::string_view variable_prefix = "TROUPE_";

std::string config_key(std::string name) {
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

std::string variable_name(const std::string& name) {
  std::string variable = std::string(variable_prefix) + config_key(name);
  for (char& letter : variable)
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return variable;
}

struct Given {
  std::string source;  // as an operator would look for it
  std::vector<std::string> texts;
};
using GivenByName = std::map<std::string, Given>;

std::optional<std::string> scalar_text(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_integer()) return std::to_string(number->get());
  if (const auto* toggle = node.as_boolean()) return toggle->get() ? "true" : "false";
  return std::nullopt;
}

Result<std::vector<std::string>> texts_of(const toml::node& node, const Setting& setting,
                                          const std::string& source) {
  std::vector<const toml::node*> values{&node};
  if (node.is_array() && setting.kind == Setting::Kind::repeatable) {
    values.clear();
    for (const toml::node& value : *node.as_array()) values.push_back(&value);
  }
  std::vector<std::string> texts;
  for (const toml::node* value : values) {
    const std::optional<std::string> text = scalar_text(*value);
    if (!text)
      return refuse(Error::bad_request, "{}: expected a string, a whole number, true or false.",
                    source);
    texts.push_back(*text);
  }
  return texts;
}

Result<> read_file(const std::string& path, GivenByName& given) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored))
    return refuse(Error::not_found, "There is no config file {}.", path);
  toml::table table;
  try {
    table = toml::parse_file(path);
  } catch (const toml::parse_error& error) {
    return refuse(Error::bad_request, "{}:{}: {}", path, error.source().begin.line,
                  error.description());
  }
  std::map<std::string, const Setting*> by_key;
  std::vector<std::string_view> keys;
  for (const Setting& setting : all_settings())
    keys.push_back(by_key.emplace(config_key(setting.name), &setting).first->first);
  for (const auto& [key, node] : table) {
    const std::string source =
        fmt::format("{}:{}: {}", path, key.source().begin.line, printable(key.str()));
    const auto known = by_key.find(config_key(std::string(key.str())));
    if (known == by_key.end())
      return refuse(Error::bad_request, "{} is not a setting.{}", source,
                    authoring::suggestion(key.str(), keys));
    const auto texts = texts_of(node, *known->second, source);
    TROUPE_TRY(texts);
    given[known->second->name] = {source, *texts};
  }
  return {};
}

std::vector<std::string> split_at_commas(const std::string& text) {
  std::vector<std::string> parts{""};
  for (const char letter : text)
    letter == ',' ? void(parts.emplace_back()) : parts.back().push_back(letter);
  return parts;
}

// Kubernetes sets these for each service, such as TROUPE_ADMIN_PORT for `troupe-admin`.
bool describes_a_service(std::string_view variable) {
  return variable.ends_with("_SERVICE_HOST") || variable.ends_with("_PORT") ||
         variable.find("_PORT_") != std::string_view::npos;
}

Result<> read_environment(const std::map<std::string, std::string>& environment, GivenByName& given,
                          std::vector<std::string>& unknown) {
  std::map<std::string, const Setting*> by_variable{{"TROUPE_CONFIG", nullptr},
                                                    {"TROUPE_ADMIN_TOKEN", nullptr}};
  for (const Setting& setting : all_settings())
    by_variable.emplace(variable_name(setting.name), &setting);
  std::vector<std::string_view> stems;
  stems.reserve(by_variable.size());
  for (const auto& [variable, setting] : by_variable)
    stems.push_back(std::string_view(variable).substr(variable_prefix.size()));

  for (const auto& [variable, text] : environment) {
    if (!variable.starts_with(variable_prefix) || text.empty()) continue;
    const auto known = by_variable.find(variable);
    if (known == by_variable.end()) {
      if (describes_a_service(variable)) continue;
      std::string hint =
          authoring::suggestion(std::string_view(variable).substr(variable_prefix.size()), stems);
      // The rest may be meant for another program, such as a client.
      if (hint.empty()) {
        unknown.push_back(variable);
        continue;
      }
      hint.insert(hint.find('"') + 1, variable_prefix);
      return refuse(Error::bad_request, "{} is not a setting.{}", printable(variable), hint);
    } else if (const Setting* setting = known->second) {
      given[setting->name] = {variable, setting->kind == Setting::Kind::repeatable
                                            ? split_at_commas(text)
                                            : std::vector{text}};
    }
  }
  return {};
}

}  // namespace

Result<Settings> resolve_settings(const SettingSources& sources) {
  GivenByName given;
  for (const Setting& setting : all_settings()) {
    if (!setting.initial.empty()) given[setting.name] = {"the default", {setting.initial}};
  }
  std::string config_file = sources.config_file;
  const auto named = sources.environment.find("TROUPE_CONFIG");
  if (config_file.empty() && named != sources.environment.end()) config_file = named->second;
  if (!config_file.empty()) TROUPE_TRY(read_file(config_file, given));
  Settings settings;
  TROUPE_TRY(read_environment(sources.environment, given, settings.unknown_variables));
  for (const auto& [name, texts] : sources.flags) {
    if (!texts.empty()) given[name] = {"--" + name, texts};
  }

  for (const Setting& setting : all_settings()) {
    const Given& values = given[setting.name];
    for (const std::string& text : values.texts) {
      const Result<> read = setting.read(text, settings);
      if (!read) return refuse(Error::bad_request, "{}: {}", values.source, read.error().message);
    }
  }
  if (settings.database_url.empty() && settings.node.name != "server") {
    return refuse(Error::bad_request,
                  "{} needs --database, since nodes share a world through PostgreSQL.",
                  given["node"].source);
  }
  if (!settings.database_url.empty()) {
    for (const auto& [name, is_set] : {std::pair("backup-every", settings.backups.every_s > 0),
                                       {"max-database-mb", settings.store.max_bytes > 0}}) {
      if (!is_set) continue;
      return refuse(Error::bad_request, "{} is for SQLite. With {}, use PostgreSQL's own tools.",
                    given[name].source, given["database"].source);
    }
  }
  const auto token = sources.environment.find("TROUPE_ADMIN_TOKEN");
  if (token != sources.environment.end()) settings.admin_token = token->second;
  settings.listen.handshake_ms = settings.limits.handshake_ms;
  settings.listen.max_handshakes_per_address = settings.limits.connections_per_address;
  return settings;
}

}  // namespace troupe
