#include "tests/fuzz/fuzz.h"

#include <cstdlib>
#include <fstream>

#include "server/authoring/load.h"
#include "shared/derive/activity.h"
#include "shared/derive/appearance.h"
#include "shared/sheet/creation.h"

namespace troupe::fuzz {

const Pack& village() {
  static const Pack pack = load_builtin_content().pack.value();
  return pack;
}

const Sheet& default_sheet() {
  IdCounter ids;
  static const Sheet sheet = create_sheet(*village().content, "Ann", {}, ids).value();
  return sheet;
}

void derive(const Content& content, const PublicState& state, Tick tick) {
  const Appearance look = appearance(content, state.figure);
  TROUPE_ASSERT(appearance_change(look, look).empty());
  TROUPE_ASSERT(content.states.contains(activity(content, state, tick).played));
}

}  // namespace troupe::fuzz

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  const char* folder = std::getenv("TROUPE_FUZZ_SEEDS");
  if (folder == nullptr) return 0;
  int number = 0;
  for (const troupe::Bytes& seed : troupe::fuzz::seeds()) {
    std::ofstream file(fmt::format("{}/seed-{}", folder, number++), std::ios::binary);
    file << std::string(seed.begin(), seed.end());
    TROUPE_ASSERT(file.flush().good());
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  troupe::fuzz::check({data, size});
  return 0;
}
