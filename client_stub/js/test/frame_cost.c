/* What a frame costs through the C API: frame_cost HOST:PORT FRAMES
 * For each line of input it prints the characters in view, and the microseconds of CPU a frame. */
#define _POSIX_C_SOURCE 200809L
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <troupe/troupe.h>

enum { capacity = 512 };

static double cpu_microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

int main(int argc, char** argv) {
  static troupe_character rows[capacity];
  if (argc != 3) return 2;
  const int frames = atoi(argv[2]);
  const troupe_client client = troupe_client_connect(
      argv[1], "{\"guest_secret\": \"the secret of Cee\", \"name\": \"Cee\", \"create\": {}}", 0);
  struct pollfd input = {.fd = 0, .events = POLLIN};
  char line[16];
  while (troupe_client_service(client, 20) >= 0) {
    troupe_client_poll(client);
    if (poll(&input, 1, 0) == 0) continue;
    if (fgets(line, sizeof line, stdin) == NULL) return 0;
    int32_t count = 0;
    const double start = cpu_microseconds();
    for (int frame = 0; frame < frames; ++frame) {
      count = troupe_client_characters(client, rows, capacity, sizeof rows[0]);
    }
    printf("%d %f\n", count, (cpu_microseconds() - start) / frames);
    fflush(stdout);
  }
  fprintf(stderr, "%s\n", troupe_error_message());
  return 1;
}
