/* The play of a C99 program, on any platform and whoever owns the socket. */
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

static void check_structured(troupe_client client, Step step) {
  const int32_t request = troupe_client_send(client, "{\"command\": \"guard\", \"on\": true}");
  const char* reply = await_reply(client, step, request);
  CHECK(has(troupe_client_read(client, "catalog", NULL), "\"emotes\""));
  CHECK(strncmp(reply, "\"ok\":true", 9) == 0); /* the read has left the poll alone */
  CHECK(troupe_client_send(client, "{\"command\": \"guard\"}") == TROUPE_BAD_REQUEST);
  CHECK(has(troupe_error_message(), "on is missing"));
  CHECK(troupe_client_send(client, NULL) == TROUPE_BAD_REQUEST);
}

static void check_stowing(troupe_client client) {
  troupe_attachment rows[16];
  const int32_t count =
      troupe_client_attachments(client, own_row(client).entity, rows, 16, sizeof rows[0]);
  int32_t index = 0;
  CHECK(count > 0);
  while (strcmp(rows[index].slot, "main_hand") != 0) CHECK(++index < count);
  CHECK(strcmp(rows[index].stowed_socket, "back") == 0 && rows[index].stowed_origin[2] < 0);
  CHECK(!(own_row(client).flags & TROUPE_IS_STOWED));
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
  CHECK(own.length == -1 && own.fade == 0.15 && strcmp(own.upper_state, "guard_idle") == 0);
  CHECK(strcmp(own.upper_clip, "Sword_Idle") == 0 && (own.flags & TROUPE_IS_UPPER_LOOPING));
  CHECK(troupe_client_set_controls(client, 90, 90, TROUPE_GAIT_RUN, 0, 0, 0) == 0);
  while (!has(troupe_client_read(client, "look", NULL), "\"speed\":0,")) step(client);
}

void check_play(troupe_client client, Step step) {
  await_status(client, step, TROUPE_STATUS_PLAYING);
  CHECK(has(troupe_client_read(client, "status", NULL), "\"created\":true"));
  CHECK(has(troupe_client_read(client, "sheet", NULL), "\"key\":\"gold_ring\""));
  CHECK(strcmp(own_row(client).body, "human") == 0);
  check_dressing(client, step);
  check_structured(client, step);
  check_stowing(client);
  check_running(client, step);
}
