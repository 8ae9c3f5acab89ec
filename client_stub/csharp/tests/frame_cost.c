/* The C side of CostTests.cs, which loads it so that both languages read the same client. */
#include <time.h>
#include <troupe/troupe.h>

enum { max_rows = 512 };

double thread_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Gives a sum of what a renderer would use. */
double read_frames(troupe_client client, int32_t frames) {
  static troupe_character rows[max_rows];
  double sum = 0;
  for (int32_t frame = 0; frame < frames; ++frame) {
    const int32_t count = troupe_client_characters(client, rows, max_rows, sizeof rows[0]);
    for (const troupe_character* row = rows; row < rows + count && row < rows + max_rows; ++row) {
      sum += row->position[0] + row->position[1] + row->position[2] + row->yaw + row->rate +
             (double)(row->appearance_key & 1) + row->name[0] + row->state[0] + row->clip[0];
      for (uint32_t vital = 0; vital < row->vital_count; ++vital) sum += row->vital_percents[vital];
    }
  }
  return sum;
}
