// The functions of jemalloc, mimalloc and tcmalloc, by their names.
#pragma once
#include "profiler/preload/protocol.h"

// Sets of these are masks. A plain name, such as malloc or C++'s new, may be any allocator's.
typedef enum { PLAIN = 1, JEMALLOC = 2, MIMALLOC = 4, TCMALLOC = 8, ALL_FAMILIES = 15 } Family;

typedef struct {
    Family family;
    HookShape shape;
    bool is_operator;
} EntryPoint;

bool entry_point_find(const char *name, EntryPoint *found);

// The family that alone would define this name, or 0.
Family entry_point_telltale(const char *name);
