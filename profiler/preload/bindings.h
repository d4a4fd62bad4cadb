// Reads and changes what names mean to the loader, in modules that it has loaded.
#pragma once
#include "profiler/preload/modules.h"

// A module without a GNU hash table is taken to import everything, and export nothing.
bool bindings_imports(const Module *module, const char *name);
bool bindings_exports(const Module *module, const char *name);

// Where DT_INIT leads; or the module's base, if it has none.
uintptr_t bindings_start_up_code(const Module *module);

// Makes one module's calls of a function go elsewhere. False if it calls it, and that failed.
bool bindings_replace_import(const Module *module, const char *name, void *replacement);

// A plugin that is loaded with RTLD_DEEPBIND looks in the C library before it looks in this one. So
// the C library's own symbols for malloc and the rest are made to lead here.
void bindings_capture_deep_lookups(void);
