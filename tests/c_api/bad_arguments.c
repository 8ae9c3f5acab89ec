/* Each wrong call is refused with a sentence, and the client plays on. */
#include <math.h>
#include <stddef.h>
#include <string.h>

#include "checks.h"

#define REFUSED(call, result, words) CHECK((call) == (result) && has(troupe_error_message(), words))

static void check_no_client(troupe_client client, const char* why) {
  char byte = 0;
  troupe_character character;
  troupe_region region;
  troupe_attachment attachment;
  const int32_t results[] = {
      troupe_client_destroy(client),
      troupe_client_status(client),
      troupe_client_join(client, "Ann", NULL),
      troupe_client_set_token(client, "token"),
      troupe_client_update(client, 0),
      troupe_client_connected(client, 0),
      troupe_client_disconnected(client, NULL, 0),
      troupe_client_receive(client, &byte, 1, 0),
      troupe_client_take_outgoing(client, &byte, 1),
      troupe_client_receive_datagram(client, &byte, 1, 0),
      troupe_client_take_datagram(client, &byte, 1),
      troupe_client_service(client, 0),
      troupe_client_command(client, "jump"),
      troupe_client_set_controls(client, 0, 0, TROUPE_GAIT_RUN, 0, 0, 0),
      troupe_client_report(client, 0, 0, 0, 0, 0, 0, 0),
      troupe_client_characters(client, &character, 1, sizeof character),
      troupe_client_regions(client, 1, &region, 1, sizeof region),
      troupe_client_attachments(client, 1, &attachment, 1, sizeof attachment),
  };
  for (size_t i = 0; i < sizeof results / sizeof results[0]; ++i) {
    CHECK(results[i] == TROUPE_BAD_HANDLE);
  }
  REFUSED(troupe_client_poll(client), NULL, why);
  REFUSED(troupe_client_read(client, "status", NULL), NULL, why);
  REFUSED(troupe_client_content(client), 0, why);
  CHECK(strcmp(troupe_error_code(), "bad_handle") == 0);
}

static void check_options(void) {
  static char text[70000];
  REFUSED(troupe_client_create(NULL, 0), 0, "`options_json` is NULL");
  REFUSED(troupe_client_create("{", 0), 0, "not a JSON object");
  REFUSED(troupe_client_create("\xff", 0), 0, "not UTF-8");
  REFUSED(troupe_client_create("{}", 0), 0, "either \"token\" or \"guest_secret\"");
  REFUSED(troupe_client_create("{\"guest_secret\": \"short\"}", 0), 0, "has 5 bytes");
  REFUSED(troupe_client_create("{" GUEST ", \"nmae\": 1}", 0), 0, "options.nmae is not a known");
  REFUSED(troupe_client_create("{" GUEST ", \"name\": 1}", 0), 0, "options.name must be a string");
  REFUSED(troupe_client_create("{" GUEST ", \"create\": {}}", 0), 0, "needs a \"name\"");
  REFUSED(troupe_client_create("{" GUEST ", \"ca_file\": \"x\"}", 0), 0, "troupe_client_connect");
  REFUSED(troupe_client_create("{" GUEST ", \"datagrams\": 1}", 0), 0, "options.datagrams must");
  REFUSED(troupe_client_create("{" GUEST "}", 999), 0, "Handle 999");
  memset(text, '[', 60000);
  REFUSED(troupe_client_create(text, 0), 0, "nests deeper than 16");
  memset(text, ' ', sizeof text - 1);
  REFUSED(troupe_client_create(text, 0), 0, "69999 bytes; the most is 65536");
  REFUSED(troupe_client_connect(NULL, "{" GUEST "}", 0), 0, "`address` is NULL");
  REFUSED(troupe_client_connect("no port", "{" GUEST "}", 0), 0, "no port");
  REFUSED(troupe_content_load(NULL, 4), 0, "`bytes` is NULL");
  CHECK(troupe_content_load(NULL, 0) == 0 && troupe_content_load(text, 100) == 0);
}

static void check_before_joining(troupe_client client) {
  REFUSED(troupe_client_command(client, "jump"), TROUPE_DISCONNECTED, "No character");
  REFUSED(troupe_client_read(client, "sheet", NULL), NULL, "No character");
  REFUSED(troupe_client_read(client, "zone", NULL), NULL, "No character");
  REFUSED(troupe_client_content(client), 0, "No character");
  CHECK(troupe_client_report(client, 0, 0, 0, 0, 0, 0, 0) == TROUPE_DISCONNECTED);
  CHECK(troupe_client_characters(client, NULL, 0, sizeof(troupe_character)) == 0);
  CHECK(strcmp(troupe_client_poll(client), "[]") == 0);
  REFUSED(troupe_client_join(client, NULL, NULL), TROUPE_BAD_REQUEST, "`name` is NULL");
  REFUSED(troupe_client_join(client, "Ann", "{\"stats\": {\"str\": \"high\"}}"), TROUPE_BAD_REQUEST,
          "create.stats.str must be a number");
  REFUSED(troupe_client_set_token(client, ""), TROUPE_BAD_REQUEST, "empty");
}

/* A datagram may come at any time, so only the arguments are refused. */
static void check_datagram_calls(troupe_client client) {
  char bytes[TROUPE_MAX_DATAGRAM_BYTES + 1] = {0};
  REFUSED(troupe_client_receive_datagram(client, NULL, 1, 0), TROUPE_BAD_REQUEST,
          "`bytes` is NULL");
  REFUSED(troupe_client_receive_datagram(client, bytes, 1, NAN), TROUPE_BAD_REQUEST,
          "`now_ms` is nan");
  REFUSED(troupe_client_take_datagram(client, NULL, sizeof bytes), TROUPE_BAD_REQUEST,
          "`buffer` is NULL");
  REFUSED(troupe_client_take_datagram(client, bytes, TROUPE_MAX_DATAGRAM_BYTES - 1),
          TROUPE_BAD_REQUEST, "`capacity` is 1199");
  CHECK(troupe_client_receive_datagram(client, NULL, 0, 0) == TROUPE_OK);
  CHECK(troupe_client_receive_datagram(client, bytes, sizeof bytes, 0) == TROUPE_OK);
  CHECK(troupe_client_take_datagram(client, bytes, TROUPE_MAX_DATAGRAM_BYTES) == 0);
}

static void check_socket_calls(troupe_client client) {
  static const char nonsense[] = "\xff\xff\xff\xff\xff\xff\xff\xff";
  REFUSED(troupe_client_service(client, 0), TROUPE_BAD_REQUEST, "troupe_client_update");
  REFUSED(troupe_client_update(client, NAN), TROUPE_BAD_REQUEST, "`now_ms` is nan");
  REFUSED(troupe_client_update(client, -1), TROUPE_BAD_REQUEST, "`now_ms` is -1");
  REFUSED(troupe_client_receive(client, "x", 1, 0), TROUPE_DISCONNECTED, "before");
  check_datagram_calls(client);
  CHECK(troupe_client_update(client, 0) == TROUPE_SOCKET_OPEN);
  CHECK(troupe_client_update(client, 1) == TROUPE_SOCKET_KEEP);
  CHECK(troupe_client_connected(client, 2) == TROUPE_OK);
  REFUSED(troupe_client_connected(client, 2), TROUPE_BAD_REQUEST, "already");
  REFUSED(troupe_client_receive(client, NULL, 1, 2), TROUPE_BAD_REQUEST, "`bytes` is NULL");
  REFUSED(troupe_client_take_outgoing(client, NULL, 1), TROUPE_BAD_REQUEST, "`buffer` is NULL");
  CHECK(troupe_client_receive(client, nonsense, sizeof nonsense, 3) == TROUPE_OK);
  CHECK(troupe_client_update(client, 3) == TROUPE_SOCKET_CLOSE);
  CHECK(troupe_client_disconnected(client, NULL, 3) == TROUPE_OK);
  CHECK(troupe_client_disconnected(client, "the same failure again", 3) == TROUPE_OK);
  CHECK(troupe_client_update(client, 127) == TROUPE_SOCKET_KEEP);
  CHECK(troupe_client_update(client, 253) == TROUPE_SOCKET_OPEN);
}

static void check_while_playing(troupe_client client) {
  char datagram[TROUPE_MAX_DATAGRAM_BYTES] = {0};
  REFUSED(troupe_client_receive_datagram(client, datagram, 1, 0), TROUPE_BAD_REQUEST,
          "troupe_client_service");
  REFUSED(troupe_client_take_datagram(client, datagram, sizeof datagram), TROUPE_BAD_REQUEST,
          "troupe_client_service");
  REFUSED(troupe_client_update(client, 0), TROUPE_BAD_REQUEST, "troupe_client_service");
  REFUSED(troupe_client_service(client, -1), TROUPE_BAD_REQUEST, "`timeout_ms` is -1");
  REFUSED(troupe_client_command(client, NULL), TROUPE_BAD_REQUEST, "`line` is NULL");
  REFUSED(troupe_client_command(client, "fly"), TROUPE_BAD_REQUEST, "fly");
  REFUSED(troupe_client_command(client, "equip crown"), TROUPE_NOT_FOUND, "crown");
  REFUSED(troupe_client_command(client, "jump; jump"), TROUPE_BAD_REQUEST, "2 commands");
  REFUSED(troupe_client_command(client, "sheet"), TROUPE_BAD_REQUEST, "troupe_client_read");
  REFUSED(troupe_client_read(client, NULL, NULL), NULL, "`view` is NULL");
  REFUSED(troupe_client_read(client, "sheat", NULL), NULL, "sheet");
  REFUSED(troupe_client_read(client, "who", "{\"tick\": 1}"), NULL, "arguments.tick");
  REFUSED(troupe_client_read(client, "look", "{\"name\": \"Nobody\"}"), NULL, "\"Nobody\"");
  REFUSED(troupe_client_read(client, "look", "{\"tick\": 99999999999999}"), NULL, "not among");
  REFUSED(troupe_client_read(client, "zone", "{\"key\": \"moon\"}"), NULL, "moon");
  REFUSED(troupe_client_set_controls(client, NAN, 0, 0, 0, 0, 0), TROUPE_BAD_REQUEST, "`heading`");
  REFUSED(troupe_client_set_controls(client, 0, 0, 3, 0, 0, 0), TROUPE_BAD_REQUEST, "`gait` is 3");
  REFUSED(troupe_client_set_controls(client, 0, 0, 0, -1, 0, 0), TROUPE_BAD_REQUEST, "`speed`");
  REFUSED(troupe_client_report(client, INFINITY, 0, 0, 0, 0, 0, 0), TROUPE_BAD_REQUEST, "position");
  REFUSED(troupe_client_report(client, 0, 0, 0, 0, 0, 0, 0), TROUPE_BAD_REQUEST, "simulated");
}

/* A program made for a later version has longer rows. */
static void check_rows(troupe_client client) {
  struct {
    troupe_region known;
    uint64_t added;
  } rows[3];
  const uint64_t self = own_row(client).entity;
  REFUSED(troupe_client_regions(client, self, NULL, 1, sizeof rows[0]), TROUPE_BAD_REQUEST, "NULL");
  REFUSED(troupe_client_regions(client, self, &rows[0].known, 1, 8), TROUPE_BAD_REQUEST, "is 8");
  REFUSED(troupe_client_regions(client, 0, NULL, 0, sizeof rows[0]), TROUPE_NOT_FOUND, "Entity 0");
  memset(rows, 0xff, sizeof rows);
  CHECK(troupe_client_regions(client, self, &rows[0].known, 2, sizeof rows[0]) == 6);
  CHECK(strcmp(rows[1].known.region, "arms") == 0 && rows[1].added == 0);
  CHECK(rows[2].added == UINT64_MAX && rows[2].known.palette == 0xff);
  if (sizeof(void*) == 8) {
    CHECK(offsetof(troupe_character, name) == 128 && offsetof(troupe_character, flags) == 184);
    CHECK(offsetof(troupe_region, palette) == 35 && offsetof(troupe_attachment, loose) == 123);
  }
}

/* A program made for version 1 has shorter rows, and nothing is written past them. */
static void check_version_1_rows(troupe_client client) {
  const size_t size = offsetof(troupe_character, facts_key);
  troupe_character row;
  memset(&row, 0xff, sizeof row);
  CHECK(troupe_client_characters(client, &row, 1, size) > 0);
  CHECK(row.scale > 0 && row.facts_key == UINT64_MAX && row.vital_count == UINT32_MAX);
  CHECK(sizeof(void*) != 8 || size == 192);
}

/* The commands are never sent, since the client is not serviced again. */
static void check_request_limit(troupe_client client) {
  for (int i = 0; i < 4096; ++i) CHECK(troupe_client_command(client, "jump") > 0);
  REFUSED(troupe_client_command(client, "jump"), TROUPE_RATE_LIMITED, "4096");
}

static void check_content(troupe_content content) {
  REFUSED(troupe_content_save(content, NULL, 1), TROUPE_BAD_REQUEST, "`buffer` is NULL");
  REFUSED(troupe_content_read(content, "sheet", NULL), NULL, "catalog");
  REFUSED(troupe_content_read(content, "zone", NULL), NULL, "arguments.key is missing");
  REFUSED(troupe_content_read(content, "look", NULL), NULL, "arguments.state is missing");
  REFUSED(troupe_content_read(content, "look", "{\"state\": {\"body\": \"elf\"}}"), NULL, "elf");
  check_no_client(content, "another kind");
  CHECK(troupe_content_destroy(content) == TROUPE_OK);
  REFUSED(troupe_content_destroy(content), TROUPE_BAD_HANDLE, "destroyed");
  REFUSED(troupe_content_save(content, NULL, 0), TROUPE_BAD_HANDLE, "destroyed");
  REFUSED(troupe_content_read(content, "catalog", NULL), NULL, "destroyed");
}

void check_bad_arguments(const char* address) {
  CHECK(*troupe_error_code() == '\0' && *troupe_error_message() == '\0');
  check_no_client(0, "never made");
  check_options();

  const troupe_client idle = troupe_client_create("{" GUEST "}", 0);
  check_before_joining(idle);
  check_socket_calls(idle);
  CHECK(troupe_client_destroy(idle) == TROUPE_OK);

  const troupe_client client =
      troupe_client_connect(address, "{" GUEST ", \"name\": \"Ann\", \"create\": {}}", 0);
  check_no_client(idle, "destroyed");
  await_status(client, service, TROUPE_STATUS_PLAYING);
  check_while_playing(client);
  check_rows(client);
  check_version_1_rows(client);
  check_content(troupe_client_content(client));
  check_play(client, service);
  check_request_limit(client);
  CHECK(troupe_client_destroy(client) == TROUPE_OK);
}
