#include "runtime/gc/pauses.h"
#include <time.h>

// In nanoseconds, as all times here are.
enum { MICROSECOND = 1000, SHORTEST_GAP = 3 * MICROSECOND };

void (*pause_listener)(PauseKind kind, bool has_ended);

static bool is_timing;
static uint64_t totals[PAUSE_KINDS], longest;

// The clock is the processor's, which a busy machine does not stretch. Pieces with no time between
// them make one pause.
static uint64_t last_beginning, last_end;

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

static uint64_t now_if_timing(void) {
    if (!is_timing)
        return 0;
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000 * 1000 * MICROSECOND + (uint64_t)now.tv_nsec;
}

uint64_t pause_begin(PauseKind kind) {
    if (pause_listener)
        pause_listener(kind, false);
    return now_if_timing();
}

void pause_end(PauseKind kind, uint64_t beginning) {
    if (pause_listener)
        pause_listener(kind, true);
    if (beginning == 0 || !is_timing)
        return;
    if (beginning - last_end > SHORTEST_GAP)
        last_beginning = beginning;
    last_end = now_if_timing();
    totals[kind] += last_end - beginning;
    longest = MAX(longest, last_end - last_beginning);
}
