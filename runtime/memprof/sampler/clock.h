#pragma once
#include <stdint.h>
#include <time.h>

static inline uint64_t clock_microseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

// Microseconds, on a clock that never goes back.
static inline uint64_t clock_now(void) {
    return clock_microseconds(CLOCK_MONOTONIC);
}

// A number that changes every so often, and is much cheaper to read than the time: on amd64 about
// every 100 microseconds, and elsewhere at the kernel's tick.
static inline uint64_t clock_beat(void) {
#ifdef __x86_64__
    enum { CYCLE_BITS = 18 };
    return __builtin_ia32_rdtsc() >> CYCLE_BITS;
#else
    return clock_microseconds(CLOCK_MONOTONIC_COARSE);
#endif
}
