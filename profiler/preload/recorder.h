// The interposer's slow side: it decides whether this process is traced, and writes its samples.
// Callers keep the thread from entering it twice.
#pragma once
#include "common/base/macros.h"

// How many live samples have each hash of an address. A free that finds 0 is done. The hash keeps
// neighbours together, so the lookups follow the heap's own locality.
enum { RECORDER_FILTER_SIZE = 1 << 20 };
extern uint8_t recorder_filter[RECORDER_FILTER_SIZE] __attribute__((visibility("hidden")));

static inline uint8_t *recorder_filter_of(const void *block) {
    return &recorder_filter[((uintptr_t)block >> 4) % RECORDER_FILTER_SIZE];
}

// Samples a word, or 0 if this process is not traced. The first call starts the trace.
double recorder_rate(void);

// What cannot be done from inside malloc.
void recorder_finish_loading(void);

void recorder_allocated(void *block, size_t size, uint64_t samples, void *caller);
void recorder_freed(void *block);

// Code addresses may now mean something else.
void recorder_forget_addresses(void);

// For the child of a fork. It inherits no live samples.
void recorder_restart(void);
