/* Prints the microseconds of CPU that C takes to read a frame, as frame_cost.gd does for GDScript.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <troupe/troupe.h>

enum { MAX_ROWS = 1024, ROUNDS = 10, FRAMES = 1000, MAX_WAITS = 6000 };

static troupe_character rows[MAX_ROWS];
static volatile double sink;

static int32_t read_frame(troupe_client client) {
  const int32_t count = troupe_client_characters(client, rows, MAX_ROWS, sizeof rows[0]);
  for (int32_t i = 0; i < count && i < MAX_ROWS; ++i) {
    const troupe_character* row = &rows[i];
    sink = (double)(row->entity + row->appearance_key) + row->position[0] + row->yaw + row->rate +
           row->clip[0];
  }
  return count;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int32_t wanted = atoi(argv[2]);
  const troupe_client client = troupe_client_connect(
      argv[1],
      "{\"guest_secret\": \"the secret of C's reader\", \"name\": \"Cee\", \"create\": {}}", 0);
  for (int wait = 0; wait < MAX_WAITS && read_frame(client) < wanted; ++wait) {
    troupe_client_service(client, 10);
  }
  for (int round = 0; round < ROUNDS; ++round) {
    troupe_client_service(client, 0);
    const clock_t start = clock();
    for (int frame = 0; frame < FRAMES; ++frame) read_frame(client);
    const double us = 1e6 * (double)(clock() - start) / CLOCKS_PER_SEC / FRAMES;
    printf("cost %d %f\n", read_frame(client), us);
  }
  troupe_client_command(client, "quit");
  for (int wait = 0; wait < MAX_WAITS && troupe_client_status(client) != TROUPE_STATUS_CLOSED;
       ++wait) {
    troupe_client_service(client, 10);
  }
  return troupe_client_destroy(client);
}
