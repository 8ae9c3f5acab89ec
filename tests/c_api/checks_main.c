/* Plays through libtroupe.so. c_api_test.cpp gives it a server. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "checks.h"

void service(troupe_client client) {
  clock_ms();
  CHECK(troupe_client_service(client, 10) >= 0);
}

static void check_built_in(const char* address, const char* options) {
  const troupe_client client = troupe_client_connect(address, options, 0);
  CHECK(client != 0);
  check_play(client, service);
  const int32_t quit = troupe_client_command(client, "quit");
  CHECK(has(await_reply(client, service, quit), "\"ok\":true"));
  await_status(client, service, TROUPE_STATUS_CLOSED);
  CHECK(has(troupe_client_read(client, "status", NULL), "\"error\":null"));
  CHECK(troupe_client_command(client, "jump") == TROUPE_DISCONNECTED);
  CHECK(troupe_client_destroy(client) == TROUPE_OK);
}

int main(int argc, char** argv) {
  CHECK(troupe_api_version() == TROUPE_API_VERSION);
  if (argc == 4 && strcmp(argv[1], "built-in") == 0) {
    check_built_in(argv[2], argv[3]);
  } else if (argc == 3 && strcmp(argv[1], "own-socket") == 0) {
    check_own_socket((int)strtol(argv[2], NULL, 10), NULL);
  } else if (argc == 3 && strcmp(argv[1], "bad-arguments") == 0) {
    check_bad_arguments(argv[2]);
  } else {
    fputs("usage: built-in ADDRESS OPTIONS | own-socket PORT | bad-arguments ADDRESS\n", stderr);
    return 2;
  }
  return 0;
}
