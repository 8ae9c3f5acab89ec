/* A C99 program that plays through libtroupe.so. c_api_test.cpp gives it a server. */
#include "checks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_ROWS = 256 };

static const double patience_ms = 60000;
static double deadline_ms;

void check_failed(const char* condition, const char* file, int line) {
  fprintf(stderr, "%s:%d: %s is false. The last error was \"%s\": %s\n", file, line, condition,
          troupe_error_code(), troupe_error_message());
  exit(1);
}

/* Every wait reads the clock, so none can go on for ever. */
double clock_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  const double now_ms = (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
  if (deadline_ms == 0) deadline_ms = now_ms + patience_ms;
  CHECK(now_ms < deadline_ms);
  return now_ms;
}

int has(const char* text, const char* part) {
  return text != NULL && strstr(text, part) != NULL;
}

void service(troupe_client client) {
  clock_ms();
  CHECK(troupe_client_service(client, 10) >= 0);
}

void await_status(troupe_client client, Step step, int32_t status) {
  while (troupe_client_status(client) != status) {
    CHECK(troupe_client_status(client) != TROUPE_STATUS_CLOSED);
    step(client);
  }
}

const char* await_reply(troupe_client client, Step step, int32_t request) {
  char start[64];
  CHECK(request > 0);
  const int length = snprintf(start, sizeof start, "\"request\":%d,", (int)request);
  for (;;) {
    step(client);
    const char* news = troupe_client_poll(client);
    if (has(news, start)) return strstr(news, start) + length;
  }
}

troupe_character own_row(troupe_client client) {
  static troupe_character rows[MAX_ROWS];
  const int32_t count = troupe_client_characters(client, rows, MAX_ROWS, sizeof rows[0]);
  CHECK(count > 0 && count <= MAX_ROWS);
  int32_t index = 0;
  while (!(rows[index].flags & TROUPE_IS_SELF)) CHECK(++index < count);
  return rows[index];
}

static int wears_on_body(troupe_client client, const char* item) {
  troupe_region rows[16];
  const int32_t count =
      troupe_client_regions(client, own_row(client).entity, rows, 16, sizeof rows[0]);
  for (int32_t i = 0; i < count; ++i) {
    if (strcmp(rows[i].region, "body") == 0) return strcmp(rows[i].item, item) == 0;
  }
  return 0;
}

static const char* run(troupe_client client, Step step, const char* line) {
  return await_reply(client, step, troupe_client_command(client, line));
}

static void check_dressing(troupe_client client, Step step) {
  const uint64_t key = own_row(client).appearance_key;
  CHECK(wears_on_body(client, "leather_tunic"));
  CHECK(has(run(client, step, "equip robe"), "\"ok\":true"));
  CHECK(wears_on_body(client, "robe"));
  CHECK(own_row(client).appearance_key != key);
  CHECK(has(run(client, step, "equip plate_helm"), "\"ok\":false,\"error\":\"requirement_unmet\""));
}

static void check_running(troupe_client client, Step step) {
  const double start_x = own_row(client).position[0];
  CHECK(troupe_client_set_controls(client, 90, 90, TROUPE_GAIT_RUN, TROUPE_FULL_SPEED, 0, 0) == 0);
  step(client);
  CHECK(own_row(client).speed > 0); /* with no word from the server */
  while (!has(troupe_client_read(client, "look", NULL), "\"state\":\"run_fwd\"")) step(client);
  step(client);
  const troupe_character own = own_row(client);
  CHECK(own.position[0] > start_x && own.heading == 90);
  CHECK(strcmp(own.state, "run_fwd") == 0 && (own.flags & TROUPE_IS_LOOPING) && own.elapsed == -1);
  CHECK(troupe_client_set_controls(client, 90, 90, TROUPE_GAIT_RUN, 0, 0, 0) == 0);
  while (!has(troupe_client_read(client, "look", NULL), "\"speed\":0,")) step(client);
}

void check_play(troupe_client client, Step step) {
  await_status(client, step, TROUPE_STATUS_PLAYING);
  CHECK(has(troupe_client_read(client, "status", NULL), "\"created\":true"));
  CHECK(has(troupe_client_read(client, "sheet", NULL), "\"key\":\"gold_ring\""));
  CHECK(strcmp(own_row(client).body, "human") == 0);
  check_dressing(client, step);
  check_running(client, step);
}

static void check_built_in(const char* address, const char* options) {
  const troupe_client client = troupe_client_connect(address, options, 0);
  CHECK(client != 0);
  check_play(client, service);
  CHECK(has(run(client, service, "quit"), "\"ok\":true"));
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
    check_own_socket((int)strtol(argv[2], NULL, 10));
  } else if (argc == 3 && strcmp(argv[1], "bad-arguments") == 0) {
    check_bad_arguments(argv[2]);
  } else {
    fputs("usage: built-in ADDRESS OPTIONS | own-socket PORT | bad-arguments ADDRESS\n", stderr);
    return 2;
  }
  return 0;
}
