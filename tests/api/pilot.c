/* A game on the C API, for the tests to steer. Each line of input is "CALL ARGUMENT", and each line
 * of output is a poll that had something to say, or a view that was read. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <troupe/troupe.h>

static void obey(troupe_client client, char* line) {
  line[strcspn(line, "\n")] = '\0';
  char* argument = line + strcspn(line, " ");
  if (*argument != '\0') *argument++ = '\0';
  int32_t result = TROUPE_OK;
  if (strcmp(line, "join") == 0) result = troupe_client_join(client, argument, "{}");
  if (strcmp(line, "token") == 0) result = troupe_client_set_token(client, argument);
  if (strcmp(line, "link") == 0) result = troupe_client_link(client, argument);
  if (strcmp(line, "delete") == 0) result = troupe_client_delete_character(client, argument);
  if (strcmp(line, "do") == 0) result = troupe_client_command(client, argument);
  if (strcmp(line, "read") == 0)
    printf("[{\"type\": \"view\", \"view\": %s}]\n", troupe_client_read(client, argument, NULL));
  if (result < 0) puts("[{\"type\": \"refused\"}]");
}

int main(int count, char** words) {
  const troupe_client client = count == 3 ? troupe_client_connect(words[1], words[2], 0) : 0;
  if (client == 0) return 2;
  (void)setvbuf(stdin, NULL, _IONBF, 0);
  (void)setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
  static char line[8192];
  for (;;) {
    troupe_client_service(client, 10);
    const char* news = troupe_client_poll(client);
    if (strcmp(news, "[]") != 0) puts(news);
    struct pollfd input = {.fd = 0, .events = POLLIN};
    if (poll(&input, 1, 0) != 1) continue;
    if (fgets(line, sizeof line, stdin) == NULL) return troupe_client_destroy(client);
    obey(client, line);
  }
}
