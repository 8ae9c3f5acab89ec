/* Joins as a guest, nods, lists those in view, and leaves.
 *
 *   cc hello.c $(pkg-config --cflags --libs troupe) -o hello && ./hello 127.0.0.1:7450 */
#include <stdio.h>
#include <string.h>
#include <troupe/troupe.h>

enum { MAX_SHOWN = 64 };

/* A real game makes a random secret for each player, and keeps it. */
static const char options[] =
    "{\"guest_secret\": \"the secret of the hello example\", \"name\": \"Hello\", \"create\": {}}";

static int failed(const char* why) {
  fprintf(stderr, "hello: %s\n", why);
  return 1;
}

static int show_characters(troupe_client client) {
  troupe_character rows[MAX_SHOWN];
  const int32_t count = troupe_client_characters(client, rows, MAX_SHOWN, sizeof rows[0]);
  if (count < 0) return failed(troupe_error_message());
  for (int32_t i = 0; i < count && i < MAX_SHOWN; ++i) {
    printf("%-16s at %6.1f %6.1f plays %s\n", rows[i].name, rows[i].position[0],
           rows[i].position[2], rows[i].clip);
  }
  return 0;
}

/* A real game parses what it polls, and matches a reply to its request by number. */
static int run(troupe_client client, const char* line) {
  if (troupe_client_command(client, line) < 0) return failed(troupe_error_message());
  for (;;) {
    if (troupe_client_service(client, 100) < 0) return failed(troupe_error_message());
    const char* news = troupe_client_poll(client);
    if (news == NULL) return failed(troupe_error_message());
    const char* reply = strstr(news, "\"type\":\"reply\"");
    if (reply != NULL) return strstr(reply, "\"ok\":true") != NULL ? 0 : failed(news);
  }
}

static int play(troupe_client client) {
  int32_t status = TROUPE_STATUS_OFFLINE;
  while (status != TROUPE_STATUS_PLAYING) {
    status = troupe_client_service(client, 100);
    if (status < 0) return failed(troupe_error_message());
    if (status == TROUPE_STATUS_LOBBY || status == TROUPE_STATUS_CLOSED) {
      return failed(troupe_client_read(client, "status", NULL));
    }
  }
  return run(client, "emote yes") || show_characters(client) || run(client, "quit");
}

int main(int argc, char** argv) {
  const char* address = argc > 1 ? argv[1] : "127.0.0.1:7450";
  const troupe_client client = troupe_client_connect(address, options, 0);
  if (client == 0) return failed(troupe_error_message());
  const int result = play(client);
  troupe_client_destroy(client);
  return result;
}
