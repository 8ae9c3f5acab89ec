/* Plays through troupe.dll, by TCP and UDP, then derives the look of each line of its input. */
#include <stdio.h>
#include <stdlib.h>
#include <winsock2.h>

#include "tests/c_api/checks.h"

static void derive_each_line(troupe_content content) {
  static char line[65536];
  while (fgets(line, sizeof line, stdin) != NULL) {
    const char* look = troupe_content_read(content, "look", line);
    CHECK(look != NULL);
    puts(look);
  }
}

int main(int argc, char** argv) {
  WSADATA sockets;
  CHECK(argc == 2 && WSAStartup(MAKEWORD(2, 2), &sockets) == 0);
  CHECK(troupe_api_version() == TROUPE_API_VERSION);
  check_own_socket((int)strtol(argv[1], NULL, 10), derive_each_line);
  return 0;
}
