// Reads the memory of another process, a window at a time. Pages that it has never touched read as
// zeros, and stay untouched.
#pragma once
#include "common/base/macros.h"

#include <sys/types.h>

enum { MEMORY_WINDOW = 1 << 18 };

typedef struct {
    int contents, pagemap;
    uintptr_t window; // its address, or 1 for none
    bool is_empty;
    uintptr_t words[MEMORY_WINDOW / sizeof(uintptr_t)];
} Memory;

// NULL if the system refuses.
Memory *memory_open(pid_t pid);
void memory_close(Memory *memory);

void memory_load(Memory *memory, uintptr_t window);

// The address must be aligned.
static inline uintptr_t memory_word(Memory *memory, uintptr_t address) {
    uintptr_t window = address & -(uintptr_t)MEMORY_WINDOW;
    if (UNLIKELY(window != memory->window))
        memory_load(memory, window);
    return memory->is_empty ? 0 : memory->words[(address - window) / sizeof(uintptr_t)];
}

// Moves `*address` on to the first word before `end` that is not 0, and returns it; or returns 0.
static inline uintptr_t memory_next_word(Memory *memory, uintptr_t *address, uintptr_t end) {
    while (*address < end) {
        uintptr_t word = memory_word(memory, *address);
        if (word)
            return word;
        *address = memory->is_empty ? memory->window + MEMORY_WINDOW : *address + sizeof word;
    }
    return 0;
}
