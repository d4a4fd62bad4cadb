// What runs in place of an allocator's entry point: it calls the original, and tells the
// interposer.
#pragma once
#include "profiler/preload/detours.h"
#include "profiler/preload/protocol.h"

typedef struct {
    Detour detour;
    HookShape shape;
    uintptr_t visit_heap; // the allocator's HOOK_VISIT_HEAP, or 0
} Hook;

// It takes the entry point's arguments, at most five, and its Hook as the sixth.
const void *wrapper_for(HookVerb verb);
