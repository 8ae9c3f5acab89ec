#ifndef TROUPE_TESTS_C_API_CHECKS_H
#define TROUPE_TESTS_C_API_CHECKS_H

#include <troupe/troupe.h>

#define GUEST "\"guest_secret\": \"a secret for the C checks\""

/* Exits with 1 if the condition is false. */
#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))
void check_failed(const char* condition, const char* file, int line) __attribute__((noreturn));

double clock_ms(void);
/* False for NULL. */
int has(const char* text, const char* part);

/* Moves a client on by one frame, whoever owns the socket. */
typedef void (*Step)(troupe_client client);
void service(troupe_client client);
void await_status(troupe_client client, Step step, int32_t status);
/* Gives the poll's text from that reply's "ok" on. */
const char* await_reply(troupe_client client, Step step, int32_t request);
troupe_character own_row(troupe_client client);

/* Plays a newly created "demo" character, and leaves it playing. */
void check_play(troupe_client client, Step step);
/* `with_content`, unless it is NULL, then gets the server's content. */
void check_own_socket(int port, void (*with_content)(troupe_content content));
void check_bad_arguments(const char* address);

#endif
