// Native call stacks, through libunwind.
#pragma once
#include "common/base/macros.h"

// Not from inside malloc: it loads a library.
void unwind_load(void);

// The return addresses from `caller` outwards, innermost first. Until libunwind is loaded, or if it
// cannot be, that is `caller` alone.
size_t unwind_stack(void *caller, void **addresses, size_t room);

typedef struct {
    const char *path; // as the loader has it: "" for the executable
    uintptr_t base;
} Module;

// False for code in no module, such as a JIT compiler's.
bool unwind_find_module(void *address, Module *module);
