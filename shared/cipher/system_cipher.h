#pragma once

#include "shared/datagram/cipher.h"

namespace troupe {

// OpenSSL's, or Windows's own. Null in a build that has neither, such as for WebAssembly.
datagram::MakeCipher system_cipher();

}  // namespace troupe
