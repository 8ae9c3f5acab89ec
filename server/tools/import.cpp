#include <nlohmann/json.hpp>

#include <cstdio>

#include "server/models/imported_body.h"
#include "server/tools/tools.h"
#include "shared/content/key.h"

namespace troupe {

int run_import(const ImportOptions& options) {
  const auto body = import_body(options.model_file, options.key);
  if (!body) {
    const Refusal& refusal = body.error();
    fmt::print(stderr, "{}\n", refusal.message);
    if (options.json) {
      const nlohmann::ordered_json json = {
          {"ok", false}, {"error", name_of(refusal.code)}, {"message", refusal.message}};
      fmt::print("{}\n", json.dump());
    }
    return check_key(options.key) ? exit_failed : exit_usage;
  }
  for (const std::string& note : body->notes) fmt::print(stderr, "note: {}\n", note);
  fmt::print("{}", options.json ? body_json(*body).dump() + "\n" : body_toml(*body));
  return exit_ok;
}

}  // namespace troupe
