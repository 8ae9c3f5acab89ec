// Compiled content. Whatever decodes must be safe to make characters from, move, draw and list.
#include <nlohmann/json.hpp>

#include "shared/text/catalog_json.h"
#include "shared/wire/content_codec.h"
#include "tests/fuzz/fuzz.h"

namespace troupe::fuzz {
namespace {

std::vector<Bytes> content_seeds() {
  return {*village().compiled, *keep().compiled};
}

void check_content(std::span<const uint8_t> input) {
  const Result<Pack> pack = decode_content(Bytes(input.begin(), input.end()));
  if (!pack) return;
  play_with(*pack->content);
  TROUPE_ASSERT(catalog_json(*pack).is_object());
}

const Target content_target("content", content_seeds, check_content);

}  // namespace
}  // namespace troupe::fuzz
