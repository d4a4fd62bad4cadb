#include "runtime/gc/pauses.h"
#include <time.h>

// In nanoseconds, as all times here are.
enum {
    MICROSECOND = 1000,
    SHORTEST_GAP = 3 * MICROSECOND, // pieces with less time between them make one pause
    LONG_PIECE = 100 * MICROSECOND,
    STALE_READING = 1000 * MICROSECOND,
};

void (*pause_listener)(PauseKind kind, bool has_ended);

static bool is_timing;
static uint64_t totals[PAUSE_KINDS], longest;
static uint64_t last_end, last_length; // of the last pause

// Pieces are timed by the wall, less the time that the thread had no processor, so a busy machine
// does not stretch them. To learn that takes a system call, which is made only around long pieces
// and once in a while. A thread that loses its processor makes its piece a long one.
static _Thread_local struct {
    uint64_t wall, processor;
    bool expects_long[PAUSE_KINDS];
} reading;

void pauses_start_timing(void) {
    is_timing = true;
    totals[PAUSE_MINOR] = totals[PAUSE_MAJOR] = longest = 0;
}

void pauses_stop_timing(void) {
    is_timing = false;
}

Pauses pauses_take(void) {
    Pauses pauses = {{totals[PAUSE_MINOR] / MICROSECOND, totals[PAUSE_MAJOR] / MICROSECOND},
                     longest / MICROSECOND};
    longest = 0;
    return pauses;
}

static uint64_t now_by(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000 * 1000 * MICROSECOND + (uint64_t)now.tv_nsec;
}

// How long the thread has been without a processor since it last asked.
static uint64_t take_idle_time(uint64_t wall) {
    uint64_t processor = now_by(CLOCK_THREAD_CPUTIME_ID);
    uint64_t passed = wall - reading.wall, used = processor - reading.processor;
    reading.wall = wall;
    reading.processor = processor;
    return passed - MIN(used, passed);
}

uint64_t pause_begin(PauseKind kind) {
    if (pause_listener)
        pause_listener(kind, false);
    if (!is_timing)
        return 0;
    uint64_t now = now_by(CLOCK_MONOTONIC);
    if (reading.expects_long[kind] || now - reading.wall > STALE_READING)
        take_idle_time(now);
    return now;
}

void pause_end(PauseKind kind, uint64_t beginning) {
    if (pause_listener)
        pause_listener(kind, true);
    if (beginning == 0 || !is_timing)
        return;
    uint64_t now = now_by(CLOCK_MONOTONIC), length = now - beginning;
    reading.expects_long[kind] = length > LONG_PIECE;
    if (length > LONG_PIECE) {
        uint64_t idle = take_idle_time(now);
        length -= MIN(idle, length);
    }
    totals[kind] += length;
    last_length = length + (beginning - last_end > SHORTEST_GAP ? 0 : last_length);
    last_end = now;
    longest = MAX(longest, last_length);
}
