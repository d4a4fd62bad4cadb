// The major cycle, and its pace. That is set by the words that enter the major heap, and those
// that custom blocks take outside it.
#pragma once
#include "common/base/macros.h"
#include <caml/mlvalues.h>

typedef enum {
    PHASE_IDLE,
    PHASE_MARK,
    PHASE_CLEAN, // marks are final, and weak references to unmarked blocks are being cleared
    PHASE_SWEEP,
} Phase;

typedef struct {
    Phase phase;
    uint64_t direct_words, outside_words; // allocated in the major heap, and outside the heap
    uint32_t started;                     // wraps round
    uintnat stack_words;                  // of the continuations that the last marking found
    uint64_t completed, forced, compactions;
    uintnat live_words; // as the last marking found
} Cycle;

extern Cycle major_cycle;

// The words that may be allocated from one cycle to the next.
uintnat cycle_allowance(void);

// Hurries the cycle for memory that is taken outside the heap.
void cycle_count_outside(uintnat words);

// Whether a cycle should start, which needs an empty minor heap.
bool cycle_is_due(void);

// Whether the running cycle is behind its pace.
bool cycle_is_behind(void);

// The rest needs the world stopped.

// Starts a cycle if one is due and can start.
void cycle_start_if_due(void);

// The same, and then a slice of the work that is owed.
void cycle_keep_pace(void);

// Does this much work, starting a cycle if need be. The minor heap must then be empty.
void cycle_work(intnat budget);

// Ends the running cycle, if there is one.
void cycle_finish(void);
