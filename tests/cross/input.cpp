// Writes what cross_derive reads: the built-in pack and then the keep, each as its size on a line
// and its compiled bytes. An argument plants a difference, which the comparison must notice:
//
//   speed     running is 1 mm/s faster
//   formula   a number in an attribute's formula is 1 higher
#include <iostream>
#include <string_view>

#include "shared/wire/content_codec.h"
#include "tests/support/village/village.h"

namespace troupe::test {
namespace {

// The keep's own public properties are all text.
constexpr const char* other_properties = R"(
[property]
fame = { on = "character", type = "int", audience = "public" }
blessed = { on = "item", type = "bool", audience = "public" }
)";

void write_pack(Content content) {
  remove_server_half(content);
  const Bytes compiled = encode_content(content);
  std::cout << compiled.size() << '\n';
  for (const uint8_t byte : compiled) std::cout.put(static_cast<char>(byte));
}

void write_packs(std::string_view planted) {
  Content village = pack();
  Content keep = *keep_pack(other_properties).content;
  if (planted == "speed") ++village.rules.speeds.run_mm_s;
  if (planted == "formula") {
    AttributeDef& crit = keep.attributes.rows[keep.attributes.find("crit").index];
    crit.formula->steps.front().number += milli_one;
  }
  write_pack(village);
  write_pack(keep);
}

}  // namespace
}  // namespace troupe::test

int main(int argc, char** argv) {
  troupe::test::write_packs(argc > 1 ? argv[1] : "");
  return std::cout.flush() ? 0 : 1;
}
