#include "godot.h"

#include <stdlib.h>
#include <string.h>

#define GODOT_CALLS(X)                                                                \
  X(array_set_typed, ArraySetTyped)                                                   \
  X(classdb_construct_object2, ClassdbConstructObject2)                               \
  X(classdb_register_extension_class5, ClassdbRegisterExtensionClass5)                \
  X(classdb_register_extension_class_method, ClassdbRegisterExtensionClassMethod)     \
  X(classdb_register_extension_class_property, ClassdbRegisterExtensionClassProperty) \
  X(classdb_unregister_extension_class, ClassdbUnregisterExtensionClass)              \
  X(get_variant_from_type_constructor, GetVariantFromTypeConstructor)                 \
  X(get_variant_to_type_constructor, GetVariantToTypeConstructor)                     \
  X(object_set_instance, ObjectSetInstance)                                           \
  X(packed_byte_array_operator_index, PackedByteArrayOperatorIndex)                   \
  X(packed_byte_array_operator_index_const, PackedByteArrayOperatorIndexConst)        \
  X(string_name_new_with_latin1_chars, StringNameNewWithLatin1Chars)                  \
  X(string_new_with_utf8_chars, StringNewWithUtf8Chars)                               \
  X(string_to_utf8_chars, StringToUtf8Chars)                                          \
  X(variant_call, VariantCall)                                                        \
  X(variant_can_convert_strict, VariantCanConvertStrict)                              \
  X(variant_construct, VariantConstruct)                                              \
  X(variant_destroy, VariantDestroy)                                                  \
  X(variant_get_ptr_destructor, VariantGetPtrDestructor)                              \
  X(variant_get_ptr_internal_getter, GetVariantGetInternalPtrFunc)                    \
  X(variant_get_type, VariantGetType)                                                 \
  X(variant_new_copy, VariantNewCopy)                                                 \
  X(variant_set, VariantSet)

static struct {
#define DECLARE(name, Type) GDExtensionInterface##Type name;
  GODOT_CALLS(DECLARE)
  GDExtensionClassLibraryPtr library;
  GDExtensionVariantFromTypeConstructorFunc wrap[TYPE(VARIANT_MAX)];
} godot;

/* From Godot's PropertyHint and PropertyUsageFlags, which its C header leaves out. */
enum { HINT_ARRAY_TYPE = 31, USAGE_EDITOR = 4 };

bool godot_load(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library) {
#define LOAD(name, Type)                                                \
  godot.name = (GDExtensionInterface##Type)(void (*)(void))find(#name); \
  if (godot.name == NULL) return false;
  GODOT_CALLS(LOAD)
  godot.library = library;
  for (int type = TYPE(BOOL); type < TYPE(VARIANT_MAX); ++type) {
    godot.wrap[type] = godot.get_variant_from_type_constructor(type);
  }
  return true;
}

void* reallocate(void* memory, size_t count, size_t size) {
  memory = realloc(memory, count * size + 1); /* a size of 0 could give NULL */
  if (memory == NULL) abort();
  return memory;
}

Name name_of(const char* literal) {
  Name name;
  godot.string_name_new_with_latin1_chars(&name, literal, true);
  return name;
}

/* ---- Values ---- */

static Variant wrap(GDExtensionVariantType type, const void* value) {
  Variant variant;
  godot.wrap[type](&variant, (void*)value);
  return variant;
}

static void* inside(GDExtensionVariantType type, const Variant* variant) {
  return godot.variant_get_ptr_internal_getter(type)((Variant*)variant);
}

/* An empty value of the type, or `from` converted to it. */
static Variant construct(GDExtensionVariantType type, GDExtensionConstVariantPtr from) {
  Variant variant;
  GDExtensionCallError error;
  godot.variant_construct(type, &variant, &from, from != NULL, &error);
  return variant;
}

static Variant call(Variant* self, const char* method, GDExtensionConstVariantPtr argument) {
  const Name name = name_of(method);
  Variant result;
  GDExtensionCallError error;
  godot.variant_call(self, &name, &argument, argument != NULL, &result, &error);
  return result;
}

Variant from_bool(bool value) {
  return wrap(TYPE(BOOL), &(GDExtensionBool){value});
}

Variant from_int(int64_t value) {
  return wrap(TYPE(INT), &value);
}

Variant from_float(double value) {
  return wrap(TYPE(FLOAT), &value);
}

Variant from_vector(const double xyz[3]) {
  return wrap(TYPE(VECTOR3), (float[]){(float)xyz[0], (float)xyz[1], (float)xyz[2]});
}

Variant from_text(const char* utf8) {
  void* string;
  godot.string_new_with_utf8_chars(&string, utf8 != NULL ? utf8 : "");
  const Variant variant = wrap(TYPE(STRING), &string);
  godot.variant_get_ptr_destructor(TYPE(STRING))(&string);
  return variant;
}

Variant from_bytes(const void* bytes, size_t size) {
  Variant array = construct(TYPE(PACKED_BYTE_ARRAY), NULL);
  if (size == 0) return array;
  const Variant count = from_int((int64_t)size);
  variant_call(&array, "resize", &count);
  void* to = godot.packed_byte_array_operator_index(inside(TYPE(PACKED_BYTE_ARRAY), &array), 0);
  if (to == NULL) abort();
  memcpy(to, bytes, size);
  return array;
}

Variant new_dictionary(void) {
  return construct(TYPE(DICTIONARY), NULL);
}

void dictionary_set(Variant* dictionary, const Variant* key, Variant value) {
  GDExtensionBool valid;
  godot.variant_set(dictionary, key, &value, &valid);
  variant_free(&value);
}

Variant new_array(const char* class_name) {
  const Variant array = construct(TYPE(ARRAY), NULL);
  const Name name = name_of(class_name);
  godot.array_set_typed(inside(TYPE(ARRAY), &array), TYPE(OBJECT), &name, &(Variant){0});
  return array;
}

void variant_call(Variant* self, const char* method, const Variant* argument) {
  Variant result = call(self, method, argument);
  variant_free(&result);
}

Variant variant_copy(const Variant* value) {
  Variant copy;
  godot.variant_new_copy(&copy, value);
  return copy;
}

void variant_free(Variant* value) {
  godot.variant_destroy(value);
  *value = (Variant){0};
}

/* ---- Methods ---- */

static int parameter_count(const Method* method) {
  int count = 0;
  while (count < MAX_PARAMETERS && method->parameters[count].name != NULL) ++count;
  return count;
}

static Argument argument_of(GDExtensionVariantType type, Variant* variant) {
  const void* value = inside(type, variant);
  Argument argument = {0};
  if (type == TYPE(INT)) argument.integer = *(const int64_t*)value;
  if (type == TYPE(FLOAT)) argument.real = *(const double*)value;
  if (type == TYPE(STRING)) {
    const GDExtensionInt size = godot.string_to_utf8_chars(value, NULL, 0);
    argument.text = reallocate(NULL, (size_t)size + 1, 1);
    godot.string_to_utf8_chars(value, argument.text, size);
    argument.text[size] = '\0';
  }
  if (type == TYPE(PACKED_BYTE_ARRAY)) {
    const Variant size = call(variant, "size", NULL);
    argument.size = (size_t)*(const int64_t*)inside(TYPE(INT), &size);
    argument.bytes = "";
    if (argument.size > 0) argument.bytes = godot.packed_byte_array_operator_index_const(value, 0);
  }
  return argument;
}

/* Takes the values, which have the types of the parameters. */
static Variant run(const Method* method, void* self, Variant* values, int count) {
  Argument arguments[MAX_PARAMETERS] = {0};
  for (int i = 0; i < count; ++i)
    arguments[i] = argument_of(method->parameters[i].type, &values[i]);
  const Variant result = method->run(method, self, arguments);
  for (int i = 0; i < count; ++i) {
    free(arguments[i].text);
    variant_free(&values[i]);
  }
  return result;
}

/* How Godot calls when it has not checked the arguments. */
static void call_unchecked(void* data, void* self, const GDExtensionConstVariantPtr* given,
                           GDExtensionInt given_count, GDExtensionVariantPtr result,
                           GDExtensionCallError* error) {
  const Method* method = data;
  const int count = parameter_count(method);
  if (given_count != count) {
    *error = (GDExtensionCallError){given_count < count ? GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS
                                                        : GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS,
                                    0, count};
    return;
  }
  for (int i = 0; i < count; ++i) {
    const GDExtensionVariantType type = method->parameters[i].type;
    if (!godot.variant_can_convert_strict(godot.variant_get_type(given[i]), type)) {
      *error = (GDExtensionCallError){GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, i, (int32_t)type};
      return;
    }
  }
  Variant values[MAX_PARAMETERS];
  for (int i = 0; i < count; ++i) values[i] = construct(method->parameters[i].type, given[i]);
  *(Variant*)result = run(method, self, values, count);
}

/* How typed GDScript calls: with bare values, and a result that is already constructed. */
static void call_typed(void* data, void* self, const GDExtensionConstTypePtr* given,
                       GDExtensionTypePtr result) {
  const Method* method = data;
  const int count = parameter_count(method);
  Variant values[MAX_PARAMETERS];
  for (int i = 0; i < count; ++i) values[i] = wrap(method->parameters[i].type, given[i]);
  Variant value = run(method, self, values, count);
  const GDExtensionPtrDestructor destroy = godot.variant_get_ptr_destructor(method->result);
  if (destroy != NULL) destroy(result);
  godot.get_variant_to_type_constructor(method->result)(result, &value);
  variant_free(&value);
}

/* What a GDExtensionPropertyInfo points to. */
typedef struct Description {
  Name name;
  Name class_name;
  Variant hint;
} Description;

static GDExtensionPropertyInfo describe(Description* kept, const char* name,
                                        GDExtensionVariantType type, const char* element_class) {
  *kept = (Description){name_of(name), name_of(""), from_text(element_class)};
  return (GDExtensionPropertyInfo){.type = type,
                                   .name = &kept->name,
                                   .class_name = &kept->class_name,
                                   .hint = element_class != NULL ? HINT_ARRAY_TYPE : 0,
                                   .hint_string = inside(TYPE(STRING), &kept->hint),
                                   .usage = USAGE_EDITOR};
}

void register_method(const Class* class, const Method* method) {
  const int count = parameter_count(method);
  Description kept[MAX_PARAMETERS + 1];
  GDExtensionPropertyInfo parameters[MAX_PARAMETERS];
  GDExtensionClassMethodArgumentMetadata metadata[MAX_PARAMETERS] = {0};
  for (int i = 0; i < count; ++i) {
    parameters[i] =
        describe(&kept[i], method->parameters[i].name, method->parameters[i].type, NULL);
  }
  GDExtensionPropertyInfo result =
      describe(&kept[count], "", method->result, method->element_class);
  const Name class_name = name_of(class->name);
  Name name = name_of(method->name);
  const GDExtensionClassMethodInfo info = {
      .name = &name,
      .method_userdata = (void*)method,
      .call_func = call_unchecked,
      .ptrcall_func = call_typed,
      .method_flags =
          GDEXTENSION_METHOD_FLAG_NORMAL | (class->size == 0 ? GDEXTENSION_METHOD_FLAG_STATIC : 0),
      .has_return_value = true,
      .return_value_info = &result,
      .argument_count = (uint32_t)count,
      .arguments_info = parameters,
      .arguments_metadata = metadata};
  godot.classdb_register_extension_class_method(godot.library, &class_name, &info);
  for (int i = 0; i <= count; ++i) variant_free(&kept[i].hint);
}

void register_property(const Class* class, const char* name, const Method* getter) {
  register_method(class, getter);
  Description kept;
  const GDExtensionPropertyInfo info = describe(&kept, name, getter->result, NULL);
  const Name names[] = {name_of(class->name), name_of(""), name_of(getter->name)};
  godot.classdb_register_extension_class_property(godot.library, &names[0], &info, &names[1],
                                                  &names[2]);
  variant_free(&kept.hint);
}

/* ---- Classes ---- */

static GDExtensionObjectPtr create(const Class* class, void** self) {
  const Name parent = name_of("RefCounted");
  const Name name = name_of(class->name);
  GDExtensionObjectPtr object = godot.classdb_construct_object2(&parent);
  *self = memset(reallocate(NULL, 1, class->size), 0, class->size);
  godot.object_set_instance(object, &name, *self);
  return object;
}

/* A RefCounted does nothing on NOTIFICATION_POSTINITIALIZE, so it is not sent. */
static GDExtensionObjectPtr create_for_godot(void* class, GDExtensionBool notify) {
  (void)notify;
  void* self;
  return create(class, &self);
}

static void destroy(void* class, GDExtensionClassInstancePtr self) {
  ((const Class*)class)->clear(self);
  free(self);
}

Variant new_instance(const Class* class, void** self) {
  GDExtensionObjectPtr object = create(class, self);
  return wrap(TYPE(OBJECT), &object);
}

void register_class(const Class* class) {
  const Name parent = name_of("RefCounted");
  const Name name = name_of(class->name);
  const GDExtensionClassCreationInfo5 info = {
      .is_abstract = class->size == 0,
      .is_exposed = true,
      .get_func = class->get,
      .create_instance_func = class->size == 0 ? NULL : create_for_godot,
      .free_instance_func = destroy,
      .class_userdata = (void*)class};
  godot.classdb_register_extension_class5(godot.library, &name, &parent, &info);
}

void unregister_class(const Class* class) {
  const Name name = name_of(class->name);
  godot.classdb_unregister_extension_class(godot.library, &name);
}
