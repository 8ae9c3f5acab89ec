/* TroupeCharacter: a troupe_character as an object with read-only properties. A field becomes one
 * of Godot's values only when a script asks for it, and a text only when it changes. */
#include <stdlib.h>
#include <string.h>

#include "classes.h"

/* The row's strings die when the client next receives, but a script may keep the object. */
typedef struct Text {
  char* utf8;
  Variant value;
} Text;

typedef struct Vital {
  Text key;
  uint8_t percent;
} Vital;

#define TEXT_FIELDS(X) \
  X(clip) X(upper_clip) X(name) X(body) X(stance) X(posture) X(state) X(upper_state) X(facing)

struct Character {
  troupe_character row; /* only its numbers are read */
#define DECLARE(field) Text field;
  TEXT_FIELDS(DECLARE)
  Vital* vitals; /* row.vital_count of them */
};

static void text_clear(Text* text) {
  free(text->utf8);
  variant_free(&text->value);
}

static void text_update(Text* text, const char* utf8) {
  if (text->utf8 != NULL && strcmp(text->utf8, utf8) == 0) return;
  text_clear(text);
  *text = (Text){strcpy(reallocate(NULL, strlen(utf8) + 1, 1), utf8), from_text(utf8)};
}

static void clear_vitals(Character* character) {
  for (uint32_t i = 0; i < character->row.vital_count; ++i) text_clear(&character->vitals[i].key);
  free(character->vitals);
}

static void clear(void* self) {
  Character* character = self;
#define CLEAR(field) text_clear(&character->field);
  TEXT_FIELDS(CLEAR)
  clear_vitals(character);
}

void character_update(Character* character, const troupe_character* row) {
  if (row->vital_count != character->row.vital_count) {
    clear_vitals(character);
    character->vitals = reallocate(NULL, row->vital_count, sizeof(Vital));
    memset(character->vitals, 0, row->vital_count * sizeof(Vital));
  }
  character->row = *row;
#define UPDATE(field) text_update(&character->field, row->field);
  TEXT_FIELDS(UPDATE)
  for (uint32_t i = 0; i < row->vital_count; ++i) {
    text_update(&character->vitals[i].key, row->vital_keys[i]);
    character->vitals[i].percent = row->vital_percents[i];
  }
}

typedef struct Field {
  const char* name;
  const char* getter;
  GDExtensionVariantType type;
  size_t place; /* in a Character, or a flag's bit */
} Field;

/* clang-format off */
#define NUMBER(field, type) {#field, "get_" #field, TYPE(type), offsetof(Character, row.field)},
#define TEXT(field) {#field, "get_" #field, TYPE(STRING), offsetof(Character, field.value)},
#define FLAG(name, flag) {#name, "get_" #name, TYPE(BOOL), TROUPE_IS_##flag},

/* They are searched in this order, so those that every game reads come first. */
static const Field fields[] = {
    NUMBER(entity, INT) NUMBER(appearance_key, INT) NUMBER(position, VECTOR3) NUMBER(yaw, FLOAT)
    NUMBER(rate, FLOAT) TEXT_FIELDS(TEXT)
    NUMBER(scale, FLOAT) NUMBER(heading, FLOAT) NUMBER(speed, FLOAT)
    NUMBER(head_pitch, FLOAT) NUMBER(head_yaw, FLOAT)
    NUMBER(elapsed, FLOAT) NUMBER(length, FLOAT) NUMBER(fade, FLOAT) FLAG(loop, LOOPING)
    NUMBER(upper_elapsed, FLOAT) NUMBER(upper_length, FLOAT) NUMBER(upper_fade, FLOAT)
    FLAG(upper_loop, UPPER_LOOPING) FLAG(stowed, STOWED)
    FLAG(is_self, SELF) FLAG(snapped, SNAPPED) FLAG(corpse, CORPSE) FLAG(dead, DEAD)
    FLAG(airborne, AIRBORNE) FLAG(swimming, SWIMMING) FLAG(guard, GUARDING)
    NUMBER(seat, INT) NUMBER(mount, INT) NUMBER(carrying, INT) NUMBER(facts_key, INT)
    {"vitals", "get_vitals", TYPE(DICTIONARY), 0},
};
/* clang-format on */

static Name field_names[COUNT(fields)];
static Method getters[COUNT(fields)];

static Variant vitals_of(const Character* character) {
  Variant vitals = new_dictionary();
  for (uint32_t i = 0; i < character->row.vital_count; ++i) {
    const Vital* vital = &character->vitals[i];
    dictionary_set(&vitals, &vital->key.value, from_int(vital->percent));
  }
  return vitals;
}

static Variant value_of(const Character* character, const Field* field) {
  if (field->type == TYPE(BOOL)) return from_bool((character->row.flags & field->place) != 0);
  const void* member = (const char*)character + field->place;
  switch (field->type) {
    case TYPE(INT):
      return from_int(*(const int64_t*)member);
    case TYPE(FLOAT):
      return from_float(*(const double*)member);
    case TYPE(VECTOR3):
      return from_vector(member);
    case TYPE(STRING):
      /* One that a script made with new() has had no row. */
      return character->name.utf8 != NULL ? variant_copy(member) : from_text("");
    default:
      return vitals_of(character);
  }
}

static Variant run_getter(const Method* method, void* self, const Argument* arguments) {
  (void)arguments;
  return value_of(self, method->data);
}

/* The getters give GDScript the types. This gives it the values, without a search of ClassDB. */
static GDExtensionBool get(GDExtensionClassInstancePtr self, GDExtensionConstStringNamePtr name,
                           GDExtensionVariantPtr result) {
  for (size_t i = 0; i < COUNT(fields); ++i) {
    if (field_names[i].interned != ((const Name*)name)->interned) continue;
    *(Variant*)result = value_of(self, &fields[i]);
    return true;
  }
  return false;
}

const Class character_class = {"TroupeCharacter", sizeof(Character), clear, get};

void register_character(void) {
  register_class(&character_class);
  for (size_t i = 0; i < COUNT(fields); ++i) {
    const Field* field = &fields[i];
    field_names[i] = name_of(field->name);
    getters[i] =
        (Method){.name = field->getter, .run = run_getter, .result = field->type, .data = field};
    register_property(&character_class, field->name, &getters[i]);
  }
}
