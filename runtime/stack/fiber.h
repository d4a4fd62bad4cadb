// A fiber is a stack of OCaml frames. Each call from C gets one, and so does each effect handler.
// It starts small, and grows by moving: nothing points into a frame, and handler records are
// linked by distance.
//
// A thread's fibers form a chain, from the running one through `parent`. Those of a continuation
// form a ring, in which the parent of the outermost is the innermost.
//
// Only the running fiber moves. So C code, whose callbacks get fibers of their own, may keep the
// address of the frame that called it.
#pragma once
#include "runtime/core/actions.h"
#include "runtime/stack/entry.h"

enum { HANDLER_DISTANCE, HANDLER_CODE, HANDLER_WORDS }; // of a handler record

// See stack.h.
typedef struct {
    value *slot; // where the return address was
    const void *return_address;
    size_t depth;      // how many sites the frames from here on have, those of parents included
    uintptr_t all_old; // none of this fiber's holds a young block
} BookmarkNote;

// A fiber that has been suspended since the last minor collection is FIBER_LISTED, among some
// domain's `suspended`. It is FIBER_WARM if, besides, the collector and the profiler need not hear
// of it being suspended again: it has not grown or been given depths since.
typedef struct Fiber {
    // Its part of the mutator state, valid unless it is running.
    value *exit_stack, *saved_registers;
    void *handler;
    BookmarkNote *last_note;

    struct Fiber *parent;
    char *floor, *high;
    BookmarkNote *notes; // up to `last_note`, after a blank; NULL until a bookmark is placed
    value job; // of a handler's fiber: a block that lives as long, and stands for its memory
    uint8_t state, listing;
    bool is_all_old; // it has not run since a minor collection scanned it
    bool has_signal_room : 1;
    bool is_entry : 1;   // C called it, so no effect leaves it
    bool has_depths : 1; // it has stayed in its thread since its notes got their depths
    uint32_t note_capacity;
    uint32_t cycle;         // while suspended: the last major cycle that has seen its frames
    uint32_t counted_words; // that the profiler knows of
} Fiber;

// An empty fiber, whose handler record has no code; or NULL if there is no memory.
Fiber *fiber_create(bool has_signal_room);
void fiber_free(Fiber *fiber);

// Moves the running fiber until the place that is now `wanted_floor` is above its floor. False if
// that would pass the limit on stacks, or if there is no memory.
bool fiber_grow(uintptr_t wanted_floor);

size_t fiber_words(const Fiber *fiber);
void fiber_each_suspended(void (*visit)(Fiber *fiber, void *context), void *context);

// The engine's function.
void fiber_trim(Thread *thread);

static inline void fiber_cool(Fiber *fiber) {
    if (fiber->listing == FIBER_WARM)
        fiber->listing = FIBER_LISTED;
}

static inline void fiber_leave(Fiber *fiber, const Mutator *mutator) {
    fiber->exit_stack = mutator->exit_stack;
    fiber->handler = mutator->handler;
    fiber->last_note = mutator->last_note;
}

static inline void fiber_enter(Fiber *fiber, Mutator *mutator) {
    CAMLassert(fiber->state == FIBER_IN_THREAD);
    mutator->thread->fiber = fiber;
    mutator->exit_stack = fiber->exit_stack;
    mutator->handler = fiber->handler;
    mutator->last_note = fiber->last_note;
    fiber->is_all_old = false;
    actions_set_stack_floor(mutator, (uintptr_t)fiber->floor);
}
