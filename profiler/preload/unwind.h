// Native call stacks. A walk takes no lock and little of the thread's stack, as long as the rules
// of its frames (frame_rules.h) are in the cache. It checks each address before it reads there.
#pragma once
#include "profiler/preload/protocol.h"

// Not from inside malloc: it loads a library. False if that fails.
bool unwind_load(void);

typedef struct {
    size_t depth;
    uintptr_t addresses[MOST_FRAMES]; // innermost first
} Stack;

// The return addresses outside this library, whose modules `cria` then knows. Until libunwind is
// loaded, that is `caller` alone. The result is lent until unwind_release.
Stack *unwind_stack(void *caller);
void unwind_release(Stack *stack);

// After dlclose.
void unwind_check_modules(void);

// In a child of fork, for a new trace.
void unwind_restart(void);
