// What a local variable holds is gone by exit, so holders are also sought at each new peak of which
// no walk has seen half. In a heap that only grows, that is whenever it has doubled.
//
// A program that does little but fill its heap would spend a third of its time on those walks. So
// past a budget, a walk is left out if the new samples come from the same calls as live ones that
// have been seen. The reports then take them to be held alike (profiler/analysis/presumed.h).
#include "common/base/hash.h"
#include "runtime/gc/cycle.h"
#include "runtime/memprof/host/scratch.h"
#include "runtime/memprof/tracer/trace.h"

enum {
    LEAST_PEAK_WORDS = 1 << 20, // a smaller heap is not worth a walk
    PEAK_MARGIN = 8,            // the live words must pass their last peak by one part in so many
    MOST_PRESUMED = 8,          // what a walk has seen speaks for a heap so many times as large
    WORDS_PER_MICROSECOND = 50, // of a walk, with the copying of pages that a snapshot causes
    BUDGET_SHARE = 100,         // one part in so many of the program's CPU time
    // Calls are told apart by both ends of their stacks, since the middle may be a recursion.
    OUTER_FRAMES = 4,
    INNER_FRAMES = 3,
};

static struct {
    uint64_t walked_id;    // no walk has seen the samples from here on
    uintnat known_words;   // the most live words that were walked, or presumed
    uint64_t spent_words;  // the live words of all walks
    WordMap seen_origins;  // while samples are counted
    uint64_t seen, unseen; // likewise
    uint64_t unlike;       // those of the unseen whose origin has none that is seen
} peaks;

void peaks_start(void) {
    peaks.known_words = 0;
    peaks.spent_words = 0;
}

void peaks_start_file(void) {
    peaks.walked_id = 0;
}

static inline uint32_t add_codes(uint32_t origin, const uint32_t *codes, size_t count) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        origin = (uint32_t)hash_scramble(origin) + codes[i];
    return origin;
}

// A stack no longer than its two ends is taken whole.
void peaks_note_birth(Sample *sample, const TraceStack *stack) {
    if (stack->depth <= OUTER_FRAMES + INNER_FRAMES)
        sample->origin = add_codes(0, stack->codes, stack->depth);
    else
        sample->origin = add_codes(add_codes(0, stack->codes, OUTER_FRAMES),
                                   stack->codes + stack->depth - INNER_FRAMES, INNER_FRAMES);
}

void peaks_note_walk(void) {
    peaks.walked_id = trace->writer.next_id;
    peaks.known_words = MAX(peaks.known_words, major_cycle.live_words);
    peaks.spent_words += major_cycle.live_words;
}

static void count_seen(Sample *sample) {
    if (sample->id >= peaks.walked_id) {
        peaks.unseen += sample->count;
        return;
    }
    peaks.seen += sample->count;
    word_map_set(&peaks.seen_origins, pair_key(0, sample->origin), 0);
}

static void count_unlike(Sample *sample) {
    if (!word_map_find(&peaks.seen_origins, pair_key(0, sample->origin)))
        peaks.unlike += sample->count;
}

// Tracking accesses is slow anyway, and its findings go by each sample.
static bool is_affordable(void) {
    uint64_t cost = (peaks.spent_words + major_cycle.live_words) / WORDS_PER_MICROSECOND;
    return cria_process.program->flags & PROGRAM_TRACKS_ACCESS ||
           cost * BUDGET_SHARE <= clock_microseconds(CLOCK_PROCESS_CPUTIME_ID);
}

bool peaks_want_walk(void) {
    uintnat least = MAX(peaks.known_words + peaks.known_words / PEAK_MARGIN, LEAST_PEAK_WORDS);
    if (major_cycle.live_words < least)
        return false;
    peaks.seen = peaks.unseen = peaks.unlike = 0;
    sampling_each(&trace_consumer, count_seen);
    sampling_each(&trace_consumer, count_unlike);
    word_map_free(&peaks.seen_origins);
    uint64_t live = peaks.seen + peaks.unseen;
    if (2 * peaks.unseen < live)
        return false;
    peaks.known_words = major_cycle.live_words;
    return 2 * peaks.unlike >= live || live > MOST_PRESUMED * peaks.seen || is_affordable();
}
