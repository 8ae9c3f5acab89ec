/* The little of Godot's C interface that this extension needs: values, classes and methods. */
#ifndef TROUPE_GODOT_GODOT_H
#define TROUPE_GODOT_GODOT_H

#include <gdextension_interface.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TYPE(name) GDEXTENSION_VARIANT_TYPE_##name

/* Room for any of Godot's values. Zeroed it is null. Whoever gets one passes it on or frees it. */
typedef struct Variant {
  uint64_t opaque[3];
} Variant;

/* A StringName. Godot interns them, so equal names have equal pointers. */
typedef struct Name {
  void* interned;
} Name;

/* False if this Godot lacks one of the calls. */
bool godot_load(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library);

/* As realloc. Without memory it ends the program, as Godot does. */
void* reallocate(void* memory, size_t count, size_t size);

/* `literal` must last as long as the program. */
Name name_of(const char* literal);

Variant from_bool(bool value);
Variant from_int(int64_t value);
Variant from_float(double value);
Variant from_vector(const double xyz[3]);
Variant from_text(const char* utf8); /* NULL gives "" */
Variant from_bytes(const void* bytes, size_t size);
Variant new_dictionary(void);
/* Takes `value`, and leaves `key` with the caller. */
void dictionary_set(Variant* dictionary, const Variant* key, Variant value);
Variant new_array(const char* class_name);
/* Calls a method of one argument or none, and drops its result. */
void variant_call(Variant* self, const char* method, const Variant* argument);
Variant variant_copy(const Variant* value);
void variant_free(Variant* value);

/* The member that is set is that of the parameter's type. It holds until the method returns. */
typedef struct Argument {
  int64_t integer;
  double real;
  char* text;
  const void* bytes;
  size_t size;
} Argument;

enum { MAX_PARAMETERS = 8 };

typedef struct Method {
  const char* name;
  Variant (*run)(const struct Method* method, void* self, const Argument* arguments);
  GDExtensionVariantType result;
  struct {
    const char* name;
    GDExtensionVariantType type;
  } parameters[MAX_PARAMETERS];
  const char* element_class; /* of a result that is an array */
  const void* data;
} Method;

/* A child of RefCounted, whose instances are `size` bytes that start as zeros. */
typedef struct Class {
  const char* name;
  size_t size;               /* 0 if it has only static methods */
  void (*clear)(void* self); /* frees what an instance holds */
  GDExtensionClassGet get;   /* optional: answers for properties before their getters are sought */
} Class;

/* Both keep the pointers. */
void register_class(const Class* class);
void register_method(const Class* class, const Method* method);
/* Read-only, with the type of its getter's result. */
void register_property(const Class* class, const char* name, const Method* getter);
void unregister_class(const Class* class);

/* Gives the object, and its instance in `self`. */
Variant new_instance(const Class* class, void** self);

#endif
