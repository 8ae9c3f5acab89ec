#include "shared/content/key.h"

#include "shared/content/limits.h"
#include "shared/core/utf8.h"

namespace troupe {

Result<> check_key(std::string_view key) {
  if (key.empty() || key.size() > max_key_bytes) {
    return refuse(Error::bad_request, "A key has 1 to {} bytes; this one has {}.", max_key_bytes,
                  key.size());
  }
  if (printable(key) != key) {
    return refuse(Error::bad_request, "The key \"{}\" holds a control or invisible character.",
                  printable(key));
  }
  if (const size_t at = key.find_first_of(" ,;@:\"'"); at != std::string_view::npos) {
    return refuse(Error::bad_request,
                  "The key \"{}\" may not hold '{}', which commands use. Try an underscore.", key,
                  key[at]);
  }
  if (key.find_first_not_of("0123456789") == std::string_view::npos) {
    return refuse(Error::bad_request, "The key \"{}\" is all digits, which commands read as an id.",
                  key);
  }
  return {};
}

}  // namespace troupe
