// Whatever is allocated from the start of one marking to the end of the next is still there at that
// end. So a cycle starts early enough to keep that within the allowance. Sweeping is nearly free
// and marking runs fast, which leaves most of the allowance to the time between cycles.
#include "runtime/gc/cycle.h"
#include "runtime/core/actions.h"
#include "runtime/core/process.h"
#include "runtime/gc/barrier.h"
#include "runtime/gc/custom.h"
#include "runtime/gc/ephemerons.h"
#include "runtime/gc/finalisers.h"
#include "runtime/gc/mark.h"
#include "runtime/gc/minor.h"
#include "runtime/gc/observer.h"
#include "runtime/gc/pauses.h"
#include "runtime/gc/roots.h"
#include "runtime/gc/verify.h"
#include <stdio.h>

enum {
    WORK_PER_WORD = 8,
    SLICE_WORK = 256 << 10,
    LEAST_ALLOWANCE = 128 << 10,
    // Young words count a little too, so that finalisers run in a program that promotes nothing.
    YOUNG_WORDS_PER_WORD = 256,
    MOST_OVERHEAD = 1000000,
    VERBOSE_CYCLES = 0x1,
};

Cycle major_cycle;

static uint64_t started_at, work_done;
static uint64_t bulk_at_last_slice, promoted_at_last_slice;
static uintnat root_count;
static bool finalisers_found, ephemerons_cleaned;

static uint64_t bulk_words(void) {
    return RACY_LOAD(major_cycle.direct_words) + RACY_LOAD(major_cycle.outside_words);
}

static uint64_t pace_words(void) {
    return minor_heap.promoted_words + bulk_words() +
           minor_heap.earlier_words / YOUNG_WORDS_PER_WORD;
}

// The overhead setting is for all the memory beyond the live data. A quarter of it is left for free
// slots, the mark stack and the growth of the minor heap.
uintnat cycle_allowance(void) {
    uint64_t percent = MIN(cria_process.settings.overhead, MOST_OVERHEAD);
    uint64_t share = (uint64_t)(major_cycle.live_words + major_cycle.stack_words + root_count) *
                     percent * 3 / 400;
    return (uintnat)MIN(MAX(share, LEAST_ALLOWANCE), (uint64_t)Max_long);
}

bool cycle_is_due(void) {
    uintnat allowance = cycle_allowance();
    uintnat runway = MIN(major_cycle.live_words / WORK_PER_WORD, allowance / 2);
    return major_cycle.phase == PHASE_IDLE && pace_words() - started_at >= allowance - runway;
}

// A cycle owes one slice from the start, so a small heap is done at once.
static int64_t work_owed(void) {
    return (int64_t)(SLICE_WORK + (pace_words() - started_at) * WORK_PER_WORD - work_done);
}

bool cycle_is_behind(void) {
    return major_cycle.phase != PHASE_IDLE && work_owed() >= SLICE_WORK / 8;
}

void cycle_count_outside(uintnat words) {
    world_count(&major_cycle.outside_words, words);
    if (cycle_is_due() || cycle_is_behind())
        actions_request(ACTION_COLLECT);
}

static void shade_root(value *root) {
    root_count++;
    mark_shade(*root);
}

static void start_marking(void) {
    CAMLassert(minor_is_empty());
    started_at = pace_words();
    work_done = 0;
    major_cycle.started++;
    root_count = 0;
    finalisers_found = ephemerons_cleaned = false;
    major_cycle.phase = PHASE_MARK;
    heap_start_marking();
    world_as_each(barrier_follow_phase);
    roots_scan(shade_root);
}

// Blocks that Gc.finalise is to be given come back to life, with all that they reach.
static bool mark(intnat *budget) {
    world_as_each(barrier_drain_overwritten);
    while (ephemerons_mark(budget)) {
        if (finalisers_found)
            return true;
        finalisers_found = true;
        finalisers_revive_dead();
    }
    return false;
}

static void start_cleaning(void) {
    major_cycle.live_words = mark_finish();
    ephemerons_end_marking();
    major_cycle.phase = PHASE_CLEAN;
    world_as_each(barrier_follow_phase);
    verify_marks();
    finalisers_after_marking();
    cria_engine->free_dropped_continuations();
    if (heap_observer)
        heap_observer->after_marking();
}

static bool clean(intnat *budget) {
    ephemerons_cleaned = ephemerons_cleaned || ephemerons_clean(budget);
    return ephemerons_cleaned && custom_finalise_dead(budget);
}

static void end_cycle(void) {
    major_cycle.phase = PHASE_IDLE;
    major_cycle.completed++;
    // Twice the need, so that a heap of steady size does not give back what it will ask for again.
    pages_release(2 * (cycle_allowance() + minor_total_size()) / PAGE_WORDS);
    if (cria_process.settings.verbosity & VERBOSE_CYCLES)
        fprintf(stderr, "Major cycle %" PRIu64 ": %lu words live, in a heap of %zu\n",
                major_cycle.completed, major_cycle.live_words, heap_words());
}

void cycle_work(intnat budget) {
    CAMLassert(world_is_stopped());
    uint64_t beginning = pause_begin(PAUSE_MAJOR);
    if (major_cycle.phase == PHASE_IDLE)
        start_marking();
    intnat left = budget;
    if (major_cycle.phase == PHASE_MARK && mark(&left))
        start_cleaning();
    if (major_cycle.phase == PHASE_CLEAN && clean(&left)) {
        heap_start_sweeping();
        major_cycle.phase = PHASE_SWEEP;
    }
    if (major_cycle.phase == PHASE_SWEEP && heap_sweep(&left))
        end_cycle();
    work_done += (uint64_t)(budget - left);
    pause_end(PAUSE_MAJOR, beginning);
}

void cycle_start_if_due(void) {
    if (cycle_is_due() && minor_is_empty()) {
        uint64_t beginning = pause_begin(PAUSE_MAJOR);
        start_marking();
        pause_end(PAUSE_MAJOR, beginning);
    }
}

// A slice is short, except that it pays at once for large blocks, which come with no safe points
// in between to spread the work over. With several domains, slices come only with minor
// collections, and so pay for what those promote too.
void cycle_keep_pace(void) {
    uint64_t arrived = bulk_words() - bulk_at_last_slice;
    if (domain_count > 1)
        arrived += minor_heap.promoted_words - promoted_at_last_slice;
    uint64_t most = SLICE_WORK + arrived * WORK_PER_WORD;
    bulk_at_last_slice = bulk_words();
    promoted_at_last_slice = minor_heap.promoted_words;
    cycle_start_if_due();
    if (cycle_is_behind())
        cycle_work((intnat)MIN(MIN((uint64_t)work_owed(), most), (uint64_t)Max_long));
}

void cycle_finish(void) {
    while (major_cycle.phase != PHASE_IDLE)
        cycle_work(Max_long);
}
