#include "classes.h"

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

static void initialize(void* data, GDExtensionInitializationLevel level) {
  (void)data;
  if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
  register_library();
  register_character();
  register_frame();
}

static void deinitialize(void* data, GDExtensionInitializationLevel level) {
  (void)data;
  if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
  unregister_class(&frame_class);
  unregister_class(&character_class);
  unregister_class(&library_class);
}

/* The entry_symbol of troupe.gdextension. */
EXPORTED GDExtensionBool troupe_godot_init(GDExtensionInterfaceGetProcAddress find,
                                           GDExtensionClassLibraryPtr library,
                                           GDExtensionInitialization* initialization) {
  *initialization =
      (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL, initialize, deinitialize};
  return troupe_api_version() >= TROUPE_API_VERSION && godot_load(find, library);
}
