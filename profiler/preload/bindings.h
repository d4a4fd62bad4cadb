// Changes what names mean to the loader, in modules that it has loaded.
#pragma once
#include "profiler/preload/modules.h"

// Makes one module's calls of a function go elsewhere. False if it calls it, and that failed.
bool bindings_replace_import(const Module *module, const char *name, void *replacement);

// A plugin that is loaded with RTLD_DEEPBIND looks in the C library before it looks in this one. So
// the C library's own symbols for malloc and the rest are made to lead here.
void bindings_capture_deep_lookups(void);
