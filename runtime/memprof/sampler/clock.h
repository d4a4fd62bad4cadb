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
