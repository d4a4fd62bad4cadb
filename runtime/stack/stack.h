// Native stacks, and walks over their frames.
//
// A walk that passes many frames leaves marks: it swaps a return address for engine_mark_return,
// and keeps the real one in a note. Until the mark goes, the frame that it returns to and all older
// ones cannot have changed, so what the note says of them holds, and later walks stop there.
//
// Notes are in the order of the stack. A raise leaves those of the marks that it jumps over; they
// are always the youngest, and go when a walk or a return next reaches an older mark.
#pragma once
#include "common/abi/frames.h"
#include "runtime/stack/entry.h"

#define DEPTH_UNKNOWN SIZE_MAX

typedef struct {
    value *slot; // where the return address was
    const void *return_address;
    size_t depth;      // how many sites the frames from here on have
    uintptr_t all_old; // none of them holds a young block
} MarkNote;

typedef struct {
    char *low, *high, *lowest_limit;
    bool foreign;
    TABLE(MarkNote) notes; // up to the thread's `mark_top`; the first is a blank
} NativeStack;

// In front of the frame tables. Code lies in the low 4 GiB. A walk waits for each entry before it
// can find the next frame, so the size is one that needs no multiplication.
typedef struct {
    _Alignas(32) uint32_t return_address;
    uint32_t frame_words, site;
    uint32_t block_words; // of all that it allocates
    const FrameDescriptor *frame;
    const FrameBlock *blocks;
} CachedFrame;

enum { FRAME_CACHE_SIZE = 2048 };
extern CachedFrame stack_frame_cache[FRAME_CACHE_SIZE];

void stack_fill_cache(CachedFrame *entry, uintptr_t return_address);

static inline CachedFrame *stack_cache_entry(uintptr_t return_address) {
    uintptr_t offset = (return_address & (FRAME_CACHE_SIZE - 1) << 2) * (sizeof(CachedFrame) >> 2);
    return (CachedFrame *)((char *)stack_frame_cache + offset);
}

static inline const CachedFrame *stack_find_frame(uintptr_t return_address) {
    CachedFrame *entry = stack_cache_entry(return_address);
    if (UNLIKELY(entry->return_address != return_address))
        stack_fill_cache(entry, return_address);
    return entry;
}

typedef struct {
    value *base;
    const FrameDescriptor *frame;
    uint32_t site;
    value *registers;
    MarkNote *mark;   // on this frame, or NULL
    bool called_c;    // so its return address must not be marked
    value pending;    // frames in the heap that come between this one and the last, or ()
    value *next_base; // the rest is the walk's own
    MarkNote *next_note;
} StackWalk;

// Of a parked thread. There is no frame until the first step.
static inline StackWalk walk_start(const Thread *thread) {
    return (StackWalk){.next_base = thread->exit_stack,
                       .registers = thread->saved_registers,
                       .next_note = thread->mark_top};
}

// Moves to the next older OCaml frame, if there is one. The runtime's own return addresses are
// never in the cache, so the usual step does not test for them.
static inline __attribute__((always_inline)) bool walk_step(StackWalk *walk) {
    walk->called_c = walk->base == NULL;
    walk->mark = NULL;
    walk->pending = Val_unit;
    for (value *base = walk->next_base; base; base = (value *)base[ENTRY_EXIT_STACK]) {
        const char *address = (const char *)base[-1];
        const CachedFrame *entry = stack_cache_entry((uintptr_t)address);
        if (UNLIKELY(entry->return_address != (uintptr_t)address)) {
            if (address == engine_call_return || address == engine_fetch_return) {
                if (address == engine_fetch_return)
                    walk->pending = ((const Prompt *)base[ENTRY_PROMPT])->pending;
                walk->registers = (value *)base[ENTRY_SAVED_REGISTERS];
                walk->called_c = true;
                continue;
            }
            if (address == engine_mark_return) {
                while (walk->next_note->slot != base - 1)
                    walk->next_note--;
                walk->mark = walk->next_note;
                address = walk->mark->return_address;
            }
            entry = stack_find_frame((uintptr_t)address);
        }
        walk->base = base;
        walk->frame = entry->frame;
        walk->site = entry->site;
        walk->next_base = base + entry->frame_words + 1;
        return true;
    }
    return false;
}

// The engine's functions of the same names.
bool stack_create(Thread *thread, bool foreign);
void stack_destroy(Thread *thread);
void stack_host(Thread *thread, void (*body)(Thread *thread));
void stack_limit(Thread *thread);
void stack_trim(Thread *thread);
void stack_scan(Thread *thread, RootScope scope, RootVisitor *visit, FrameVisitor *enter);
void stack_list_sites(Sites *sites, size_t limit, bool to_handler);
size_t stack_list_new_sites(Sites *sites);
