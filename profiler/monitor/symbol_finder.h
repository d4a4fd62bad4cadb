// What the monitor asks of debug information, which a layer above it reads.
#pragma once
#include "common/base/macros.h"

// Each returns NULL if it finds nothing.
typedef struct {
    // The variable at an offset from where a module starts.
    const char *(*name_variable)(void *context, const char *module, uint64_t offset);
    // The path of the separate file that has a stripped module's symbols.
    const char *(*find_debug_file)(void *context, const char *module);
    void *context;
} SymbolFinder;
