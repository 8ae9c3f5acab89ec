// Writes what cross_derive reads: the size of the built-in pack on a line, then the compiled pack.
// With --skewed, running is 1 mm/s faster, which the comparison must notice.
#include <iostream>
#include <string_view>

#include "server/authoring/load.h"
#include "shared/wire/content_codec.h"

int main(int argc, char** argv) {
  const troupe::LoadedContent loaded = troupe::load_builtin_content();
  if (!loaded.pack) {
    std::cerr << describe(loaded.errors.front()) << '\n';
    return 1;
  }
  troupe::Content content = *loaded.pack->content;
  if (argc > 1 && std::string_view(argv[1]) == "--skewed") ++content.rules.speeds.run_mm_s;

  const troupe::Bytes compiled = encode_content(content);
  std::cout << compiled.size() << '\n';
  for (const uint8_t byte : compiled) std::cout.put(static_cast<char>(byte));
  return std::cout.flush() ? 0 : 1;
}
