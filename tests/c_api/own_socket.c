/* Plays as an engine that owns its socket would. */
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <winsock2.h>
#define MSG_NOSIGNAL 0
#define close closesocket
#define poll WSAPoll
#else
#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#endif

#include "checks.h"

static const char options[] = "{" GUEST ", \"name\": \"Ann\", \"create\": {}}";

static int server_port;
static int socket_fd = -1;
static int udp_fd = -1;
static size_t received_bytes;
static size_t datagram_bytes;

static int connect_to_server(int type) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((uint16_t)server_port)};
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  const int fd = (int)socket(AF_INET, type, 0);
  CHECK(fd >= 0);
  CHECK(connect(fd, (const struct sockaddr*)&address, sizeof address) == 0);
  return fd;
}

static void dial(troupe_client client) {
  CHECK(socket_fd == -1);
  socket_fd = connect_to_server(SOCK_STREAM);
  CHECK(troupe_client_connected(client, clock_ms()) == TROUPE_OK);
}

static void hang_up(troupe_client client, const char* why) {
  close(socket_fd);
  socket_fd = -1;
  CHECK(troupe_client_disconnected(client, why, clock_ms()) == TROUPE_OK);
}

/* The buffers are small, so that messages are cut. */
static void send_all(troupe_client client) {
  char bytes[37];
  int32_t count = 0;
  while ((count = troupe_client_take_outgoing(client, bytes, sizeof bytes)) > 0) {
    CHECK(send(socket_fd, bytes, (size_t)count, MSG_NOSIGNAL) == count);
  }
  CHECK(count == 0);
}

static void receive_some(troupe_client client) {
  char bytes[501];
  struct pollfd ready = {.fd = socket_fd, .events = POLLIN};
  if (poll(&ready, 1, 10) != 1) return;
  const ssize_t count = recv(socket_fd, bytes, sizeof bytes, 0);
  if (count > 0) {
    received_bytes += (size_t)count;
    CHECK(troupe_client_receive(client, bytes, (size_t)count, clock_ms()) == TROUPE_OK);
  } else {
    hang_up(client, NULL);
  }
}

static void step(troupe_client client) {
  receive_some(client);
  const int32_t wanted = troupe_client_update(client, clock_ms());
  CHECK(wanted >= 0);
  if (wanted == TROUPE_SOCKET_OPEN) dial(client);
  if (wanted == TROUPE_SOCKET_CLOSE) hang_up(client, NULL);
  send_all(client);
}

static long count_of(const char* sheet, const char* item) {
  static const char count[] = "\"count\":";
  CHECK(has(sheet, item) && has(strstr(sheet, item), count));
  return strtol(strstr(strstr(sheet, item), count) + strlen(count), NULL, 10);
}

/* One command is sent whole before the connection drops, and one is cut short. */
static void check_reconnecting(troupe_client client) {
  char start[3];
  CHECK(troupe_client_command(client, "drop log 3") > 0);
  send_all(client);
  const int32_t last = troupe_client_command(client, "drop iron_ore 1");
  CHECK(troupe_client_take_outgoing(client, start, sizeof start) == sizeof start);
  hang_up(client, "The cable was cut.");
  CHECK(has(troupe_client_poll(client), "\"message\":\"The cable was cut.\""));
  CHECK(troupe_client_status(client) == TROUPE_STATUS_OFFLINE);
  CHECK(has(await_reply(client, step, last), "\"ok\":true"));
  const char* sheet = troupe_client_read(client, "sheet", NULL);
  CHECK(count_of(sheet, "\"key\":\"log\"") == 7 && count_of(sheet, "\"key\":\"iron_ore\"") == 4);
}

static void check_cached_content(troupe_content first) {
  const int32_t size = troupe_content_save(first, NULL, 0);
  CHECK(size > 0);
  char* bytes = malloc((size_t)size);
  CHECK(troupe_content_save(first, bytes, (size_t)size) == size);
  CHECK(troupe_content_load(bytes, (size_t)size / 2) == 0);
  const troupe_content loaded = troupe_content_load(bytes, (size_t)size);
  free(bytes);
  CHECK(loaded != 0);
  const troupe_client client = troupe_client_create(options, loaded);
  CHECK(troupe_content_destroy(loaded) == TROUPE_OK);
  received_bytes = 0;
  await_status(client, step, TROUPE_STATUS_PLAYING);
  CHECK(received_bytes < (size_t)size);
  CHECK(has(troupe_client_read(client, "zone", NULL), "\"key\":\"bench_1\""));
  hang_up(client, NULL);
  CHECK(troupe_client_destroy(client) == TROUPE_OK);
}

static void check_hashes(troupe_client client) {
  while (has(troupe_client_read(client, "status", NULL), "\"hashes_checked\":0")) step(client);
  CHECK(has(troupe_client_read(client, "status", NULL), "\"hashes_checked\":"));
  CHECK(has(troupe_client_read(client, "status", NULL), "\"mismatches\":0"));
}

/* It sends nothing on the stream, but reads it: in a crowd, a frame may overflow onto it. */
static void step_datagrams(troupe_client client) {
  char bytes[TROUPE_MAX_DATAGRAM_BYTES];
  struct pollfd ready = {.fd = udp_fd, .events = POLLIN};
  receive_some(client);
  if (poll(&ready, 1, 0) == 1) {
    const ssize_t count = recv(udp_fd, bytes, sizeof bytes, 0);
    CHECK(count > 0);
    datagram_bytes += (size_t)count;
    CHECK(troupe_client_receive_datagram(client, bytes, (size_t)count, clock_ms()) == TROUPE_OK);
  }
  CHECK(troupe_client_update(client, clock_ms()) == TROUPE_SOCKET_KEEP);
  const int32_t size = troupe_client_take_datagram(client, bytes, sizeof bytes);
  CHECK(size >= 0);
  if (size > 0) CHECK(send(udp_fd, bytes, (size_t)size, 0) == size);
}

static int is_on_datagrams(troupe_client client) {
  return has(troupe_client_read(client, "status", NULL), "\"datagrams\":true");
}

static double confirmed_x(troupe_client client) {
  static const char position[] = "\"position\":[";
  const char* look = troupe_client_read(client, "look", NULL);
  CHECK(has(look, position));
  return strtod(strstr(look, position) + strlen(position), NULL);
}

/* A look is what the server has confirmed, so it needs both inputs and frames. */
static void walk(troupe_client client, Step each_frame, int direction) {
  const double start = confirmed_x(client);
  const double heading = direction > 0 ? 90 : 270;
  CHECK(troupe_client_set_controls(client, heading, heading, TROUPE_GAIT_WALK, TROUPE_FULL_SPEED, 0,
                                   0) == TROUPE_OK);
  while ((confirmed_x(client) - start) * direction < 1) each_frame(client);
}

/* It walks by UDP, and then by the stream alone. */
static void check_datagrams(void) {
  const troupe_client client = troupe_client_create(
      "{" GUEST ", \"name\": \"Dot\", \"create\": {}, \"datagrams\": true}", 0);
  await_status(client, step, TROUPE_STATUS_PLAYING);
  udp_fd = connect_to_server(SOCK_DGRAM);
  while (!is_on_datagrams(client)) {
    step(client);
    step_datagrams(client);
  }
  received_bytes = datagram_bytes = 0;
  walk(client, step_datagrams, 1);
  CHECK(is_on_datagrams(client) && datagram_bytes > received_bytes);
  close(udp_fd);
  walk(client, step, -1);
  while (is_on_datagrams(client)) step(client);
  check_hashes(client);
  CHECK(has(troupe_client_read(client, "status", NULL), "\"joins\":1,"));
  hang_up(client, NULL);
  CHECK(troupe_client_destroy(client) == TROUPE_OK);
}

void check_own_socket(int port, void (*with_content)(troupe_content content)) {
  server_port = port;
  const troupe_client client = troupe_client_create(options, 0);
  CHECK(client != 0);
  check_play(client, step);
  check_reconnecting(client);
  check_hashes(client);
  const troupe_content content = troupe_client_content(client);
  hang_up(client, NULL);
  CHECK(troupe_client_destroy(client) == TROUPE_OK);
  check_cached_content(content);
  check_datagrams();
  if (with_content != NULL) with_content(content);
  CHECK(troupe_content_destroy(content) == TROUPE_OK);
}
