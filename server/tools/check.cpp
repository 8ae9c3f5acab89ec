#include <nlohmann/json.hpp>

#include <cstdio>

#include "server/authoring/load.h"
#include "server/tools/tools.h"

namespace troupe {
namespace {

using Json = nlohmann::ordered_json;

// The product of the body's choices. Past 64 bits it is a float.
Json count_looks(const BodyDef& body) {
  uint64_t exact = 1;
  double rough = 1;
  bool overflowed = false;
  for (const Choice& choice : body.choices) {
    overflowed = __builtin_mul_overflow(exact, choice.options.size(), &exact) || overflowed;
    rough *= static_cast<double>(choice.options.size());
  }
  return overflowed ? Json(rough) : Json(exact);
}

Json diagnostics_json(const std::vector<Diagnostic>& diagnostics) {
  Json list = Json::array();
  for (const auto& [file, line, message] : diagnostics) {
    list.push_back({{"file", file}, {"line", line}, {"message", message}});
  }
  return list;
}

std::string hash_text(const Pack& pack) {
  return fmt::format("{:016x}", pack.hash);
}

void print_json(const LoadedContent& loaded) {
  Json bodies = Json::object();
  if (loaded.pack) {
    for (const BodyDef& body : loaded.pack->content->bodies) {
      bodies[body.key]["looks"] = count_looks(body);
    }
  }
  const Json report = {{"ok", loaded.pack.has_value()},
                       {"errors", diagnostics_json(loaded.errors)},
                       {"warnings", diagnostics_json(loaded.warnings)},
                       {"bodies", bodies},
                       {"hash", loaded.pack ? Json(hash_text(*loaded.pack)) : Json()}};
  // A file's name need not be UTF-8.
  fmt::print("{}\n", report.dump(-1, ' ', false, Json::error_handler_t::replace));
}

std::string counted(size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

void print_diagnostics(const std::vector<Diagnostic>& diagnostics, std::string_view level) {
  for (const auto& [file, line, message] : diagnostics) {
    fmt::print(stderr, "{}\n", describe({file, line, fmt::format("{}: {}", level, message)}));
  }
}

void print_text(const LoadedContent& loaded) {
  print_diagnostics(loaded.warnings, "warning");
  print_diagnostics(loaded.errors, "error");
  if (!loaded.pack) {
    fmt::print("The pack has {}.\n", counted(loaded.errors.size(), "error", "errors"));
    return;
  }
  const Content& content = *loaded.pack->content;
  fmt::print("The pack is valid: {}, {}, {}, {}; {}.\nContent hash: {}\n",
             counted(content.bodies.size(), "body", "bodies"),
             counted(content.items.size(), "item", "items"),
             counted(content.zones.size(), "zone", "zones"),
             counted(content.templates.size(), "template", "templates"),
             counted(loaded.warnings.size(), "warning", "warnings"), hash_text(*loaded.pack));
}

}  // namespace

int run_check(const CheckOptions& options) {
  const LoadedContent loaded =
      options.folder.empty() ? load_builtin_content() : load_content_folder(options.folder);
  if (options.json) {
    print_json(loaded);
  } else {
    print_text(loaded);
  }
  return loaded.pack ? exit_ok : exit_failed;
}

}  // namespace troupe
