/* Troupe's client library, for C99 and whatever can call it. docs/c-api.md is the manual.
 *
 * Units    Metres, seconds and degrees. Y is up; yaw 0 faces +Z and 90 faces +X.
 * Failure  A negative result, a handle of 0 or a NULL string. Nothing has changed then, and
 *          troupe_error_code and troupe_error_message say why. No exception leaves a call.
 * Memory   Arguments are copied, and strings are UTF-8. Never free a string that you are given.
 * Threads  One thread at a time may use a handle. Different handles share nothing that changes.
 * Growth   Later versions add calls, JSON fields, constants, and members at the end of structs. */
#ifndef TROUPE_TROUPE_H
#define TROUPE_TROUPE_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(TROUPE_EXPORTS)
#define TROUPE_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define TROUPE_API __attribute__((visibility("default")))
#else
#define TROUPE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Rises with each addition. A library serves every program made for its version or a lower one. */
#define TROUPE_API_VERSION 2
TROUPE_API int32_t troupe_api_version(void);
/* The release, such as "0.1.0". */
TROUPE_API const char* troupe_version(void);

/* ---- Errors ---- */

enum {
  TROUPE_OK = 0,
  TROUPE_BAD_HANDLE = -1,  /* 0, destroyed, or of the other kind */
  TROUPE_BAD_REQUEST = -2, /* an argument is wrong, or the call does not suit this client */
  TROUPE_NOT_FOUND = -3,
  TROUPE_DISCONNECTED = -4, /* no character has been joined yet, or the client is closed */
  TROUPE_RATE_LIMITED = -5, /* too many replies are outstanding or have not been polled */
  TROUPE_INTERNAL = -6      /* out of memory or descriptors; destroy the handle */
};

/* This thread's latest failure, as a word such as "not_found" and as a sentence. Both are "" before
 * the first, and hold until the next. */
TROUPE_API const char* troupe_error_code(void);
TROUPE_API const char* troupe_error_message(void);

/* ---- Handles ---- */

/* Opaque, never 0 and never reused, so a destroyed one is refused. */
typedef uint32_t troupe_client;
typedef uint32_t troupe_content;

/* ---- A client ---- */

/* Makes a client that does no I/O. `options_json` has "token" or "guest_secret", and may have
 * "name" and "create": {"guest_secret": "...", "name": "Ann", "create": {"template": "demo"}}.
 * `cached` spares the download of content if the server has the same; it may be 0. */
TROUPE_API troupe_client troupe_client_create(const char* options_json, troupe_content cached);
/* The server keeps the character for a while. The command "quit" leaves at once. */
TROUPE_API int32_t troupe_client_destroy(troupe_client client);

enum {
  TROUPE_STATUS_OFFLINE = 0, /* not connected yet, or waiting to try again */
  TROUPE_STATUS_GREETING = 1,
  TROUPE_STATUS_LOBBY = 2, /* admitted without a character, as after a refused join */
  TROUPE_STATUS_JOINING = 3,
  TROUPE_STATUS_PLAYING = 4,
  TROUPE_STATUS_CLOSED = 5 /* for good */
};
TROUPE_API int32_t troupe_client_status(troupe_client client);

/* Picks a character, if the options named none or that join was refused. `create_json` is used if
 * the name is free; NULL never creates. */
TROUPE_API int32_t troupe_client_join(troupe_client client, const char* name,
                                      const char* create_json);
/* For the next connection, since tokens expire. With the option "refreshes_token": true, an expired
 * token does not close the client: a poll says "token_expired", and it goes on after this call. */
TROUPE_API int32_t troupe_client_set_token(troupe_client client, const char* token);
/* From the lobby. A poll gives the answer as "deleted", and the characters are then listed anew. */
TROUPE_API int32_t troupe_client_delete_character(troupe_client client, const char* name);
/* Gives a guest's characters to the token's account, and logs in with the token from then on. It
 * reconnects to do so. A poll gives the answer as "linked". */
TROUPE_API int32_t troupe_client_link(troupe_client client, const char* token);

/* ---- With your own socket ----
 * `now_ms` is any clock that is not negative and never goes back. */

enum {
  TROUPE_SOCKET_KEEP = 0,
  TROUPE_SOCKET_OPEN = 1, /* given once for each attempt; answer with connected or disconnected */
  TROUPE_SOCKET_CLOSE = 2 /* answer with disconnected */
};
/* Call it each frame, and at least once a second. It moves the characters to `now_ms`, queues the
 * controls, and says what to do with the socket. */
TROUPE_API int32_t troupe_client_update(troupe_client client, double now_ms);
TROUPE_API int32_t troupe_client_connected(troupe_client client, double now_ms);
/* Also after an attempt that failed. `why` may be NULL. */
TROUPE_API int32_t troupe_client_disconnected(troupe_client client, const char* why, double now_ms);
/* Takes bytes from the server, cut anywhere. */
TROUPE_API int32_t troupe_client_receive(troupe_client client, const void* bytes, size_t size,
                                         double now_ms);
/* Moves up to `capacity` bytes for the server into `buffer`, and gives how many: 0 when done. */
TROUPE_API int32_t troupe_client_take_outgoing(troupe_client client, void* buffer, size_t capacity);

/* Since version 2, with the option "datagrams": for a UDP socket to the address and port that the
 * stream is connected to. Play goes on over the stream whatever becomes of it. */
enum { TROUPE_MAX_DATAGRAM_BYTES = 1200 };
/* Takes one whole datagram. One that is not the server's is ignored. */
TROUPE_API int32_t troupe_client_receive_datagram(troupe_client client, const void* bytes,
                                                  size_t size, double now_ms);
/* After each update. Gives the size of the datagram to send, or 0. `capacity` must be at least
 * TROUPE_MAX_DATAGRAM_BYTES. */
TROUPE_API int32_t troupe_client_take_datagram(troupe_client client, void* buffer, size_t capacity);

/* ---- With the built-in connection (only on Linux) ---- */

/* As troupe_client_create, with a socket to HOST:PORT, which may follow tcp://, tls://, ws:// or
 * wss://. It does not wait. The options may also have "ca_file", "verify_tls" and "retry_first". */
TROUPE_API troupe_client troupe_client_connect(const char* address, const char* options_json,
                                               troupe_content cached);
/* Stands in for the seven calls above. It waits up to `timeout_ms` for the server, so pass 0 in a
 * render loop. Gives the status. */
TROUPE_API int32_t troupe_client_service(troupe_client client, int32_t timeout_ms);

/* ---- Commands and JSON ----
 * A poll's JSON holds until the handle's next poll, and a read's until its next read, so you may
 * read while you walk a poll. Neither outlives the handle. */

/* Sends one command as a person would type it, such as "equip iron_ring". Gives a positive number,
 * which exactly one reply from troupe_client_poll will carry as its "request". */
TROUPE_API int32_t troupe_client_command(troupe_client client, const char* line);
/* The same for an object, such as {"command": "attack", "target": 17}. It needs no quoting, and
 * takes a character by its entity. */
TROUPE_API int32_t troupe_client_send(troupe_client client, const char* command_json);

/* A list of what has happened since the last call, each with a "type": "status", "zone", "sheet",
 * "offers", "chest", "zone_properties", "instance", "speed", "change", "event", "notice", "reply",
 * "token_expired", "deleted" or "linked". Skip a type that you do not know. */
TROUPE_API const char* troupe_client_poll(troupe_client client);

/* Reads the client's own copy of the world; nothing is sent. `arguments_json` may be NULL.
 *   "status"   the connection, its last error, the time to the next attempt, the account's roster
 *   "sheet", "who", "things", "offers", "chest", "zone_properties", "help", "catalog"
 *   "look"     {"name"} or {"entity"}, else oneself; {"tick"}, else the latest
 *   "scene"    what troupe_client_characters gives
 *   "zone"     its map and fixtures; {"key"}, else the current one */
TROUPE_API const char* troupe_client_read(troupe_client client, const char* view,
                                          const char* arguments_json);

/* ---- Moving ---- */

enum { TROUPE_GAIT_WALK = 0, TROUPE_GAIT_RUN = 1, TROUPE_GAIT_SPRINT = 2 };
/* A speed that every gait caps. */
#define TROUPE_FULL_SPEED 1000.0

/* What the player holds from now on; a speed of 0 stands. The character is predicted from the first
 * call. After a "walk", "goto", "stop", "face" or "head" command the server steers it instead,
 * until the controls change. head_yaw applies only while seated. */
TROUPE_API int32_t troupe_client_set_controls(troupe_client client, double heading, double facing,
                                              int32_t gait, double speed, double head_pitch,
                                              double head_yaw);

enum { TROUPE_REPORT_AIRBORNE = 1, TROUPE_REPORT_SWIMMING = 2 };
/* In a zone with reported movement, says each frame where your physics has put the character.
 * Gives 1 after a join, teleport or correction: the report is dropped, and you must move the
 * character to where the scene now has it. Scale your speeds by the status's "speed_percent". */
TROUPE_API int32_t troupe_client_report(troupe_client client, double x, double y, double z,
                                        double velocity_x, double velocity_y, double velocity_z,
                                        uint32_t flags);

/* ---- Drawing, without JSON ----
 * Each call fills up to `capacity` rows and gives how many there are, which may be more. Pass the
 * sizeof of one row as `row_size`. Strings are never NULL. They and the arrays that a row points to
 * hold until the client next receives or is serviced. */

enum {
  TROUPE_IS_SELF = 1 << 0,
  TROUPE_IS_SNAPPED = 1 << 1, /* oneself, placed anew in this update: a camera should cut */
  TROUPE_IS_CORPSE = 1 << 2,
  TROUPE_IS_DEAD = 1 << 3,
  TROUPE_IS_AIRBORNE = 1 << 4,
  TROUPE_IS_SWIMMING = 1 << 5,
  TROUPE_IS_GUARDING = 1 << 6,
  TROUPE_IS_LOOPING = 1 << 7, /* of the clip */
  TROUPE_IS_STOWED = 1 << 8,  /* an attachment that has a stowed_bone hangs there */
  TROUPE_IS_UPPER_LOOPING = 1 << 9
};

typedef struct troupe_character {
  uint64_t entity;
  uint64_t appearance_key; /* equal for those who are drawn alike */
  uint64_t seat;           /* the entity of a fixture, or 0 */
  uint64_t carrying;       /* the same */
  double position[3];
  double yaw;
  double heading;
  double speed;
  double head_pitch;
  double head_yaw; /* from the body's yaw */
  double scale;
  double rate;      /* of the clip */
  double elapsed;   /* since a timed state began, or -1 */
  double crossfade; /* into the clip */
  const char* name;
  const char* body;
  const char* stance;
  const char* posture;
  const char* state; /* the activity, such as "run_fwd" */
  const char* clip;
  const char* facing; /* for sprites, such as "south_east" */
  uint32_t flags;     /* TROUPE_IS_ */

  /* Since version 2. */
  uint64_t facts_key;            /* changes with its public effects, tags and properties, or 0 */
  const char* const* vital_keys; /* the public vitals, such as "hits" */
  const uint8_t* vital_percents; /* one for each key; 0 only if the vital is 0 */
  uint32_t vital_count;          /* 0 on a corpse */
  uint64_t mount;                /* the entity that it rides, or 0 */
  double length;                 /* of an action, a take-off or a change of stance, or -1 */
  double fade;                   /* into this state; use it in place of crossfade */
  /* A second layer, for the spine and all above it. Its rate is 1. */
  double upper_elapsed;
  double upper_length;
  double upper_fade;
  const char* upper_state; /* "" if there is none */
  const char* upper_clip;  /* "" layers nothing */
} troupe_character;

/* All in view as of the last update, by rising entity: oneself predicted, the rest interpolated. */
TROUPE_API int32_t troupe_client_characters(troupe_client client, troupe_character* rows,
                                            size_t capacity, size_t row_size);

typedef struct troupe_region {
  const char* region;
  const char* asset; /* the outfit or mesh; "" draws nothing */
  const char* item;  /* "" if the region is not clothed */
  const char* condition;
  uint8_t dye[3]; /* percent of red, green and blue */
  uint8_t palette;
} troupe_region;

TROUPE_API int32_t troupe_client_regions(troupe_client client, uint64_t entity, troupe_region* rows,
                                         size_t capacity, size_t row_size);

typedef struct troupe_attachment {
  double origin[3];   /* from the bone */
  double rotation[4]; /* w, x, y, z */
  double fit;         /* the scale of the mesh */
  const char* slot;
  const char* item;
  const char* mesh;
  const char* socket; /* "" if the body has none for the slot, and so is the bone */
  const char* bone;
  const char* condition;
  const char* problem; /* advice for artists, or "" */
  uint8_t dye[3];
  uint8_t loose;

  /* Since version 2: where it hangs while its wearer has TROUPE_IS_STOWED. */
  double stowed_origin[3];
  double stowed_rotation[4];
  const char* stowed_socket; /* "" if it stays where it is, and so is the bone */
  const char* stowed_bone;
} troupe_attachment;

TROUPE_API int32_t troupe_client_attachments(troupe_client client, uint64_t entity,
                                             troupe_attachment* rows, size_t capacity,
                                             size_t row_size);

/* ---- Content ---- */

/* A new handle to the content that the client has now. It outlives the client. */
TROUPE_API troupe_content troupe_client_content(troupe_client client);
/* Gives the size of the compiled content, and copies it if `capacity` holds all of it. */
TROUPE_API int32_t troupe_content_save(troupe_content content, void* buffer, size_t capacity);
/* Checks the bytes, which need not be trusted. */
TROUPE_API troupe_content troupe_content_load(const void* bytes, size_t size);
TROUPE_API int32_t troupe_content_destroy(troupe_content content);

/* Needs no server.
 *   "catalog"  the definitions: items, verbs, effects, currencies, bodies and so on
 *   "zone"     {"key"}
 *   "look"     {"state", "tick"}: derives the appearance and activity of a state */
TROUPE_API const char* troupe_content_read(troupe_content content, const char* view,
                                           const char* arguments_json);

#ifdef __cplusplus
}
#endif

#endif
