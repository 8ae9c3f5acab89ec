/* TroupeLibrary: the calls of troupe.h as static methods, without their prefix. JSON stays text,
 * and "" stands for NULL. */
#include <stdlib.h>

#include "classes.h"

/* `a` is the arguments. */
#define CALL(name, expression)                                               \
  static Variant name(const Method* method, void* self, const Argument* a) { \
    (void)method, (void)self, (void)a;                                       \
    return expression;                                                       \
  }
#define HANDLE(index) ((uint32_t)a[index].integer)
#define OPTIONAL(index) (a[index].text[0] != '\0' ? a[index].text : NULL)

static Variant outgoing_bytes(troupe_client client) {
  uint8_t buffer[4096];
  const int32_t size = troupe_client_take_outgoing(client, buffer, sizeof buffer);
  return from_bytes(buffer, size > 0 ? (size_t)size : 0);
}

static Variant datagram_bytes(troupe_client client) {
  uint8_t buffer[TROUPE_MAX_DATAGRAM_BYTES];
  const int32_t size = troupe_client_take_datagram(client, buffer, sizeof buffer);
  return from_bytes(buffer, size > 0 ? (size_t)size : 0);
}

static Variant content_bytes(troupe_content content) {
  const int32_t size = troupe_content_save(content, NULL, 0);
  if (size < 0) return from_bytes(NULL, 0);
  void* buffer = reallocate(NULL, (size_t)size, 1);
  troupe_content_save(content, buffer, (size_t)size);
  const Variant bytes = from_bytes(buffer, (size_t)size);
  free(buffer);
  return bytes;
}

/* clang-format off */
CALL(version, from_text(troupe_version()))
CALL(error_code, from_text(troupe_error_code()))
CALL(error_message, from_text(troupe_error_message()))
CALL(client_create, from_int(troupe_client_create(a[0].text, HANDLE(1))))
CALL(client_destroy, from_int(troupe_client_destroy(HANDLE(0))))
CALL(client_join, from_int(troupe_client_join(HANDLE(0), a[1].text, OPTIONAL(2))))
CALL(client_set_token, from_int(troupe_client_set_token(HANDLE(0), a[1].text)))
CALL(client_delete_character, from_int(troupe_client_delete_character(HANDLE(0), a[1].text)))
CALL(client_link, from_int(troupe_client_link(HANDLE(0), a[1].text)))
CALL(client_update, from_int(troupe_client_update(HANDLE(0), a[1].real)))
CALL(client_connected, from_int(troupe_client_connected(HANDLE(0), a[1].real)))
CALL(client_disconnected, from_int(troupe_client_disconnected(HANDLE(0), OPTIONAL(1), a[2].real)))
CALL(client_receive, from_int(troupe_client_receive(HANDLE(0), a[1].bytes, a[1].size, a[2].real)))
CALL(client_take_outgoing, outgoing_bytes(HANDLE(0)))
CALL(client_receive_datagram, from_int(troupe_client_receive_datagram(
    HANDLE(0), a[1].bytes, a[1].size, a[2].real)))
CALL(client_take_datagram, datagram_bytes(HANDLE(0)))
CALL(client_command, from_int(troupe_client_command(HANDLE(0), a[1].text)))
CALL(client_send, from_int(troupe_client_send(HANDLE(0), a[1].text)))
CALL(client_poll, from_text(troupe_client_poll(HANDLE(0))))
CALL(client_read, from_text(troupe_client_read(HANDLE(0), a[1].text, OPTIONAL(2))))
CALL(client_set_controls, from_int(troupe_client_set_controls(
    HANDLE(0), a[1].real, a[2].real, (int32_t)a[3].integer, a[4].real, a[5].real, a[6].real)))
CALL(client_report, from_int(troupe_client_report(
    HANDLE(0), a[1].real, a[2].real, a[3].real, a[4].real, a[5].real, a[6].real,
    (uint32_t)a[7].integer)))
CALL(client_content, from_int(troupe_client_content(HANDLE(0))))
CALL(content_save, content_bytes(HANDLE(0)))
CALL(content_load, from_int(troupe_content_load(a[0].bytes, a[0].size)))
CALL(content_destroy, from_int(troupe_content_destroy(HANDLE(0))))
CALL(content_read, from_text(troupe_content_read(HANDLE(0), a[1].text, OPTIONAL(2))))

#define METHOD(call, type, ...) \
  {.name = #call, .run = call, .result = TYPE(type), .parameters = {__VA_ARGS__}}
#define WHOLE(name) {#name, TYPE(INT)}
#define REAL(name) {#name, TYPE(FLOAT)}
#define TEXT(name) {#name, TYPE(STRING)}
#define BYTES(name) {#name, TYPE(PACKED_BYTE_ARRAY)}

static const Method methods[] = {
    METHOD(version, STRING, {0}),
    METHOD(error_code, STRING, {0}),
    METHOD(error_message, STRING, {0}),
    METHOD(client_create, INT, TEXT(options_json), WHOLE(cached)),
    METHOD(client_destroy, INT, WHOLE(client)),
    METHOD(client_join, INT, WHOLE(client), TEXT(name), TEXT(create_json)),
    METHOD(client_set_token, INT, WHOLE(client), TEXT(token)),
    METHOD(client_delete_character, INT, WHOLE(client), TEXT(name)),
    METHOD(client_link, INT, WHOLE(client), TEXT(token)),
    METHOD(client_update, INT, WHOLE(client), REAL(now_ms)),
    METHOD(client_connected, INT, WHOLE(client), REAL(now_ms)),
    METHOD(client_disconnected, INT, WHOLE(client), TEXT(why), REAL(now_ms)),
    METHOD(client_receive, INT, WHOLE(client), BYTES(bytes), REAL(now_ms)),
    METHOD(client_take_outgoing, PACKED_BYTE_ARRAY, WHOLE(client)),
    METHOD(client_receive_datagram, INT, WHOLE(client), BYTES(bytes), REAL(now_ms)),
    METHOD(client_take_datagram, PACKED_BYTE_ARRAY, WHOLE(client)),
    METHOD(client_command, INT, WHOLE(client), TEXT(line)),
    METHOD(client_send, INT, WHOLE(client), TEXT(command_json)),
    METHOD(client_poll, STRING, WHOLE(client)),
    METHOD(client_read, STRING, WHOLE(client), TEXT(view), TEXT(arguments_json)),
    METHOD(client_set_controls, INT, WHOLE(client), REAL(heading), REAL(facing), WHOLE(gait),
           REAL(speed), REAL(head_pitch), REAL(head_yaw)),
    METHOD(client_report, INT, WHOLE(client), REAL(x), REAL(y), REAL(z), REAL(velocity_x),
           REAL(velocity_y), REAL(velocity_z), WHOLE(flags)),
    METHOD(client_content, INT, WHOLE(client)),
    METHOD(content_save, PACKED_BYTE_ARRAY, WHOLE(content)),
    METHOD(content_load, INT, BYTES(bytes)),
    METHOD(content_destroy, INT, WHOLE(content)),
    METHOD(content_read, STRING, WHOLE(content), TEXT(view), TEXT(arguments_json)),
};
/* clang-format on */

const Class library_class = {.name = "TroupeLibrary"};

void register_library(void) {
  register_class(&library_class);
  for (size_t i = 0; i < COUNT(methods); ++i) register_method(&library_class, &methods[i]);
}
