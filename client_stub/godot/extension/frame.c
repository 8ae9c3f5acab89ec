/* TroupeFrame: everyone in view. It keeps one TroupeCharacter for each entity and one array of them
 * all, so a frame in which nobody comes or goes allocates nothing. */
#include <stdlib.h>

#include "classes.h"

typedef struct Member {
  uint64_t entity;
  Variant object;
  Character* character; /* lives as long as `object` */
} Member;

typedef struct Frame {
  troupe_character* rows;
  size_t capacity;
  Member* members; /* by rising entity, as the rows are */
  size_t count;
  Variant array;
} Frame;

static void clear_members(Frame* frame) {
  for (size_t i = 0; i < frame->count; ++i) variant_free(&frame->members[i].object);
  free(frame->members);
  variant_free(&frame->array);
}

static void clear(void* self) {
  Frame* frame = self;
  clear_members(frame);
  free(frame->rows);
}

/* A client that has no world gives no rows. */
static size_t read_rows(Frame* frame, troupe_client client) {
  for (;;) {
    const int32_t count =
        troupe_client_characters(client, frame->rows, frame->capacity, sizeof *frame->rows);
    if (count < 0) return 0;
    if ((size_t)count <= frame->capacity) return (size_t)count;
    frame->capacity = 2 * (size_t)count;
    frame->rows = reallocate(frame->rows, frame->capacity, sizeof *frame->rows);
  }
}

static bool has_same_members(const Frame* frame, size_t count) {
  if (frame->members == NULL || count != frame->count) return false;
  for (size_t i = 0; i < count; ++i) {
    if (frame->members[i].entity != frame->rows[i].entity) return false;
  }
  return true;
}

/* The array is a new one, since a script may be walking the last. */
static void replace_members(Frame* frame, size_t count) {
  Member* members = reallocate(NULL, count, sizeof *members);
  Variant array = new_array(character_class.name);
  for (size_t i = 0, old = 0; i < count; ++i) {
    const uint64_t entity = frame->rows[i].entity;
    while (old < frame->count && frame->members[old].entity < entity) ++old;
    if (old < frame->count && frame->members[old].entity == entity) {
      const Member* stays = &frame->members[old];
      members[i] = (Member){entity, variant_copy(&stays->object), stays->character};
    } else {
      void* character;
      const Variant object = new_instance(&character_class, &character);
      members[i] = (Member){entity, object, character};
    }
    variant_call(&array, "append", &members[i].object);
  }
  variant_call(&array, "make_read_only", NULL);
  clear_members(frame);
  frame->members = members;
  frame->count = count;
  frame->array = array;
}

static Variant read_frame(const Method* method, void* self, const Argument* arguments) {
  (void)method;
  Frame* frame = self;
  const size_t count = read_rows(frame, (troupe_client)arguments[0].integer);
  if (!has_same_members(frame, count)) replace_members(frame, count);
  for (size_t i = 0; i < count; ++i) character_update(frame->members[i].character, &frame->rows[i]);
  return variant_copy(&frame->array);
}

const Class frame_class = {"TroupeFrame", sizeof(Frame), clear, NULL};

void register_frame(void) {
  static const Method read = {.name = "read",
                              .run = read_frame,
                              .result = TYPE(ARRAY),
                              .parameters = {{"client", TYPE(INT)}},
                              .element_class = "TroupeCharacter"};
  register_class(&frame_class);
  register_method(&frame_class, &read);
}
