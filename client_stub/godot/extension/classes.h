/* The classes that the extension gives to GDScript. */
#ifndef TROUPE_GODOT_CLASSES_H
#define TROUPE_GODOT_CLASSES_H

#include <troupe/troupe.h>

#include "godot.h"

extern const Class library_class, character_class, frame_class;

void register_library(void);
void register_character(void);
void register_frame(void);

typedef struct Character Character;
/* Copies the row and all that it points to. */
void character_update(Character* character, const troupe_character* row);

#endif
