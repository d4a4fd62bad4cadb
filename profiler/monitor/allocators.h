// Finds the entry points of jemalloc, mimalloc and tcmalloc in a file's symbol tables.
#pragma once
#include "common/base/map.h"
#include "common/base/name.h"
#include "common/base/vec.h"
#include "profiler/monitor/symbol_finder.h"
#include "profiler/preload/protocol.h"

typedef struct {
    VEC(HookRequest) hooks;
    const char *obstacle; // NULL, or why it has an allocator but no hooks
    bool is_rusts_own;    // a global allocator that is none of the three, and may call malloc
} Allocator;

// What is known so far. Set the first field, and the rest to zero.
typedef struct {
    SymbolFinder symbols;
    Arena arena;
    NameTable keys;
    Map by_key;
} Allocators;

typedef enum {
    ROLE_EXECUTABLE,
    ROLE_MALLOC_LIBRARY, // the interposer passes calls on to it
    ROLE_OTHER_LIBRARY,
} ModuleRole;

// A file that cannot be read has no allocator.
const Allocator *allocators_inspect(Allocators *allocators, const char *path, ModuleRole role);
void allocators_free(Allocators *allocators);
