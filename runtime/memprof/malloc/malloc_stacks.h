// The call stack of a sampled malloc: its C frames, and the OCaml frames that called them.
#pragma once
#include "runtime/core/thread.h"

enum { MALLOC_MAX_C_FRAMES = 128, MALLOC_MAX_SITES = 1024 };

typedef struct {
    uintptr_t addresses[MALLOC_MAX_C_FRAMES]; // return addresses, innermost first
    size_t count;
    uintptr_t call; // where C returns to OCaml code, or 0 if C started the thread
    value *frame;   // the base of that code's frame, or NULL if it was not found
} MallocStack;

// From inside malloc, on any thread. False if the memory is the runtime's own.
bool malloc_stack_find(MallocStack *stack, void *caller);

// False for the runtime's own calls of mmap and its family, and for those of the allocator, whose
// arenas the runtime's memory shares.
bool malloc_stack_may_map(void *caller);

// Whether the address is in caml_stat_alloc or its like.
bool malloc_stack_is_in_c_heap(uintptr_t address);

// These give OCaml frames, innermost first, in a table that the caller frees. They need the lock.
Sites malloc_stack_sites(const MallocStack *stack);
Sites malloc_stack_sites_of(Thread *thread); // running or parked, in a call that released the lock
