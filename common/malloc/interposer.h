// What the interposer offers, beside malloc and its family.
#pragma once
#include "common/malloc/recorder.h"

// Weak, so that a program may define its own.
#define INTERPOSED __attribute__((visibility("default"), weak))
#define CALLER __builtin_return_address(0)

// False if the program defines some of the interposer's functions in its place.
bool interposer_is_whole(void);

// Looks up the functions that calls are passed on to, unless that is done.
void interposer_find_next(void);

// The malloc that calls are passed on to.
uintptr_t interposer_next_malloc(void);

// Makes this thread look at the epoch, at its next allocation.
void interposer_restart_thread(void);

// The rest is for other ways into an allocator. One may lead to another, or to the interposer's
// own, and each block must count once. So every way brackets its allocator with interposer_begin
// and interposer_allocated, and the innermost counts. From its first such call on, a thread no
// longer takes the interposer's fast path, which has no brackets.
void interposer_begin(void);

// These two return `block`, which may be NULL. `serial` is interposer_serial before the call.
void *interposer_allocated(void *block, size_t size, void *caller);
void *interposer_reallocated(void *old, size_t serial, void *block, size_t size, void *caller);

static inline size_t interposer_serial(void) {
    return __atomic_load_n(&recorder_serial, __ATOMIC_RELAXED);
}

static inline bool interposer_may_have_sampled(const void *block) {
    return UNLIKELY(filter_may_have_neighbour(&recorder_filter, block));
}

// Before a block is released, or all that start in a range of addresses.
void interposer_freeing(void *block);
void interposer_freeing_all(char *start, size_t bytes);
