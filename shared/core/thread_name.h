#pragma once

#include <pthread.h>

namespace troupe {

// As `top -H` and profilers show it. At most 15 bytes.
inline void name_this_thread(const char* name) {
  pthread_setname_np(pthread_self(), name);
}

}  // namespace troupe
