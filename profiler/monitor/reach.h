// What leads to each block of a stopped process. Any aligned word whose value lies in a block
// counts as a pointer to it, so a block that nothing leads to is surely lost, but a stale word can
// keep one.
#pragma once
#include "common/base/map.h"
#include "profiler/monitor/chunks.h"
#include "profiler/monitor/threads.h"

// In the order that they are searched, and so get the credit.
typedef enum { ROOT_PROGRAM, ROOT_LIBRARY, ROOT_STACK, ROOT_OTHER, ROOT_KINDS } RootKind;

typedef struct {
    RootKind kind;
    const Region *module; // for a variable: the first region of its file
    uintptr_t address;
} Root;

typedef struct {
    Memory *memory;
    const Regions *regions;
    const Chunks *chunks;
    const Threads *threads;
    const char *executable;

    // The profiler's own file and library, which are full of addresses.
    const char *board;
    uintptr_t own_start, own_end;

    // Its keys are the control blocks of threads that may have ended, at the tops of their stacks.
    // The C library keeps those for reuse.
    const Map *known_threads;
} Snapshot;

// Returns the root of each chunk, or NULL for one that is lost.
const Root **reach_roots(Arena *arena, const Snapshot *snapshot);
