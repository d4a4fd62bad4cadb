// Finds the entry points of jemalloc, mimalloc and tcmalloc in a file's symbol tables.
#pragma once
#include "common/base/map.h"
#include "common/base/name.h"
#include "common/base/vec.h"
#include "profiler/preload/protocol.h"

typedef struct {
    VEC(HookRequest) hooks;
    const char *obstacle; // NULL, or why it has an allocator but no hooks
} Allocator;

// What is known so far. A zeroed one is ready.
typedef struct {
    Arena arena;
    NameTable keys;
    Map by_key;
} Allocators;

// A file that cannot be read has no allocator.
const Allocator *allocators_inspect(Allocators *allocators, const char *path, bool is_library);
void allocators_free(Allocators *allocators);
